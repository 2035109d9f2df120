"""The whole chain, from groups to scores, on histories that are odd but ordinary."""

import numpy as np
import polars as pl
import pytest

from models.evaluation.baselines import baseline_paths, distinct_paths
from models.evaluation.comparison import TRUTH, compare
from models.evaluation.names import BASELINES, LOSSES
from models.evaluation.window import Window
from models.history.vocabulary import DAY_SECONDS
from models.repos import sage
from models.repos.embeddings import fit_embeddings
from models.repos.settings import GraphSettings
from models.simulator.calendar import fit_clock
from models.simulator.counts.features import WindowFeatures
from models.simulator.counts.training import fit_counts
from models.simulator.events.sequences import Sequences
from models.simulator.events.training import fit_events
from models.simulator.forecast import plan_shards, sample_shard
from models.simulator.paths import Paths
from models.simulator.settings import TrainingSettings
from models.simulator.summary import summarise_paths
from models.users.groups import fit_groups
from models.users.settings import GroupSettings
from tests.models.histories import NO_PROFILES, events_of, history_of, poisson_events

SMALL = TrainingSettings(epochs=1, width=4, device="cpu")
STEADY = poisson_events([1, 0.2], 60)
NEWCOMER = events_of([("n/new", "Push", 29.9, "u")])

# events, origin, coverage, days, paths
CASES = {
    "one event": (events_of([("a/a", "Push", 0.5, "u")]), 20, None, 1, 1),
    "one second, no actors": (events_of([("a/a", "Push", 0, None)] * 50), 20, None, 90, 3),
    "dormant for years": (STEADY, 1500, None, 1, 1000),
    "a day old": (pl.concat([STEADY, NEWCOMER]), 30, None, 3, 1),
    "part days, a gap at the origin": (STEADY, 40, {"Push": [(0.3, 33.7), (41.5, 99)]}, 7, 5),
    "stale": (STEADY, 50, {"Push": [(0, 30), (50, 99)]}, 7, 5),
}


@pytest.mark.parametrize(
    ("events", "origin", "covered", "days", "paths"), CASES.values(), ids=CASES
)
def test_odd_histories_get_sound_forecasts(monkeypatch, events, origin, covered, days, paths):
    monkeypatch.setattr(sage, "STEPS", 2)
    history = history_of(events, origin, covered)
    users = fit_groups(history, NO_PROFILES, GroupSettings(), 0)
    vectors = fit_embeddings(history, GraphSettings(size=2), 0).of(history)
    sequences = Sequences(history, users.of_events(history, NO_PROFILES), users.activity, vectors)
    head, counts_fit = fit_counts(WindowFeatures(history, fit_clock(history)), SMALL, 0)
    lstm, events_fit = fit_events(history, sequences, SMALL, 0)
    assert np.isfinite([*counts_fit.losses, *events_fit.losses]).all()

    shards = plan_shards(history, sequences, days, paths)
    parts = [part for shard in shards for part in sample_shard(head, lstm, shard, paths, 0)]
    sampled = Paths.joined(parts)
    assert (
        (sampled.time >= history.origin) & (sampled.time < history.origin + days * DAY_SECONDS)
    ).all()
    assert history.forecast_types[sampled.repo, sampled.type].all()
    totals = summarise_paths(history, parts, days, paths).filter(type="total").drop_nulls()
    assert totals.height == len(history.live)
    assert totals["mean"].sum() == pytest.approx(len(sampled.time) / paths)

    window = Window(history, history_of(events, origin + days, covered))
    entrants = {name: baseline_paths(name, history, days, paths, 0) for name in BASELINES}
    losses, gaps = [], [window.true_gaps().with_columns(model=pl.lit(TRUTH))]
    for name, own in {"count-first": parts, **entrants}.items():
        scores = window.score(own, distinct_paths(name, paths))
        for tables, table in zip((losses, gaps), scores, strict=True):
            tables.append(table.with_columns(model=pl.lit(name)))
    assert all(table.height == len(history.live) for table in losses)
    if len(history.live):
        metrics = compare(pl.concat(losses), pl.concat(gaps, how="vertical_relaxed"), 0)
        values = metrics.filter(pl.col("metric").is_in(LOSSES))["value"].to_numpy()
        assert np.isfinite(values).all()
