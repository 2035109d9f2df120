import numpy as np
import polars as pl
import pytest
import torch

from models.counts.daily import DailyCounts
from models.counts.distribution import Counts, draw_counts
from models.counts.features import Windows, describe
from models.counts.network import CountNetwork
from models.counts.settings import CountSettings
from models.history.vocabulary import TYPES
from models.watch.recent_windows import latest_window
from models.watch.surges import judge, window_tails, without_bursts
from tests.models.histories import day, events_of, history_of, poisson_events

START, ORIGIN = 184, 200
EVENTS = poisson_events([*np.geomspace(0.1, 3, 39), 60], ORIGIN)
PAST = history_of(EVENTS, START)


@pytest.fixture(scope="module")
def network():
    return CountNetwork.pretrained(CountSettings().count_weights())


def forecast_of(network, repos):
    windows = Windows.after(PAST, np.array(repos), ORIGIN - START)
    with torch.no_grad():
        return network(describe(DailyCounts.of(PAST), windows))


def tails_of(forecast, by_type):
    return window_tails(forecast, torch.from_numpy(by_type)[forecast.window, forecast.kind].float())


def judged(network, events, covered=None):
    return latest_window(network, history_of(events, ORIGIN, covered), ORIGIN - START, [])


@pytest.mark.parametrize("level", [0.02, 0.5, 0.995])
def test_tails_are_those_of_many_draws(network, level):
    forecast = forecast_of(network, [20])
    [draws] = draw_counts(forecast, 20_000, np.random.default_rng(0))
    counts = draws[[draws.sum(axis=1).argsort()[int(level * len(draws))]]]
    [tails] = tails_of(forecast, counts)
    star = TYPES.index("WatchEvent")
    for (count, *found), drawn in ((tails[star], draws[:, star]), (tails[-1], draws.sum(axis=1))):
        expected = [drawn.mean(), (drawn <= count).mean(), (drawn >= count).mean()]
        assert found == pytest.approx(expected, rel=0.25)


def test_false_alarms_are_limited_over_the_whole_cohort(network):
    forecast = forecast_of(network, list(range(40)))
    runs = draw_counts(forecast, 60, np.random.default_rng(0)).swapaxes(0, 1)
    tables = [judge(tails_of(forecast, counts)) for counts in runs]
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


def test_the_rare_scenario_of_going_viral_does_not_excuse_a_surge():
    viral_usual_quiet = Counts(
        log_weight=torch.tensor([[0.02, 0.58, 0.4]]).log(),
        mean=torch.tensor([[300.0, 4.0, 1.0]]),
        shape=torch.full((1, 3), 5.0),
        window=torch.tensor([0]),
        kind=torch.tensor([0]),
    )
    ordinary = without_bursts(viral_usual_quiet)
    assert ordinary.log_weight.exp()[0].tolist() == pytest.approx([0, 0.57 / 0.97, 0.4 / 0.97])
    surge = torch.tensor([60.0])
    before, after = (
        judge(window_tails(f, surge))["surprise"][0] for f in (viral_usual_quiet, ordinary)
    )
    assert before < 2 < 6 < after
