import csv
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from flows.cli.main import run
from storage.cohort import Cohort
from storage.schema import Batch
from storage.store.store import Store
from storage.tables.events import read_events
from storage.workspace import Workspace
from tests.storage.store.batches import archive, day, event, table

ACTORS = ["=1+1", "-dash", "@sum(1)", "+1", "'quoted", "a;=b", "plain[bot]", None]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITEVOLVE_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("COLUMNS", "200")
    return Store(Workspace(tmp_path / "workspace"))


@pytest.fixture
def filled(store):
    hours = [event("a/a", n, event_id=n, repo_id=1) for n in (1, 3.5)]
    store.add(archive("first", hours, 0, 3))
    store.add(archive("second", [event("a/a", 1201, "WatchEvent", repo_id=1)], 1200, 1202))
    store.add(Batch("2023-01-05-0", "archive", notes={"missing": "404"}))
    store.add(table("/home/ann/own.csv", [event("a/a", 1), *[event("b/b", 2)] * 2], 0, 3))
    return store


def test_status_shows_totals_sources_and_gaps(filled, capsys):
    assert run(["status"]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert "holds 5 events" in out
    assert "repeats or overrides: 1." in out
    assert "own.csv" in out
    assert "2023-01-05 2026-04-16 all missing" in out
    assert "2026-04-16 2026-04-18 all but PushEvent known:" in out
    assert "not in the archive when last tried: 1 (2023-01-05-0)" in out


def test_an_empty_store_is_no_failure_for_status_but_is_for_export(store, capsys):
    assert (run(["status"]), run(["export", "out.csv"])) == (0, 1)
    assert all("holds no events" in text for text in capsys.readouterr())


def test_export_has_each_event_once_even_outside_coverage(filled):
    assert run(["export", "all.parquet"]) == run(["export", "b.csv", "--owner", "b"]) == 0
    assert pl.read_parquet("all.parquet")["repo", "created_at", "source"].rows() == [
        ("a/a", day(1), "first"),
        ("b/b", day(2), "own.csv"),
        ("b/b", day(2), "own.csv"),
        ("a/a", day(3.5), "first"),
        ("a/a", day(1201), "second"),
    ]
    assert pl.read_csv("b.csv")["repo"].to_list() == ["b/b"] * 2


def test_no_cell_of_a_csv_export_is_a_formula(store, tmp_path):
    store.add(table("own", [event("a/a", n, actor=actor) for n, actor in enumerate(ACTORS)]))
    assert run(["export", "out.csv"]) == 0
    with (tmp_path / "out.csv").open(newline="") as file:
        actors = [row["actor"] for row in csv.DictReader(file)]
    assert actors == ["'=1+1", "'-dash", "'@sum(1)", "'+1", "''quoted", "a;=b", "plain[bot]", ""]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_export_can_be_ingested_again(store, tmp_path, name):
    rows = [
        event("a/a", 1.25, "IssuesEvent", action="opened", actor=actor, repo_id=4)
        for actor in ["-dash", "plain[bot]", "007", None, None]
    ]
    store.add(table("own", rows))
    assert run(["export", name]) == 0
    other = Store(Workspace(tmp_path / "other"))
    other.add(read_events(tmp_path / name))
    assert_frame_equal(*(each.select(Cohort(), day(10)).events for each in (other, store)))
    assert store.add(read_events(tmp_path / name)).stored == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.xlsx", ".parquet or .csv"),
        ("workspace/store/events/x.parquet", "inside the store"),
        ("own.csv", "would be overwritten"),
        ("own.csv/out.csv", "Could not write"),
    ],
)
def test_export_refuses_a_bad_target(store, tmp_path, capsys, name, message):
    (tmp_path / "own.csv").write_text("mine")
    store.add(table(str(tmp_path / "own.csv"), [event("a/a", 1)]))
    assert run(["export", name]) != 0
    assert message in " ".join(capsys.readouterr().err.split())
    assert (tmp_path / "own.csv").read_text() == "mine"


def test_neither_command_imports_prefect_or_torch(filled):
    code = (
        "import sys; from flows.cli.main import run\n"
        "assert run(['status']) == run(['export', 'out.parquet']) == 0\n"
        "assert not {'prefect', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
