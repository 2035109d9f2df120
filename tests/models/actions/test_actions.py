"""Actions in paths, their summary and their scores, against plain counts of the frames."""

from collections import Counter
from statistics import mean

import numpy as np
import polars as pl
import pytest

import gitevolve
from flows.cli.summaries.actions import summarise_expected_actions
from models.actions.past import PastActions
from models.actions.shares import with_modelled_actions
from models.evaluation.baselines import OwnRate, Replay
from tests.models.evaluation.test_backtest import plain_crps
from tests.models.histories import day, history_of, poisson_events

EVERY = {"opened": 0.5, "reopened": 0.05, "closed": 0.2, "merged": 0.25}
ISSUES = {"opened": 0.55, "reopened": 0.05, "closed": 0.4}
OF_ISSUES = {"issues_opened", "issues_closed", "issue_backlog_change"}


class Modelled(OwnRate):
    name: str = "modelled"

    def draw(self, history, days, paths, seed):
        past, rng = PastActions.of(history), np.random.default_rng(seed)
        for part in super().draw(history, days, paths, seed):
            yield with_modelled_actions(part, past, days, rng)


class Wrapped:
    """A user's simulator, which hands on some columns of own-rate's paths."""

    def __init__(self, name, dropped):
        self.name, self.dropped = name, dropped

    def fit(self, history):
        return self

    def sample(self, history, **request):
        return OwnRate().sample(history, **request).drop(self.dropped)


def events_with(issues=ISSUES, pulls=EVERY, rates=(0.3, 3, 9)):
    events = poisson_events(rates, 200, types=("Issues", "PullRequest", "Watch"))
    rng = np.random.default_rng(0)
    issue, pull = (
        pl.Series(rng.choice(list(x), events.height, p=list(x.values())).tolist(), dtype=pl.String)
        for x in (issues, pulls)
    )
    action = pl.when(type="IssuesEvent").then(issue).when(type="PullRequestEvent").then(pull)
    return events.with_columns(action=action.otherwise(pl.lit("started")))


def plain_quantities(events):
    issues, pulls = (
        Counter(events.filter(type=kind)["action"]) for kind in ("IssuesEvent", "PullRequestEvent")
    )
    pulls_closed = pulls["closed"] + pulls["merged"]
    return {
        "issues_opened": issues["opened"],
        "issues_closed": issues["closed"],
        "issue_backlog_change": issues["opened"] + issues["reopened"] - issues["closed"],
        "pull_requests_opened": pulls["opened"],
        "pull_requests_merged": pulls["merged"],
        "pull_requests_closed": pulls_closed,
        "pull_request_backlog_change": pulls["opened"] + pulls["reopened"] - pulls_closed,
    }


def test_the_table_summarises_the_paths_actions():
    history = history_of(events_with(), 200)
    paths = Modelled().sample(history, 10, 10)
    table = gitevolve.forecast_actions(Modelled(), history, 10, 10)
    assert table.height == 3 * 7
    assert paths.filter(type="WatchEvent")["action"].is_null().all()
    for repo in history.repos["repo"]:
        futures = [plain_quantities(paths.filter(repo=repo, path=n)) for n in range(10)]
        for row in table.filter(repo=repo).to_dicts():
            values = sorted(future[row["quantity"]] for future in futures)
            assert row["mean"] == pytest.approx(mean(values))
            assert [row["q10"], row["q50"], row["q90"]] == [values[0], values[4], values[8]]


@pytest.mark.parametrize("model", [Modelled(), OwnRate(), Replay()], ids=lambda model: model.name)
@pytest.mark.parametrize(
    ("issues", "pulls", "known"),
    [
        ({None: 1}, {None: 1}, set()),
        ({None: 1}, {"opened": 1}, {"pull_requests_opened"}),
        (
            ISSUES,
            {"opened": 0.6, "merged": 0.4},
            OF_ISSUES | {"pull_requests_opened", "pull_requests_merged"},
        ),
        (
            {None: 1},
            {"opened": 0.6, "closed": 0.4},
            {"pull_requests_opened", "pull_requests_closed", "pull_request_backlog_change"},
        ),
    ],
    ids=["no actions", "only openings", "no unmerged closings", "merges spelled as closings"],
)
def test_what_a_source_does_not_record_is_never_guessed(model, issues, pulls, known):
    history = history_of(events_with(issues, pulls), 200)
    paths = model.sample(history, 30, 5)
    assert set(paths.filter(type="IssuesEvent")["action"]) <= set(issues)
    assert set(paths.filter(type="PullRequestEvent")["action"]) == set(pulls)
    assert set(gitevolve.forecast_actions(model, history, 30, 5)["quantity"]) == known


def test_a_repository_takes_no_action_from_another_source():
    events = events_with().with_columns(
        action=pl.when(key="o/r001").then(pl.lit("opened")).otherwise("action")
    )
    history = history_of(events, 200)
    scopes = history.repos.with_columns(scope=pl.Series([0, 1, 0]))
    coverage = history.coverage().join(scopes, on="repo").unique(["scope", "type"])
    apart = gitevolve.History.of(scopes, events, coverage, day(200))
    table = gitevolve.forecast_actions(Modelled(), apart).filter(repo="o/r001")
    assert set(table["quantity"]) == {"issues_opened", "pull_requests_opened"}


@pytest.mark.parametrize(
    "pulls", [EVERY, {"opened": 0.2, "merged": 0.15, "closed": 0.05, "labeled": 0.6}]
)
def test_steady_shares_are_forecast_to_hold(pulls):
    history = history_of(events_with(pulls=pulls, rates=[9]), 200)
    drawn = Modelled().sample(history, 30, 200).filter(type="PullRequestEvent")["action"]
    for action, share in pulls.items():
        assert (drawn == action.replace("labeled", "other")).mean() == pytest.approx(
            share, abs=0.06
        )


def test_the_scores_agree_with_a_plain_scorer_and_leave_out_models_without_actions():
    events = events_with()
    models = [Wrapped("with", []), Wrapped("without", ["action"])]
    metrics = gitevolve.backtest(
        history_of(events, 200), models, windows=1, days=10, paths=5, actions=True
    )
    assert set(metrics["model"]) == {"with", "silence", "replay", "resample", "own-rate"}

    paths, losses = OwnRate().sample(history_of(events, 190), 10, 5), []
    for repo in events["key"].unique():
        real = plain_quantities(events.filter(pl.col("created_at") >= day(190), key=repo))
        futures = [plain_quantities(paths.filter(repo=repo, path=n)) for n in range(5)]
        losses.append({name: plain_crps([f[name] for f in futures], real[name]) for name in real})
    scored = dict(metrics.filter(model="with")["quantity", "crps"].rows())
    assert scored == pytest.approx(pl.DataFrame(losses).mean().row(0, named=True))


def test_replay_repeats_the_last_windows_actions():
    events = events_with(rates=[5])
    table = gitevolve.forecast_actions(Replay(), history_of(events, 200), 10, 1)
    last = plain_quantities(events.filter(pl.col("created_at") >= day(190)))
    assert dict(table["quantity", "q50"].rows()) == last


def test_the_summary_names_the_repository_with_the_most_openings():
    rows = [
        ("o/a", "issues_opened", 1.5, 0, 1, 3),
        ("o/b", "issues_opened", 7.2, 3, 7, 12),
        ("o/b", "issue_backlog_change", -2.0, -9, 0, 4),
    ]
    table = pl.DataFrame(rows, ["repo", "quantity", "mean", "q10", "q50", "q90"], orient="row")
    assert summarise_expected_actions(table, 100).notes == [
        "Expect about 8.7 new issues in 2 repositories.",
        "For o/b (medians and 80% intervals): new issues 7 (3 to 12), "
        "change in open issues 0 (-9 to +4).",
    ]
    assert summarise_expected_actions(table.clear(), 100).notes == []
