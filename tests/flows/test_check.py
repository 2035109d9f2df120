"""`check` as its users run it, with a real git and stand-ins for the hosts on loopback."""

import json
import os
import re
import shlex
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import polars as pl
import pytest
import yaml
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from prefect.blocks.webhook import Webhook

from storage.dependencies.config import read_config
from tests.browser import plotted, report_page
from tests.programs import PREFECT
from tests.storage.dependencies.deps_dev import DepsDev
from tests.storage.dependencies.samples import write
from tests.storage.git.hosting import GitHost
from tests.waiting import eventually

ROOT = Path(__file__).parents[2]
NOW = datetime.now(UTC)
HOSTILE = "<img src=x> [pay](https://example.org) | *now*"

pytestmark = pytest.mark.usefixtures("in_process")


def manual_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/check.md").read_text(), re.DOTALL)


def weekly(from_days_ago, to_days_ago, author):
    return [(NOW - timedelta(days), author) for days in range(from_days_ago, to_days_ago, -7)]


@pytest.fixture
def host(tmp_path_factory, monkeypatch):
    """It has one repository that is busy, and one that has been silent for four years."""
    with GitHost(tmp_path_factory.mktemp("host")) as host:
        for name, value in host.environment.items():
            monkeypatch.setenv(name, value)
        for name in ("GITHUB_TOKEN", "GH_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        host.repo("acme/busy").commits(weekly(1500, 1, "Busy Author"))
        host.repo("acme/quiet").commits(weekly(2000, 1500, "Quiet Author"))
        yield host


def results(folder="out"):
    document = json.loads(Path(folder, "check.json").read_text())
    return document, {each["repo"]: each for each in document["repositories"]}


def test_the_ci_recipe_fails_on_a_risk_passes_once_accepted_and_fails_unfetched(cli, host):
    steps = yaml.safe_load(manual_blocks("yaml")[0])["jobs"]["check"]["steps"]
    checking, publishing = (step["run"] for step in steps if "run" in step)
    write(Path("requirements.txt"), "core>=1\ncore-cli\nold\nlost\nunheard-of\n-e ./mine\n")
    with DepsDev() as service:
        for name, repo in {"core": "busy", "core-cli": "busy", "old": "quiet", "lost": "x"}.items():
            service.publish("pypi", name, "1", f"github.com/acme/{repo}")
        command = [*shlex.split(checking)[1:], "--lookup-url", service.url]

        ran = cli(*command, fails=True)
        document, repos = results("check-results")
        assert ran.code == 3
        assert "Checked 3 repositories behind 4 dependencies" in ran.out
        assert document["gate"]["failures"] == [
            "The risk is high, and not accepted, for acme/quiet, acme/x."
        ]
        assert repos["acme/busy"]["packages"] == ["pkg:pypi/core", "pkg:pypi/core-cli"]
        assert {
            each["name"]: each["repo"] or each["basis"] for each in document["dependencies"]
        } == {
            "core": "acme/busy",
            "core-cli": "acme/busy",
            "old": "acme/quiet",
            "lost": "acme/x",
            "unheard-of": "unknown package",
            "mine": "local",
        }
        watchlist = pl.read_parquet("check-results/watchlist.parquet")
        assert dict(watchlist["repo", "risk"].rows()) == {r: repos[r]["risk"] for r in repos}
        assert not any(b"@people" in file.read_bytes() for file in Path("check-results").iterdir())

        until = NOW.date() + timedelta(9)
        entry = f"[[accept]]\nname = '{{}}'\nreason = '{HOSTILE}'\nexpires = {until}\n"
        write(Path("gitevolve.toml"), entry.format("old") + entry.format("acme/x"))
        assert "passes at --fail-on high. That leaves out 1 dependency" in cli(*command).out
        subprocess.run(
            publishing, shell=True, check=True, env=os.environ | {"GITHUB_STEP_SUMMARY": "job.md"}
        )
        page = MarkdownIt("commonmark").enable("table").render(Path("job.md").read_text())
        assert f"<td>{HOSTILE.replace('<', '&lt;').replace('>', '&gt;')}</td>" in page
        with report_page() as tab:
            tab.goto(Path("check-results/report.html").resolve().as_uri())
            expect(tab.locator("#verdict")).to_contain_text("The check passes at --fail-on high.")
            expect(tab.locator("#unlinked")).to_contain_text("unheard-of")
            tab.locator("#verdict").locator("[data-show=accepted]").click()
            expect(tab.locator("#table .repo")).to_have_text(["acme/quiet", "acme/x"])
            expect(tab.locator("#table")).to_contain_text(HOSTILE)
            tab.get_by_label("Show").select_option("all")
            tab.get_by_role("searchbox").fill("core-cli")
            tab.locator("#table .repo").click()
            expect(tab.locator("figure", has_text="Packages")).to_contain_text("requirements.txt")
            assert "Busy Author" in plotted(tab, "Days with development")

        host.intercept = lambda path: 400 if "busy" in path else None
        assert cli(*command, fails=True).code == 3
        assert results("check-results")[0]["gate"]["failures"] == [
            "The data is stale, or could not be fetched, for acme/busy."
        ]


def test_the_alert_recipe_sends_a_new_risk_on_once(cli, host):
    received = []

    class Chat(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Chat) as chat:
        threading.Thread(target=chat.handle_request, daemon=True).start()
        block = Webhook(url=f"http://127.0.0.1:{chat.server_port}/")
        recipe = manual_blocks("yaml")[1].replace("BLOCK-ID", str(block.save("chat")))
        create = ["automation", "create", "--from-file", write(Path("alert.yaml"), recipe)]
        subprocess.run([PREFECT, *create], check=True, capture_output=True)

        cli("check", write(Path("list.txt"), "acme/busy\n"), "--out", "out")
        assert results()[0]["previous_origin"] is None
        ran = cli("check", write(Path("list.txt"), "acme/busy\nacme/quiet\n"), "--out", "out")
        assert f"Newly at risk since the check of {NOW.date()}: acme/quiet." in ran.out
        assert eventually(lambda: received, 60) == [{"text": "Newly at risk: acme/quiet (high)."}]
    cli("check", "list.txt", "--out", "out")
    assert results()[0]["newly_at_risk"] == []


def test_with_no_file_the_store_is_read_offline_and_old_data_fails_the_gate(cli, host):
    pushes = [("acme/busy", "PushEvent", who, when) for when, who in weekly(1000, 60, "someone")]
    columns = ["repo", "type", "actor", "created_at"]
    pl.DataFrame(pushes, columns, orient="row").write_csv("events.csv")
    assert "Give a lock file" in cli("check", fails=True).err
    cli("ingest", "events.csv")
    assert "stale" in cli("check", "--fail-on", "high", fails=True).out
    origin = NOW.date() - timedelta(100)
    cli("check", "--owner", "acme", "--origin", origin, "--fail-on", "medium", "--out", "out")
    assert pl.read_parquet("out/watchlist.parquet")["origin"].dt.date().to_list() == [origin]
    assert "risk.npz" in cli("check", "--weights", "absent", fails=True).err
    assert host.requests == []


def test_when_nothing_can_be_fetched_every_dependency_is_still_accounted_for(cli, host):
    host.intercept = lambda path: 400
    write(Path("list.txt"), "acme/busy\npkg:npm/inhouse\n")
    assert cli("check", "list.txt", "--fail-on", "high", "--out", "out", fails=True).code == 3
    document, repos = results()
    assert pl.read_parquet("out/watchlist.parquet")["repo", "risk"].rows() == [("acme/busy", None)]
    assert "could not fetch" in repos["acme/busy"]["data_problem"]
    assert [each["basis"] for each in document["dependencies"]] == ["file", "not looked up"]
    with report_page() as tab:
        tab.goto(Path("out/report.html").resolve().as_uri() + "#repo=acme/busy")
        expect(tab.locator("#verdict")).to_contain_text("development could be judged")
        expect(tab.locator("dialog")).to_contain_text("could not fetch")


def test_the_manuals_config_is_valid(tmp_path):
    config = read_config([write(tmp_path / "gitevolve.toml", manual_blocks("toml")[0])])
    assert (len(config.links), len(config.accepted)) == (3, 1)


def test_a_whole_run_and_its_workers_need_no_torch(prefect_server, host, tmp_path):
    write(tmp_path / "poison" / "torch.py", "raise SystemExit('torch was imported')")
    path = os.pathsep.join([str(tmp_path / "poison"), str(ROOT)])
    listed = write(tmp_path / "list.txt", "acme/quiet\n")
    ran = subprocess.run(
        [sys.executable, "-m", "flows.cli.main", "check", listed, "--fail-on", "high"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, "1 silent for a year" in ran.stdout) == (3, True), ran.stderr
