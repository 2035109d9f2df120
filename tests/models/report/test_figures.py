from collections import Counter

import numpy as np
import polars as pl

from models.history.vocabulary import BOT_GROUP, DAY_SECONDS, N_TYPES, UNKNOWN_GROUP
from models.report.activity import daily_activity
from models.report.development import PEOPLE_SHOWN, development_charts
from models.report.futures import FAN, condense
from models.report.repo_details import counted_types
from models.report.roles import describe_groups
from models.report.skill import standings
from models.simulator.paths import Paths
from models.watch.activity import DevelopmentLog
from tests.models.histories import day, events_of, history_of


def test_futures_agree_with_counting_one_event_at_a_time():
    rng = np.random.default_rng(0)
    drawn = Paths(*(rng.integers(top, size=900) for top in (5, 20, N_TYPES, 4, 6 * DAY_SECONDS)))
    parts = [drawn.take(np.isin(drawn.repo, repos)) for repos in ([3, 0], [1], [2, 4])]
    repos, roles = np.array([0, 3, 4, 7]), np.array([0, 1, 1, 2])
    futures = condense(parts, repos, origin=0, days=6, paths=20, roles=roles)

    for row, repo in enumerate(repos):
        events = [event[1:] for event in zip(*drawn[:5], strict=True) if event[0] == repo]
        paths = [
            Counter((t // DAY_SECONDS, k) for p, k, _, t in events if p == n) for n in range(20)
        ]
        for last in range(6):
            so_far = sorted(sum(n for (d, _), n in path.items() if d <= last) for path in paths)
            assert futures.fan[row, :, last].tolist() == [so_far[round(20 * q) - 1] for q in FAN]
        for triples, total in zip(futures.examples[row], futures.fan[row, ::2, -1], strict=True):
            example = Counter({(d, k): n for d, k, n in np.reshape(triples, (-1, 3))})
            assert example in paths
            assert example.total() == total
        acted = Counter(roles[group] for _, _, group, _ in events)
        assert futures.by_role[row].tolist() == [acted[role] / 20 for role in range(3)]


def test_an_unobserved_day_is_not_a_quiet_one():
    rows = [("a/a", kind, at + 0.5, "u") for at in range(30) for kind in ("Push", "Watch")]
    covered = {"Push": [(0, 26), (27, 30)], "Watch": [(0, 25), (28, 30)]}
    history = history_of(events_of(rows[:-2]), 30, covered)
    activity = daily_activity(history, np.array([0]), counted_types(history), days=6)
    assert activity.row(0) == ([2, 1, None, 1, 2, 0], [1, 3])


def test_groups_are_named_by_what_their_members_do():
    doings = {
        3: [("Watch", f"fan{n}") for n in range(5)],
        4: [("Watch", f"other{n}") for n in range(3)] + [("Fork", "one")],
        5: [("Push", "core")] * 6 + [("IssueComment", "core")] * 5 + [("Fork", "core")],
        BOT_GROUP: [("Push", "ci[bot]")],
        UNKNOWN_GROUP: [("Issues", None)],
    }
    done = [(group, *deed) for group, deeds in doings.items() for deed in deeds]
    rows = [("a/a", kind, at, actor) for at, (_, kind, actor) in enumerate(done)]
    roles = describe_groups(history_of(events_of(rows), 30), np.array([d[0] for d in done]), 6)
    assert [roles.words[role] for role in roles.of_group[1:]] == [
        "Accounts that the source does not name",
        "Bots",
        "One-time visitors who mostly star",
        "One-time visitors who mostly star",
        "Regulars who mostly comment and push",
    ]
    assert len(roles.words) == 4


def test_a_lead_and_a_loss_are_clear_only_outside_their_intervals_and_on_enough_windows():
    cases = {
        "clear lead": (-1, -2, -0.5, 99, "better"),
        "clear loss": (1, 0.5, 2, 99, "worse"),
        "lead": (-1, -2, 0.5, 99, "unclear"),
        "loss": (1, -0.5, 2, 99, "unclear"),
        "lead in few": (-1, -2, -0.5, 5, "unclear"),
        "loss in few": (1, 0.5, 2, 5, "unclear"),
        "tie": (0, 0, 0, 99, "unclear"),
    }
    rows = [
        (model, metric, 4 + lead * own, "replay", lead * own, low * own, high * own, scored)
        for metric, (lead, low, high, scored, _) in cases.items()
        for own, model in enumerate(["replay", "ours"])
    ]
    gaps = {"silence": None, "replay": 0.2, "own-rate": 0.4, "ours": 0.3}
    rows += [(model, "gap_ks", value, None, None, None, None, 99) for model, value in gaps.items()]
    names = ["model", "metric", "value", "best_baseline", "difference", "difference_low"]
    metrics = pl.DataFrame(rows, [*names, "difference_high", "scored"], orient="row")
    metrics = metrics.with_columns(ratio=pl.lit(None, pl.Float64))
    ours = standings(metrics, "ours")
    assert ours["verdict"].to_list() == [*(case[-1] for case in cases.values()), "untested"]
    assert ours.select("low", "high").row(0) == (0.5, 0.875)
    assert ours.select("best_baseline", pl.col("ratio").round(6)).row(-1) == ("replay", 1.5)
    assert set(standings(metrics, "replay")["verdict"]) == {"best baseline"}


def test_development_is_charted_by_month_and_a_newcomer_is_among_the_people():
    veterans = [("a/a", "Push", 10 * n + 0.5, f"old{n % 7}") for n in range(70)]
    rows = [*veterans, ("a/a", "Push", 1190.5, "new"), ("a/a", "Push", 1190.6, "ci[bot]")]
    history = history_of(events_of(rows), 1200, {"Push": [(0, 800), (900, 1200)]})
    [chart] = development_charts(DevelopmentLog.of(history), np.array([0])).to_dicts()

    def month_of(number):
        first, then = chart["first_month"], day(number)
        return 12 * (then.year - first.year) + then.month - first.month

    pushed = Counter(month_of(at) for _, _, at, actor in rows if actor != "ci[bot]")
    unseen = range(month_of(799) + 1, month_of(900))
    expected = [None if n in unseen else pushed[n] for n in range(month_of(1199) + 1)]
    assert chart["days"] == expected
    assert len(chart["people"]) == PEOPLE_SHOWN
    assert chart["people"][0] == {"person": "new", "months": [month_of(1190)], "days": [1]}
