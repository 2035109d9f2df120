"""A workspace that the first release wrote opens whole. `first_release/write.py` made it."""

import hashlib
import shutil
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from storage.cohort import Cohort, load_cohort
from storage.errors import InputError
from storage.forecasts import Forecasts
from storage.github.state import read_states
from storage.store.store import Store
from storage.tables.events import read_events
from storage.workspace import Workspace
from tests.storage.store.batches import archive, event

FIXTURE = Path(__file__).with_name("first_release")
END = datetime(2026, 6, 17, tzinfo=UTC)


@pytest.fixture
def store(tmp_path):
    return Store(Workspace(shutil.copytree(FIXTURE / "workspace", tmp_path / "workspace")))


def assert_as_then(now, name):
    then = pl.read_parquet(FIXTURE / "expected" / f"{name}.parquet")
    assert_frame_equal(now.select(then.columns), then)


def exported(store, folder):
    store.export(Cohort(), folder / "export.parquet")
    return pl.read_parquet(folder / "export.parquet")


def test_every_row_and_all_coverage_are_read_as_they_were(store, tmp_path):
    assert_as_then(exported(store, tmp_path), "export")
    history = store.select(Cohort(), END)
    for name in ("repos", "coverage", "users"):
        assert_as_then(getattr(history, name), name)


def test_its_bots_and_housekeeping_are_now_recognised(store):
    events = store.select(Cohort(saved="tables"), END).events
    assert sorted(events.group_by("type", "actor").len().rows(), key=str) == [
        ("IssuesEvent", None, 54),
        ("PushEvent", "ada", 54),
        ("PushEvent", "dependabot[bot]", 108),
        ("WatchEvent", "grace", 53),
    ]


def test_its_table_is_not_stored_twice_now_that_the_bot_is_named(store, tmp_path):
    rows = exported(store, tmp_path).filter(source="events.csv")
    address = "49699333+dependabot[bot]@users.noreply.github.com"
    actor = pl.col("actor").str.replace("^user-.*", address)
    rows.select("repo", "type", "action", actor, "created_at").write_csv(tmp_path / "again.csv")
    assert store.add(read_events(tmp_path / "again.csv")).stored == 0


@pytest.mark.parametrize("later_rows", [0, 1])
def test_an_uncommon_bot_is_named_and_not_doubled_when_its_table_comes_again(tmp_path, later_rows):
    store, path = Store(Workspace(tmp_path / "workspace")), tmp_path / "log.csv"

    def ingest(actor, days):
        rows = [
            f"o/a,push,{name},2024-01-{n + 1:02}" for n in range(days) for name in (actor, "ada")
        ]
        path.write_text("\n".join(["repo,type,actor,created_at", *rows]))
        return store.add(read_events(path)).stored

    address = "7+Our-Tool[bot]@users.noreply.github.com"
    ingest("user-" + hashlib.sha256(address.lower().encode()).hexdigest()[:16], 5)  # as it did
    assert ingest(address, 5 + later_rows) == 2 * later_rows
    actors = store.select(Cohort(), END).events["actor"].value_counts()
    assert dict(actors.rows()) == dict.fromkeys(["ada", "our-tool[bot]"], 5 + later_rows)


def test_adding_to_it_loses_nothing(store, tmp_path):
    store.add(archive("new", [event("new/repo", 1)]))
    store.compact()
    assert_as_then(exported(store, tmp_path).filter(pl.col("source") != "new"), "export")


def test_a_missing_file_of_it_is_named_with_its_sources(store):
    shutil.rmtree(store.root / "events" / "month=2026-06")
    with pytest.raises(InputError, match=r"from /data/events\.csv, made/fetched \(fetched\)\. "):
        store.summary()


def test_its_cohorts_fetch_state_and_forecast_are_found(store):
    assert load_cohort(store.workspace, "fetched") == ["made/fetched"]
    (state,) = read_states(store).values()
    assert (state.name, state.asked["issues"][1].date()) == ("made/fetched", END.date())
    forecasts = Forecasts.of(store.workspace, Cohort(saved="tables", sample=2), "replay", 16, 1)
    assert pl.read_parquet(forecasts.before(END)).height == 2
