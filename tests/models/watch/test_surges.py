import numpy as np
import polars as pl
import pytest
import torch

from models.history.vocabulary import TYPES
from models.simulator.counts.sampling import draw_counts
from models.simulator.settings import TrainingSettings
from models.watch.held_out import fit_held_out, latest_window, window_features
from models.watch.surges import judge, tails
from tests.models.histories import day, events_of, history_of, poisson_events

START, ORIGIN = 184, 200
EVENTS = poisson_events([*np.geomspace(0.1, 3, 39), 60], ORIGIN)
PAST = history_of(EVENTS, START)


@pytest.fixture(scope="module")
def network():
    return fit_held_out(PAST, TrainingSettings(epochs=1, width=8), 0)


def forecast_of(network, repos):
    start, days = (np.full(len(repos), value) for value in (PAST.origin, ORIGIN - START))
    with torch.no_grad():
        return network(window_features(PAST, PAST).describe(np.array(repos), start, days))


def judged(network, events, covered=None):
    features = window_features(history_of(events, ORIGIN, covered), PAST)
    return latest_window(network, features, ORIGIN - START, [])


def test_tails_are_those_of_many_draws(network):
    forecast = forecast_of(network, [20])
    [draws] = draw_counts(forecast, 20_000, np.random.default_rng(0))
    draws = np.column_stack([draws, draws.sum(axis=1)])[:, [TYPES.index("WatchEvent"), -1]]
    for level in (0.02, 0.5, 0.995):
        limit = np.quantile(draws, level, axis=0).round()
        counts = np.zeros((1, len(TYPES) + 1))
        counts[0, -2:] = limit
        expected = [
            draws.mean(axis=0),
            (draws <= limit).mean(axis=0),
            (draws >= limit).mean(axis=0),
        ]
        stars, total = (np.array(tails(forecast, counts))[:, 0, -2:] / expected).T
        assert total == pytest.approx([1, 1, 1], rel=0.2)
        assert abs(np.log2(stars)).max() < 1  # a type's tails are an approximation


def test_false_alarms_are_limited_over_the_whole_cohort(network):
    forecast = forecast_of(network, list(range(40)))
    runs = draw_counts(forecast, 60, np.random.default_rng(0)).swapaxes(0, 1)
    tables = [judge(forecast, counts) for counts in runs]
    assert sum((table["surprise"] > 1).any() for table in tables) > 20
    assert sum(table["alarm"].count() > 0 for table in tables) <= 10


def test_a_planted_surge_is_found_with_its_type_and_its_newcomers(network):
    assert (calm := judged(network, EVENTS))["alarm"].count() == 0
    stars = events_of([("o/r010", "Watch", 190, f"stranger{n}") for n in range(300)])
    planted = pl.concat([EVENTS, stars])
    rows = judged(network, planted)
    [surge] = rows.drop_nulls("alarm").to_dicts()
    assert (surge["key"], surge["alarm"], surge["alarm_type"]) == ("o/r010", "surge", "WatchEvent")
    own = planted.filter(key="o/r010")
    before, since = (own.filter((pl.col("created_at") >= day(START)) == x) for x in (False, True))
    assert (surge["latest"], surge["alarm_events"]) == (
        len(since),
        len(since.filter(type="WatchEvent")),
    )
    people = set(since["actor"])
    share = len(people - set(before["actor"])) / len(people)
    assert surge["first_time_share"] == pytest.approx(share, abs=1e-4)
    assert rows["latest_expected"].equals(calm["latest_expected"])


def test_silence_is_a_drop_only_where_it_was_observed(network):
    silenced = EVENTS.filter((pl.col("key") != "o/r039") | (pl.col("created_at") < day(START)))
    alarms = judged(network, silenced).drop_nulls("alarm")
    assert alarms.select("key", "alarm", "latest").rows() == [("o/r039", "drop", 0)]
    unseen = {name.removesuffix("Event"): [(-2000, START), (199, ORIGIN)] for name in TYPES}
    assert judged(network, EVENTS, unseen)["alarm"].count() == 0
