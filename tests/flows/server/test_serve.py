"""Operating the product as its users do. The tests share one `serve`, as it is slow to start."""

import os
import shutil
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from urllib.parse import quote

import httpx
import polars as pl
import psutil
import pytest
from playwright.sync_api import expect

from flows.server.deployments import DEPLOYED
from storage.store.store import Store
from storage.synthetic.activity import generate
from storage.synthetic.files import write_archive
from storage.workspace import Workspace
from tests.browser import browser_page
from tests.flows.history import stored_until
from tests.flows.server.serving import Served
from tests.models.popularity.panels import drifting, table_of
from tests.programs import GITEVOLVE, PREFECT, without_server
from tests.storage.archive.server import answer, archive_server, hang_up
from tests.waiting import eventually, has_ended


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    served = Served(tmp_path_factory.mktemp("served"))
    (served.folder / "models.py").write_text("raise SystemExit('not this one')")
    try:
        served.start()
        yield served
    finally:
        served.stop()


@pytest.fixture
def archive(tmp_path):
    with archive_server(tmp_path / "archive") as server:
        yield server


def publish(archive, first, days):
    events = generate(10, days, start=first, events=20 * days)
    write_archive(events, archive.folder, hourly=True)
    return events


def test_a_backfill_from_the_form_fails_and_retry_completes_it(served, archive):
    events = publish(archive, date(2023, 2, 1), days=28)
    archive.faults["2023-02-20-7"].append(answer(500))

    with browser_page() as page:
        page.goto(
            f"{served.address}/deployments/deployment/{served.deployment('backfill')['id']}/run"
        )
        form = page.get_by_role("tabpanel", name="Form")
        form.get_by_role("textbox", name="first_month").fill("2023-02")
        form.get_by_role("tabpanel", name="str").get_by_role("textbox").fill(archive.url)
        form.get_by_role("spinbutton", name="retries").fill("0")
        page.get_by_role("button", name="Submit").click()

        [run] = eventually(lambda: served.runs(name={"like_": "backfill 2023-02"}))
        assert "backfill 2023-02-20 failed" in served.finished(run["id"])["state"]["message"]
        assert len(archive.asked()) == 28 * 24
        page.goto(f"{served.address}/runs/flow-run/{run['id']}")
        expect(page.get_by_text("Failed", exact=True).first).to_be_visible()

        page.get_by_role("button", name="Open menu").click()
        page.get_by_role("menuitem", name="Retry").click()
        page.get_by_role("alertdialog").or_(page.get_by_role("dialog")).get_by_role(
            "button", name="Retry"
        ).click()
        eventually(lambda: served.api("GET", f"/flow_runs/{run['id']}")["run_count"] == 2)
        assert served.finished(run["id"])["state_name"] == "Completed"

        def retried():
            tasks = [task for task in served.tasks(run["id"]) if task["flow_run_run_count"] == 2]
            return Counter(task["state_name"] for task in tasks)

        eventually(lambda: retried() == {"Cached": 27, "Completed": 1})
        page.reload()
        expect(page.get_by_text("Completed", exact=True).first).to_be_visible()
        page.get_by_role("tab", name="Task Runs").click()
        expect(page.get_by_text("Cached", exact=True).first).to_be_visible()

    assert archive.asked() == ["2023-02-20-7"]
    assert f"{events.height:,}" in served.api("GET", "/artifacts/coverage-summary/latest")["data"]
    stored = Store(Workspace(served.workspace)).sources("2023-02")
    assert sum(source.events for source in stored.values()) == events.height


def test_a_schedule_fires_and_inherits_what_it_leaves_blank(served, archive):
    events = publish(archive, date(2022, 1, 1), days=1)
    repo, backfill = events["repo"][0], served.deployment("backfill")
    edit = partial(served.api, "PATCH", f"/deployments/{backfill['id']}")
    edit(parameters=backfill["parameters"] | {"repo": [repo]})
    path = f"{served.address}/api/deployments/{backfill['id']}/schedules"
    every_few_seconds = {"interval": 15}
    # The UI saves a schedule with a null for every optional field, and a cleared list as empty.
    parameters = {"first_month": "2022-01-01", "source": archive.url, "workspace": None, "repo": []}
    [schedule] = httpx.post(
        path, json=[{"schedule": every_few_seconds, "parameters": parameters}], timeout=120
    ).json()
    try:
        taken = {"type": {"not_any_": ["SCHEDULED"]}}
        [run, *_] = eventually(lambda: [r for r in served.runs(state=taken) if r["auto_scheduled"]])
    finally:
        httpx.delete(f"{path}/{schedule['id']}", timeout=120).raise_for_status()
    state = served.finished(run["id"])["state_name"]
    edit(parameters=backfill["parameters"])
    assert state == "Completed"
    assert served.api("GET", f"/flow_runs/{run['id']}")["parameters"]["repo"] == [repo]
    stored = Store(Workspace(served.workspace)).sources("2022-01-01").values()
    assert len(stored) == 24
    assert sum(hour.events for hour in stored) == events.filter(repo=repo).height < events.height


def test_a_late_refresh_keeps_its_period_also_when_one_branch_is_retried(served, archive, tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    stored_until(workspace, archive, date(2024, 2, 28), published=date(2024, 3, 2))
    blocker = tmp_path / "out" / "simulate"
    blocker.parent.mkdir()
    blocker.touch()
    late = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2024-03-01T03:00:00Z"}}
    run = served.run(
        "refresh",
        state=late,
        data="archive",
        source=archive.url,
        workspace=str(workspace.root),
        out=str(blocker.parent),
        model="own-rate",
        popularity_model=["last"],
    )
    assert "simulate failed: " in served.finished(run)["state"]["message"]
    assert (tmp_path / "out/popularity/forecasts.parquet").exists()

    blocker.unlink()
    served.api("POST", f"/flow_runs/{run}/set_state", state={"type": "SCHEDULED"})
    assert served.finished(run)["state_name"] == "Completed"
    assert archive.asked() == sorted(f"2024-02-29-{hour}" for hour in range(24))
    origins = pl.read_parquet(blocker / "paths.parquet")["origin"].dt.date()
    assert set(origins) == {date(2024, 3, 1)}


def test_cancel_stops_the_run_and_its_workers(served, archive):
    publish(archive, date(2021, 1, 1), days=1)
    released = threading.Event()
    archive.faults["2021-01-01-23"].append(lambda *request: released.wait() and hang_up(*request))
    run = served.run("backfill", first_month="2021-01-01", source=archive.url)
    try:
        eventually(lambda: len(archive.requests) == 23)
        processes = eventually(lambda: workers_of(served, run))
        served.api("POST", f"/flow_runs/{run}/set_state", state={"type": "CANCELLING"})
        assert served.finished(run)["state_name"] == "Cancelled"
        assert eventually(lambda: all(map(has_ended, processes)))
        assert eventually(lambda: [t["state_name"] for t in served.tasks(run)] == ["Cancelled"])
    finally:
        released.set()


def workers_of(served, run):
    found = set()
    for process in served.descendants():
        with suppress(psutil.Error):
            mine = process.environ().get("PREFECT__FLOW_RUN_ID") == run
            if mine and "--process-name" in process.cmdline():
                found |= {process.pid, process.ppid()}
    return found


def test_a_command_uses_the_running_server_whose_ui_opens_its_report(served, tmp_path):
    table_of(drifting(2, 150)).write_csv(tmp_path / "counts.csv")
    line = [GITEVOLVE, "popularity", "--counts", tmp_path / "counts.csv", "--model", "last"]
    line += ["--workers", "1", "--out", served.workspace / "stars (all) #1"]
    command = subprocess.Popen([*line, "--workspace", served.workspace], env=without_server())
    started = set()
    while command.poll() is None:
        with suppress(psutil.Error):
            started |= {
                child.cmdline()[3]
                for child in psutil.Process(command.pid).children()
                if child.cmdline()[3:]
            }
        time.sleep(0.1)
    assert command.returncode == 0
    assert "flows.server.app" not in started
    runs = served.runs(name={"like_": "popularity"})
    [run] = [run for run in runs if "stars (all) #1" in str(run["parameters"])]
    assert run["state_name"] == "Completed"

    with browser_page() as page:
        page.goto(f"{served.address}/runs/flow-run/{run['id']}")
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("popularity-report").click()
        page.get_by_role("link", name="Open the report").click()
        page.locator("#table").get_by_role("link", name="owner0/repo000").click()
        expect(page.locator("dialog .legend").first).to_contain_text("what happened")
        assert page.evaluate("origin") == "null"


def test_only_reports_inside_the_workspace_are_served(served, tmp_path):
    for folder in (served.workspace / "kept", tmp_path):
        folder.mkdir(exist_ok=True)
        (folder / "report.html").write_text("a report")
    (served.workspace / "kept/notes.html").touch()
    (served.workspace / "linked").symlink_to(tmp_path)

    def status(path, **headers):
        return httpx.get(
            f"{served.address}/reports/{path}", headers=headers, timeout=120
        ).status_code

    assert status("kept/report.html") == 200
    assert status("kept/report.html", Host="pages.invalid") == 403
    climbing = quote(os.path.relpath(tmp_path, served.workspace), safe="")
    for folder in ("linked", "gone", "%00", "x" * 300, climbing, tmp_path):
        assert status(f"{folder}/report.html") == 404
    assert status("kept/notes.html") == 404


def test_a_mistyped_date_fails_the_run_in_words_and_a_typed_name_stays(served):
    with browser_page() as page:
        page.goto(
            f"{served.address}/deployments/deployment/{served.deployment('simulate')['id']}/run"
        )
        page.get_by_role("textbox", name="Run Name").fill("Before the release")
        form = page.get_by_role("tabpanel", name="Form")
        form.get_by_role("tabpanel", name="str").get_by_role("textbox").first.fill("2024-11-31")
        page.get_by_role("button", name="Submit").click()
        [run] = eventually(lambda: served.runs(name={"any_": ["Before the release"]}))
    run = served.finished(run["id"])
    assert "origin: this is not a date" in run["state"]["message"]
    assert run["name"] == "Before the release"


def test_a_run_that_was_killed_in_a_terminal_is_marked_as_crashed(served, archive):
    publish(archive, date(2020, 1, 1), days=1)
    released = threading.Event()
    archive.faults["2020-01-01-0"].append(lambda *request: released.wait() and hang_up(*request))
    line = [GITEVOLVE, "backfill", "2020-01-01", "--source", archive.url]
    command = subprocess.Popen([*line, "--workspace", served.workspace], env=without_server())
    try:
        eventually(lambda: len(archive.requests) > 5)
        children = psutil.Process(command.pid).children()
    finally:
        command.kill()
        released.set()
    [run] = served.runs(name={"like_": "backfill 2020-01-01"})
    assert served.finished(run["id"])["state_name"] == "Crashed"
    assert eventually(lambda: all(has_ended(child.pid) for child in children))


def test_forms_describe_and_check_their_fields(served):
    for name in DEPLOYED:
        fields = served.deployment(name)["parameter_openapi_schema"]["properties"]
        assert all(field["description"] for field in fields.values())
        assert (
            fields["seed" if "seed" in fields else "force"]["position"]
            < fields["cluster"]["position"]
        )
    path = f"{served.address}/api/deployments/{served.deployment('simulate')['id']}/create_flow_run"
    refused = httpx.post(path, json={"parameters": {"days": 0}}, timeout=120)
    assert (refused.status_code, "days" in refused.text) == (409, True)


@pytest.mark.parametrize("header", [{"Origin": "http://pages.invalid"}, {"Host": "pages.invalid"}])
def test_another_web_page_cannot_use_the_server(served, header):
    assert (
        httpx.post(f"{served.address}/api/flows/filter", headers=header, timeout=120).status_code
        == 403
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--workspace", "workspace"], "already running"),
        (["--workspace", "other", "--host", "0.0.0.0"], "Set PREFECT_SERVER_API_AUTH_STRING"),
        (["--workspace", "other", "--port", "{port}"], "Address already in use"),
    ],
)
def test_serve_says_why_it_cannot_start(served, options, message):
    port = served.address.rpartition(":")[2]
    line = [GITEVOLVE, "serve", *(option.format(port=port) for option in options)]
    ran = subprocess.run(
        line, cwd=served.folder, env=without_server(), capture_output=True, text=True
    )
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert message in ran.stderr


def test_prefect_yaml_gives_the_same_deployments_and_a_worker_runs_them(
    served, prefect_server, archive, tmp_path
):
    team = Served(tmp_path)
    team.address, team.auth = prefect_server.removesuffix("/api"), None
    environment = os.environ | {"GITEVOLVE_WORKSPACE": str(team.workspace), "PYTHONSAFEPATH": "1"}

    def prefect(line):
        command = [PREFECT, "--no-prompt", *line.split()]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    def essence(deployment):
        kept = ("entrypoint", "description", "parameter_openapi_schema", "paused", "tags")
        schedules = {
            each["slug"]: (each["schedule"], each["active"], each["parameters"])
            for each in deployment["schedules"]
        }
        return [deployment[key] for key in kept], schedules, list(deployment["parameters"])

    def all_of(server):
        return {d["name"]: essence(d) for d in server.api("POST", "/deployments/filter")}

    shutil.copy(Path(__file__).parents[3] / "prefect.yaml", tmp_path)
    prefect("work-pool create gitevolve --type process")
    prefect("deploy --all")
    assert all_of(team) == all_of(served)

    publish(archive, date(2019, 1, 1), days=1)
    run = team.run("backfill", first_month="2019-01-01", source=archive.url)
    prefect("worker start --pool gitevolve --run-once")
    assert team.finished(run)["state_name"] == "Completed"
    assert len(Store(Workspace(team.workspace)).sources()) == 24


def test_edits_survive_a_restart_and_a_password_is_enforced(served):
    refresh = served.deployment("refresh")
    assert {each["slug"]: each["active"] for each in refresh["schedules"]} == {
        "monthly-archive": False,
        "daily-api": False,
    }
    edited, deleted = refresh["schedules"]
    path = f"/deployments/{refresh['id']}"
    leap_day = {"cron": "0 0 29 2 *"}
    served.api("PATCH", f"{path}/schedules/{edited['id']}", active=True, schedule=leap_day)
    served.api("DELETE", f"{path}/schedules/{deleted['id']}")
    served.api("PATCH", path, parameters=refresh["parameters"] | {"seed": 7}, concurrency_limit=1)
    served.api("PATCH", path, description="Ours.")
    abandoned = served.run("backfill", state={"type": "PENDING"}, first_month="2018-01")

    assert served.stop() == 0
    assert "Traceback" not in served.output
    served.start(password="me:secret")

    assert httpx.post(f"{served.address}/api/flows/filter", timeout=120).status_code == 401
    (served.workspace / "report.html").touch()
    report = partial(httpx.get, f"{served.address}/reports/report.html", timeout=120)
    logins = (None, ("me", "guess"), ("me", "secret"))
    assert [report(auth=login).status_code for login in logins] == [401, 401, 200]
    refresh = served.deployment("refresh")
    [schedule] = refresh["schedules"]
    assert (schedule["active"], schedule["schedule"]["cron"]) == (True, "0 0 29 2 *")
    assert (refresh["parameters"]["seed"], refresh["paused"]) == (7, False)
    assert (refresh["global_concurrency_limit"]["limit"], refresh["description"]) == (1, "Ours.")
    assert served.finished(abandoned)["state_name"] == "Crashed"
