import os
import pkgutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path

import httpx
import pytest
from markdown_it import MarkdownIt
from prefect import Flow

from flows.cli import main
from flows.cli.commands import COMMANDS
from flows.cli.options import Options
from storage.synthetic.activity import generate
from storage.synthetic.files import write_archive
from tests.flows.cli import toy
from tests.programs import GITEVOLVE, without_server


@pytest.fixture(autouse=True)
def toy_command(monkeypatch):
    monkeypatch.setattr(main, "COMMANDS", [*COMMANDS, toy.COMMAND])


def test_options_become_settings_with_paths_from_the_current_folder(cli, tmp_path):
    line = (
        "toy a.csv b.csv --workspace w --origin 2024-02-29 --model b --model a --repo x/y "
        "--cohort mine --repos-file r.txt --training.epochs 5 --training.no-shuffle --out o"
    )
    cli(*line.split())
    settings = toy.received[-1]
    assert settings.paths == [tmp_path / "a.csv", tmp_path / "b.csv"]
    assert (settings.workspace, settings.out) == (tmp_path / "w", tmp_path / "o")
    assert (settings.origin, settings.model) == (date(2024, 2, 29), ["b", "a"])
    assert (settings.cohort.repo, settings.cohort.saved) == (["x/y"], "mine")
    assert settings.cohort.repos_file == tmp_path / "r.txt"
    assert settings.training == toy.Training(epochs=5, width=16, shuffle=False)


def test_paths_given_to_a_flow_are_relative_to_the_workspace(cli):
    state = toy.toy(paths=["a.csv"], out="o", return_state=True)
    assert (type(toy.toy), state.is_completed()) == (Flow, True)
    assert toy.received[-1].paths == [cli.workspace.root / "a.csv"]
    assert (cli.workspace.root / "o").is_dir()


def test_each_run_gets_its_own_dated_folder(cli):
    assert cli("toy", "a").out != cli("toy", "a").out
    assert len(list(cli.workspace.runs.iterdir())) == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("toy a --training.epochs 0", "--training.epochs: Input should be greater than 0"),
        ("toy a --origin yesterday", "--origin: this is not a date"),
        ("toy a --model c", "--model: Input should be 'a' or 'b'"),
        ("toy a --top many", "--top: Input should be a valid integer"),
        ("toy a --force nothing", "there is no stage nothing"),
        ("toy a --colour", "Unknown option"),
        ("toy", "PATHS"),
        ("simulat", "simulat"),
        ("toy a --out /dev/null/x", "Not a directory: /dev/null/x"),
        pytest.param(
            "toy a --write-to /dev/full",
            "The disk is full",
            marks=pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full"),
        ),
    ],
)
def test_a_mistake_gets_one_line(cli, line, message):
    ran = cli(*line.split(), fails=True)
    assert message in ran.err
    assert (ran.out, ran.err.count("\n")) == ("", 1)


def test_users_text_stays_text_in_the_terminal_and_the_ui(cli, prefect_server):
    shown = toy.HOSTILE.replace("\x1b", "\\x1b")
    assert cli("toy", "a").out.count(shown) == 2

    artifact = httpx.get(
        f"{prefect_server}/artifacts/toy-top-repositories/latest", timeout=120
    ).json()
    tokens = MarkdownIt("commonmark").enable("table").parse(artifact["data"])
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert [cell[0].content for cell in cells[-3:]] == [shown, "1,234", "0.500"]


def test_the_history_keeps_no_password_from_an_address(cli, prefect_server):
    address = "https://me:hunter2@example.invalid/x/secretive?token=hunter2"
    cli("toy", "a", "--repo", address)
    assert toy.received[-1].cohort.repo == [address]
    wanted = {"flow_runs": {"name": {"like_": "example.invalid/x/secretive"}}}
    found = httpx.post(f"{prefect_server}/flow_runs/filter", json=wanted, timeout=120)
    [run] = found.json()
    assert run["parameters"]["cohort"]["repo"] == ["https://example.invalid/x/secretive"]
    assert "hunter2" not in found.text


def test_long_work_shows_its_progress_in_the_ui(cli, prefect_server, monkeypatch):
    monkeypatch.setattr("tasks.runtime.run_page.SECONDS_BETWEEN_REPORTS", 0)
    cli("toy", "a")
    wanted = {"artifacts": {"type": {"any_": ["progress"]}}, "sort": "CREATED_DESC", "limit": 1}
    [bar] = httpx.post(f"{prefect_server}/artifacts/filter", json=wanted, timeout=120).json()
    assert (bar["description"], bar["data"]) == ("Counting", 100)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_option_is_described(command, capsys):
    options = Options(pkgutil.resolve_name(command.settings), command.positional).options
    assert [option.flag for option in options if not option.field.description] == []
    assert main.run([*command.name.split(), "--help"]) == 0
    assert "--workspace" in capsys.readouterr().out


def test_help_and_status_import_neither_torch_nor_prefect(tmp_path):
    lines = [["--help"], ["status"], *([*c.name.split(), "--help"] for c in COMMANDS)]
    script = (
        f"import sys, flows.cli.main\nfor line in {lines}: flows.cli.main.run(line)\n"
        "print('imported:', sorted({'torch', 'prefect'} & set(sys.modules)))"
    )
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert ran.stdout.endswith(b"imported: []\n"), ran.stderr


def test_with_no_server_a_run_is_quiet_and_recorded_whatever_the_folder_and_proxy(tmp_path):
    (tmp_path / "tasks").mkdir()
    for name in ("models.py", "storage.py", "flows.py", "tasks/__init__.py"):
        (tmp_path / name).write_text("raise SystemExit('not this one')")
    (tmp_path / ".env").write_bytes("NAME=Zoë".encode("utf-16"))
    (tmp_path / "pyproject.toml").write_text("[project")
    (tmp_path / "prefect.toml").write_text("[logging.to_api]\nbatch_size = 'many'")
    write_archive(generate(5, 2, start=date(2024, 1, 1)), tmp_path / "mirror", hourly=True)

    # Nothing listens on the proxy's port, so a request that went through it would fail.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"127.0.0.1:{closed.getsockname()[1]}"
        proxies = {"ALL_PROXY": f"socks5://{proxy}", "HTTPS_PROXY": f"socks://{proxy}"}
        ran = subprocess.run(
            [GITEVOLVE, "backfill", "2024-01-01", "2024-01-02", "--source", "mirror"],
            cwd=tmp_path,
            env=without_server() | proxies,
            capture_output=True,
            text=True,
        )
    assert ran.returncode == 0, ran.stderr
    assert [line.split()[0] for line in ran.stderr.splitlines()] == ["Fetching", "Backfilling"]
    with closing(sqlite3.connect(tmp_path / "gitevolve-workspace/prefect/prefect.db")) as history:
        assert sorted(history.execute("SELECT name, state_name FROM task_run")) == [
            ("backfill 2024-01-01", "Completed"),
            ("backfill 2024-01-02", "Completed"),
        ]


def test_a_server_that_does_not_answer_gets_one_line(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        api = f"http://127.0.0.1:{closed.getsockname()[1]}/api"
        ran = subprocess.run(
            [GITEVOLVE, "backfill", "2024-01", "--source", tmp_path],
            cwd=tmp_path,
            env=os.environ | {"PREFECT_API_URL": api},
            capture_output=True,
            text=True,
        )
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert "does not answer" in ran.stderr
