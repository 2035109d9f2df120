import numpy as np
import polars as pl
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss

from models.watch.reliability import BASELINES, backtest, brier_skill, reliability, track_record
from tests.models.histories import day, poisson_events
from tests.models.watch.logs import every, forecaster_of, log_of, standing


@pytest.fixture(scope="module")
def events():
    return poisson_events(np.geomspace(0.002, 0.2, 60), 1200)


def backtested(parts, origin, days, covered=None):
    log = log_of(parts, origin, covered)
    return backtest(log, forecaster_of(log), days)


@pytest.mark.parametrize(
    ("days", "column"), [(90, "p_no_development"), (365, "p_no_development_year")]
)
def test_the_backtest_gives_the_chances_that_a_run_at_its_origin_gave(
    events, days, column, monkeypatch
):
    monkeypatch.setattr("models.watch.development.MOST_REPOS", 25)
    origin, late = 1200 - days - 90, [every(2, 1100, 1200, f"o/late{n}") for n in range(20)]
    then = {key: row for key, row in standing([events], origin).items() if row["risk"]}
    forecasts = backtested([events, *late], 1200, days).filter(first_day=day(origin).date())
    assert dict(forecasts["repo", "watchlist"].rows()) == pytest.approx(
        {key: row[column] for key, row in then.items()}, abs=1e-5
    )
    inside = pl.col("created_at").is_between(day(origin), day(origin + days))
    pushed = set(events.filter(inside, type="PushEvent")["key"])
    assert forecasts["quiet"].to_list() == [key not in pushed for key in then]


def test_later_merges_do_not_change_what_an_earlier_origin_could_see():
    covered = {"PullRequest": [(0, 900)]}
    earlier = [
        every(3, 0, 900, "o/closes", "PullRequest", action="closed"),
        every(3, 0, 900, "o/merges", "PullRequest", action="merged"),
    ]
    later = every(3, 850, 900, "o/closes", "PullRequest", action="merged")
    forecasts = backtested([*earlier, later], 900, 90, covered)
    assert forecasts.equals(backtested(earlier, 900, 90, covered))
    assert set(forecasts["repo"]) == {"o/merges"}


def test_a_cohort_that_always_comes_back_lowers_the_chance():
    def chance(others):
        returning = [every(300, n, 2000, f"o/r{n:03}") for n in range(0, 300, 300 // others)]
        return standing(returning, 2050)["o/r000"]["p_no_development_year"]

    assert chance(others=100) < chance(others=1) / 2


def test_scores_and_reliability_agree_with_scikit_learn(events):
    forecasts = backtested([events], 1200, 90)
    skill = {row["model"]: row for row in brier_skill(forecasts, 0).to_dicts()}
    brier = {name: brier_score_loss(forecasts["quiet"], forecasts[name]) for name in skill}
    assert {name: row["value"] for name, row in skill.items()} == pytest.approx(brier)
    best = min(brier[name] for name in BASELINES)
    assert skill["watchlist"]["ratio"] == pytest.approx(brier["watchlist"] / best)
    assert brier["watchlist"] < 0.8 * brier["base-rate"]
    bins = reliability(forecasts)
    expected = calibration_curve(forecasts["quiet"], forecasts["watchlist"], n_bins=10)
    np.testing.assert_allclose([bins["observed"], bins["forecast"]], expected, atol=1e-8)


def test_the_track_record_counts_those_already_silent_apart():
    forecasts = pl.DataFrame(
        [(10, 0.9, True), (10, 0.8, False), (10, 0.01, True), (400, 0.9, True)],
        ["idle_days", "watchlist", "quiet"],
        orient="row",
    )
    assert track_record(forecasts).rows() == [
        (False, "high", 2, 1),
        (False, "low", 1, 1),
        (True, "high", 1, 1),
    ]


def test_a_crowd_of_users_does_not_make_an_abandoned_repository_safe():
    events = [every(5, 0, 1700, "o/r"), *(every(1, 0, 2000, "o/r", k) for k in ("Watch", "Issues"))]
    assert standing(events, 2000)["o/r"]["risk"] != "low"
