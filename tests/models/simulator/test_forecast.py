"""The whole chain, from groups to scores, on histories that are odd but ordinary."""

import numpy as np
import polars as pl
import pytest

from models.evaluation.backtest import score_window
from models.evaluation.metrics import LOSSES
from models.evaluation.window import Window
from models.history.vocabulary import DAY_SECONDS
from models.repos import sage
from models.simulator.count_first import CountFirst
from models.simulator.paths import Paths
from models.simulator.summary import summarise_paths
from tests.models.histories import events_of, history_of, poisson_events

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
    model = CountFirst(graph={"size": 2}, training={"epochs": 1, "width": 4}).fit(history)
    parts = list(model.draw(history, days, paths, 0))
    sampled = Paths.joined(parts)
    assert (
        (sampled.time >= history.origin) & (sampled.time < history.origin + days * DAY_SECONDS)
    ).all()
    assert history.forecast_types[sampled.repo, sampled.type].all()
    totals = summarise_paths(history, parts, days, paths).filter(type="total").drop_nulls()
    assert totals.height == len(history.live)
    assert totals["mean"].sum() == pytest.approx(len(sampled.time) / paths)

    window = Window(history, history_of(events, origin + days, covered))
    scores = score_window(window, {model.name: (parts, paths)}, paths, 0)
    assert scores.losses.height == 5 * len(history.live)
    if len(history.live):
        values = scores.metrics(0).filter(pl.col("metric").is_in(list(LOSSES)))["value"]
        assert np.isfinite(values.to_numpy()).all()
