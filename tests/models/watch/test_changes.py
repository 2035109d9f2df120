import numpy as np
import polars as pl

from models.registry import baseline_paths
from models.watch.changes import changes, moments
from tests.models.histories import events_of, history_of, poisson_events

EVENTS = poisson_events(np.geomspace(0.05, 2, 100), 100)


def forecast(events, paths, seed, covered=None):
    history = history_of(events, 100, covered)
    return moments(history, baseline_paths("own-rate", history, 16, paths, seed), paths)


def test_sampling_noise_is_no_change_even_with_few_paths():
    first, second = (forecast(EVENTS, 4, seed) for seed in (0, 1))
    assert (first["mean"] > 1.5 * second["mean"] + 2).any()
    assert changes(second, first)["change"].count() == 0


def test_a_real_change_is_found_also_after_a_repository_gets_its_id():
    busier = pl.concat([EVENTS, events_of([("o/r050", "Push", 99, "ann")] * 60)])
    before, now = forecast(EVENTS, 100, 0), forecast(busier, 100, 1)
    assert changes(before, now).drop_nulls()["key", "change"].rows() == [("o/r050", "down")]
    found = changes(now.with_columns(pl.col("key").replace("o/r050", "7")), before).drop_nulls()
    assert found.rows() == [("7", before["mean"][50], "up")]


def test_totals_of_other_types_are_not_compared():
    pushes = forecast(EVENTS, 20, 0, {"Push": [(0, 100)]})
    assert changes(pushes, forecast(EVENTS, 20, 0)).is_empty()
