"""The stages' plain functions, on a baseline's paths."""

from dataclasses import replace
from datetime import timedelta
from inspect import unwrap

import polars as pl
import pytest

from models.evaluation.baselines import OwnRate
from models.pretrained.weights import WeightsFiles
from storage.cohort import Cohort
from storage.spreadsheet import unguard
from storage.store.store import Store
from storage.workspace import Workspace
from tasks.history import save_selection
from tasks.runtime.result import Result
from tasks.simulation.results import Sampled, summarise
from tasks.simulation.sampling import sample_window
from tasks.watch.backtest import backtest_counts
from tasks.watch.counts import review_counts
from tasks.watch.development import forecast_development
from tasks.watch.listing import MissingAndArchived, write_watchlist
from tasks.watch.results import SKILL, WATCHLIST, Watched, read_table
from tests.storage.store.batches import batch, covers, day, event

MODEL, DAYS, PATHS = "own-rate", 16, 20
NAMES = ["o/a", "=1+1/x", "o/closed"]


@pytest.fixture
def watch(tmp_path_factory):
    def result(write, *arguments):
        out = tmp_path_factory.mktemp("stage")
        write(out, *arguments)
        return Result.of(out)

    def watch(spans):
        store, origin = Store(Workspace(tmp_path_factory.mktemp("store"))), day(spans[-1][1])
        events = [event(name, n) for name in NAMES for span in spans for n in range(*span)]
        events.append(event("o/releases", 1, "ReleaseEvent"))
        store.add(batch("api", "api", events, [covers(*span) for span in spans]))
        selected = result(lambda out: save_selection(store.select(Cohort(), origin), out))
        shard = result(unwrap(sample_window), OwnRate(), [], selected, origin, DAYS, PATHS, 0)
        sampled = Sampled(MODEL, origin, selected, [shard])
        summary = result(unwrap(summarise), sampled, DAYS, PATHS)
        weights = WeightsFiles.find("risk")
        development = result(unwrap(forecast_development), selected, origin, weights, 0)
        backtest = result(unwrap(backtest_counts), selected, origin, None, DAYS, PATHS, 0)
        counts = result(unwrap(review_counts), sampled, summary, backtest, None, DAYS, PATHS)
        others = MissingAndArchived(
            ["no/such", "O/Idle"], {"o/closed": "archived", "o/idle": "gone"}
        )
        listed = result(unwrap(write_watchlist), selected, origin, development, others, counts)
        return Watched(listed, development, counts)

    return watch


def test_a_short_history_gives_a_whole_watchlist_and_says_that_it_is_untested(watch):
    watched = watch([(0, 20)])
    rows = watched.rows
    assert rows.schema == WATCHLIST
    assert rows.select("repo", "state", "risk", pl.col("p_no_development").is_null()).rows() == [
        ("o/closed", "archived", "high", True),
        ("O/Idle", "gone", "high", True),
        ("no/such", "missing", None, True),
        ("o/releases", "unobserved", None, True),
        ("=1+1/x", "active", "low", False),
        ("o/a", "active", "low", False),
    ]
    sheet = pl.read_csv(watched.watchlist / "watchlist.csv")
    assert "'=1+1/x" in sheet["repo"]
    assert sheet.select(unguard(pl.col("repo")), "mean").equals(rows["repo", "mean"])
    assert watched.skill.equals(SKILL.to_frame())
    counts, year, quarter, slowing = watched.caveats
    assert counts.startswith("Too little history")
    assert all(note.startswith("Too little development") for note in (year, quarter))
    assert watched.track_record.startswith("On repositories that were left out of its training")
    assert slowing.startswith("For 3 of the active repositories, the year before")


def test_a_gap_is_reported_and_not_scored(watch):
    watched = watch([(0, 150), (190, 200)])
    [gap] = read_table(watched.development, "gaps").to_dicts()
    assert (gap["start"], gap["end"], gap["days"], gap["repos"]) == (day(150), day(190), 40, 4)
    assert f"to {day(190) - timedelta(1):%Y-%m-%d}" in watched.caveats[-1]
    # Of the six windows from day 104, two lie in the gap and the last starts from stale data.
    errors = watched.skill.filter(metric="count_mae", model="replay")
    assert errors.select("scored", "value").rows() == [(3 * len(NAMES), 0)]


def test_a_large_cohort_is_scored_on_a_part(watch, monkeypatch):
    monkeypatch.setattr("tasks.watch.backtest.MAX_REPOS", 2)
    watched = watch([(0, 70)])
    assert set(watched.skill["scored"]) == {2 * 2}
    assert set(watched.rows["repo"]) >= set(NAMES)


def test_a_backtest_says_how_much_of_it_the_weights_were_trained_on(watch, monkeypatch, tmp_path):
    seen = pl.select(repo=pl.lit("o/a"), first_day=day(0).date(), last_day=day(200).date())
    replace(WeightsFiles.find("risk").load(), seen=seen).save(tmp_path, "risk")
    monkeypatch.setattr("models.pretrained.weights.SHIPPED", tmp_path)
    assert "saw 2 of the 6 scored windows" in watch([(0, 200)]).track_record
