import numpy as np
import polars as pl
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss

from models.watch.activity import Activity
from models.watch.development import Examples
from models.watch.reliability import BASELINES, backtest, brier_skill, reliability
from models.watch.states import standings
from tests.models.histories import day, events_of, history_of, poisson_events

ORIGIN = 600


def every(step, first, end, repo, kind="Push", actor="ann", action=None):
    rows = [(repo, kind, at + 0.5, actor) for at in range(first, end, step)]
    return events_of(rows).with_columns(action=pl.lit(action, pl.String))


def standing(parts, origin=ORIGIN, covered=None, bots=()):
    activity = Activity.of(history_of(pl.concat(parts), origin, covered), bots)
    return {row["key"]: row for row in standings(activity, Examples.of(activity, 0)).to_dicts()}


def test_each_way_of_being_quiet_has_its_own_state():
    once_busy = ["o/bots", "o/dormant", "o/slowing", "o/strangers", "o/merges"]
    rows = standing(
        [
            *(every(3, 0, 400, repo) for repo in once_busy),
            every(3, 0, 600, "o/active"),
            every(1, 400, 600, "o/bots", actor="dependabot[bot]"),
            every(1, 400, 600, "o/bots", "PullRequest", "ci-account", "merged"),
            every(40, 400, 600, "o/slowing"),
            every(20, 400, 600, "o/strangers", "PullRequest", "bob", "opened"),
            every(3, 400, 600, "o/merges", "PullRequest", None, "merged"),
            every(200, 0, 600, "o/quiet"),
            every(5, 0, 600, "o/quiet", "Watch"),
            every(5, 570, 600, "o/new"),
        ],
        bots=["ci-account"],
    )
    assert {key: row["state"] for key, row in rows.items()} == {
        "o/active": "active",
        "o/merges": "active",
        "o/bots": "dormant",
        "o/dormant": "dormant",
        "o/slowing": "slowing down",
        "o/strangers": "development stopped",
        "o/quiet": "always quiet",
        "o/new": "new",
    }
    strangers, active = rows["o/strangers"], rows["o/active"]
    assert strangers["last_development"] == rows["o/bots"]["last_development"] == day(399).date()
    assert (strangers["user_events"], strangers["development_days"]) == (4, 0)
    assert (active["development_days"], round(active["usual_development_days"])) == (30, 30)
    chance = {key: row["p_no_development"] for key, row in rows.items()}
    assert chance["o/active"] < 0.1
    assert chance["o/active"] < chance["o/slowing"] < chance["o/dormant"]


@pytest.mark.parametrize(
    ("covered", "state"),
    [
        ({"Watch": [(0, 600)]}, "unobserved"),
        ({"Watch": [(0, 600)], "Push": [(0, 500)]}, "unobserved"),
        ({"Watch": [(0, 580)], "Push": [(0, 580)]}, "unobserved"),
        ({"Watch": [(0, 600)], "Push": [(0, 510), (580, 600)]}, "active"),
        ({"Watch": [(560, 600)], "Push": [(560, 600)]}, "active"),
    ],
)
def test_what_was_not_observed_is_neither_silence_nor_youth(covered, state):
    events = [every(3, 0, 600, "o/r"), every(3, 0, 600, "o/r", "Watch")]
    row = standing(events, covered=covered)["o/r"]
    assert row["state"] == state
    assert (
        row["p_no_development"] is None if state == "unobserved" else row["p_no_development"] < 0.3
    )


def test_a_used_repository_that_was_abandoned_before_its_data_began_has_stopped():
    events = [every(3, 0, 400, "o/r"), every(3, 0, 600, "o/r", "Issues", "bob")]
    for first in (0, 450):
        covered = {kind: [(first, 600)] for kind in ("Push", "Issues")}
        assert standing(events, covered=covered)["o/r"]["state"] == "development stopped"


@pytest.mark.parametrize(("issues_until", "use"), [(600, 0), (520, None)])
def test_use_that_was_not_observed_is_unknown(issues_until, use):
    covered = {"Push": [(0, 600)], "Issues": [(0, issues_until)]}
    row = standing([every(3, 0, 400, "o/r")], covered=covered)["o/r"]
    assert (row["state"], row["user_events"]) == ("dormant", use)


def test_a_source_that_does_not_mark_merges_does_not_show_development():
    closes = every(3, 0, 600, "o/r", "PullRequest", action="closed")
    assert standing([closes], covered={"PullRequest": [(0, 600)]})["o/r"]["state"] == "unobserved"
    merges = every(3, 0, 600, "o/r", "PullRequest", action="merged")
    row = standing([merges], covered={"PullRequest": [(0, 600)]})["o/r"]
    assert (row["state"], row["merges_only"]) == ("active", True)


@pytest.fixture(scope="module")
def events():
    return poisson_events(np.geomspace(0.002, 0.2, 60), 900)


def backtested(events, origin, quarters):
    activity = Activity.of(history_of(events, origin))
    return backtest(activity, Examples.of(activity, 0), quarters)


def test_the_backtest_gives_the_chances_that_a_run_at_its_origin_gave(events):
    then = standing([events], origin=720)
    forecasts = backtested(events, 900, [2])
    assert forecasts["watchlist"].to_list() == pytest.approx(
        [row["p_no_development"] for row in then.values()], abs=1e-5
    )
    inside = pl.col("created_at").is_between(day(720), day(810))
    pushed = set(events.filter(inside, type="PushEvent")["key"])
    assert forecasts["quiet"].to_list() == [key not in pushed for key in then]


def test_scores_and_reliability_agree_with_scikit_learn(events):
    forecasts = backtested(events, 900, range(1, 5))
    skill = {row["model"]: row for row in brier_skill(forecasts, 0).to_dicts()}
    brier = {name: brier_score_loss(forecasts["quiet"], forecasts[name]) for name in skill}
    assert {name: row["value"] for name, row in skill.items()} == pytest.approx(brier)
    best = min(brier[name] for name in BASELINES)
    assert skill["watchlist"]["ratio"] == pytest.approx(brier["watchlist"] / best)
    assert brier["watchlist"] < 0.8 * brier["base-rate"]
    bins = reliability(forecasts)
    expected = calibration_curve(forecasts["quiet"], forecasts["watchlist"], n_bins=10)
    np.testing.assert_allclose([bins["observed"], bins["forecast"]], expected, atol=1e-8)
