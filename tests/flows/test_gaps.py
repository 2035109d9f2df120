"""From damaged archive files to forecasts, beside those from the undamaged archive."""

from datetime import date, timedelta
from functools import cache

import numpy as np
import polars as pl
import pytest
import torch

from models.counts.daily import DailyCounts
from models.counts.distribution import draw_counts
from models.counts.features import Windows, describe
from models.counts.network import CountNetwork
from models.counts.settings import CountSettings
from models.history.history import History
from models.history.vocabulary import TYPES
from models.popularity.panel import Panel
from models.popularity.protocol import future
from models.popularity.registry import MODELS
from models.registry import baseline_paths, distinct_paths
from models.simulator.summary import summarise_paths
from storage.archive.reader import read_archive
from storage.cohort import Cohort
from storage.days import midnight
from storage.store.store import Store
from storage.synthetic.activity import START, generate
from storage.synthetic.files import write_archive
from storage.tables.events import read_events
from storage.workspace import Workspace
from tests.storage.store.batches import batch, covered, covers, day, event, table

DAYS, HORIZON = 181, 16
ORIGIN = midnight(START + timedelta(DAYS))
AGO = (ORIGIN - pl.col("created_at")).dt.total_seconds() / 86_400
STAR = pl.col("type") == "WatchEvent"
TO_2026 = (date(2026, 1, 1) - day(0).date()).days

# The share of events that the archive caught.
CAUGHT = {
    "whole": pl.lit(1),
    "ten days blanked": pl.when(AGO.is_between(2, 12)).then(0).otherwise(1),
    "ten days thin": pl.when(AGO.is_between(2, 12)).then(0.004).otherwise(1),
    "stars thinned suddenly": pl.when(STAR & (AGO < 15)).then(0.15).otherwise(1),
    "stars thinned in weeks": pl.when(STAR).then(0.05 + AGO / 25).otherwise(1),
    "stars thinned in months": pl.when(STAR).then(0.05 + AGO / 90).otherwise(1),
    "stars degraded throughout": pl.when(STAR).then(0.02).otherwise(1),
}
# A forecast from other days of bursty activity differs by this much.
NOISE = 0.15


def ingest(events, workspace):
    store = Store(workspace)
    for path in write_archive(events, workspace.root.with_name("archive")):
        store.add(read_archive(path))
    return store


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """The history and the daily counts that are left after the named kinds of damage."""
    events = generate(150, DAYS, events=60_000)
    luck = pl.Series(np.random.default_rng(0).random(events.height))

    @cache
    def archive(*damage):
        caught = events.filter(luck < CAUGHT[name] for name in damage)
        store = ingest(caught, Workspace(tmp_path_factory.mktemp("gaps") / "workspace"))
        found = store.select(Cohort(), ORIGIN)
        history = History.of(found.repos, found.events, found.coverage, ORIGIN)
        return history, Panel.from_table(store.daily_counts(Cohort()))

    return archive


def sums(rows, by, of):
    return dict(rows.drop_nulls(of).group_by(by).agg(pl.sum(of)).rows())


def simulated(history, model):
    paths = distinct_paths(model, 50)
    rows = summarise_paths(
        history, baseline_paths(model, history, HORIZON, paths, 0), HORIZON, paths
    )
    return sums(rows.filter(pl.col("type").is_in(["PushEvent", "WatchEvent"])), "type", "mean")


def next_bin(panel, model=None):
    return sums(
        future(model or MODELS["median5"].build(1), panel, panel.repos), "signal", "forecast"
    )


@pytest.mark.parametrize("damage", list(CAUGHT)[1:-1])
def test_simulated_counts_do_not_fall(archive, damage):
    damaged, whole = (simulated(archive(name)[0], "own-rate") for name in (damage, "whole"))
    assert damaged == pytest.approx(whole, rel=NOISE)


@pytest.mark.parametrize("damage", list(CAUGHT)[1:-2])
def test_popularity_does_not_fall(archive, damage):
    (_, damaged), (_, whole) = archive(damage), archive("whole")
    assert next_bin(damaged) == pytest.approx(next_bin(whole), rel=NOISE)
    assert next_bin(damaged, MODELS["last"].build(1)) == pytest.approx(
        next_bin(whole, MODELS["last"].build(1)), rel=0.25
    )


def test_stars_long_or_always_unseen_get_no_forecast_rather_than_a_low_one(archive):
    history, panel = archive("whole")
    for damage in ("stars thinned in months", "stars degraded throughout"):
        assert next_bin(archive(damage)[1]) == {"forks": next_bin(panel)["forks"]}
    pushes = simulated(history, "resample")["PushEvent"]
    assert simulated(archive("stars degraded throughout")[0], "resample") == {"PushEvent": pushes}


def test_the_trained_count_head_does_not_fall(archive):
    history, _ = archive("ten days thin", "stars thinned in months")
    network = CountNetwork.pretrained(CountSettings().count_weights())
    windows = Windows.after(history, history.live, HORIZON)
    with torch.no_grad():
        counts = network(describe(DailyCounts.of(history), windows))
    means = draw_counts(counts, 100, np.random.default_rng(0)).mean(axis=1).sum(axis=0)
    whole = simulated(archive("whole")[0], "resample")
    assert {name: means[TYPES.index(name)] for name in whole} == pytest.approx(whole, rel=NOISE)


def test_the_trained_popularity_lstm_does_not_fall(archive):
    _, panel = archive("ten days blanked", "stars thinned suddenly")
    lstm = MODELS["lstm"].build(1)
    damaged, whole = next_bin(panel, lstm), next_bin(archive("whole")[1], lstm)
    assert min(damaged[signal] / whole[signal] for signal in whole) > 1 - NOISE


@pytest.mark.parametrize(
    ("command", "start", "days"),
    [
        ("simulate", date(2025, 10, 9), 6),  # every hour is known to be thin
        ("simulate", date(2025, 10, 6), 12),  # six healthy days are left
        ("popularity", date(2026, 1, 1), 181),  # only pushes are left
        ("popularity", date(2025, 10, 1), 182),  # nine bins are left
    ],
)
def test_with_too_little_left_commands_refuse_and_name_a_source(cli, command, start, days):
    ingest(generate(10, days, start=start), cli.workspace)
    assert "`gitevolve fetch`" in " ".join(cli(command, fails=True).err.split())


def carried_over(store, path):
    """What another store has after ingesting this one's export."""
    store.export(Cohort(), path)
    other = Store(Workspace(path.with_suffix(".workspace")))
    other.add(read_events(path))
    return other


@pytest.mark.parametrize(
    ("names", "mixed"),
    [(["once.csv", "twice.parquet"], False), (["once.parquet"], True), (["once.csv"], True)],
)
def test_an_export_inherits_the_archives_known_collapses(tmp_path, names, mixed):
    first, end = TO_2026 - 20, TO_2026 + 20
    store = ingest(generate(5, 40, start=day(first).date()), Workspace(tmp_path / "workspace"))
    (repo,) = store.select(Cohort(top=1), day(end)).repos["repo"]
    if mixed:
        stars = [event("own/crawl", n, "WatchEvent") for n in (first, end - 1)]
        store.add(table("crawl", stars, first, end))
    for name in names:
        store = carried_over(store, tmp_path / name)
        found = store.select(Cohort(), day(end))
        assert covered(found, repo) == [(first, end)]
        assert covered(found, repo, "WatchEvent") == [(first, TO_2026)]
        assert not mixed or covered(found, "own/crawl", "WatchEvent") == [(first, end)]


def test_a_fetch_in_the_same_export_does_not_hide_days_that_the_archive_lacks(tmp_path):
    store = Store(Workspace(tmp_path / "workspace"))
    busy = [event("a/a", n) for n in (*range(30), *range(60, 90)) for _ in range(20)]
    store.add(batch("hours", "archive", busy, [covers(0, 30), covers(60, 90)]))
    daily = [event("b/b", n) for n in range(90)]
    store.add(batch("fetch", "api", daily, [covers(0, 90, repo="b/b")]))
    found = carried_over(store, tmp_path / "all.parquet").select(Cohort(), day(90))
    assert (covered(found, "a/a"), covered(found, "b/b")) == ([(0, 30), (60, 90)], [(0, 90)])
