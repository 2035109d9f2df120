import pytest

from tests.models.histories import day
from tests.models.watch.logs import every, standing

ONLY_PULLS = {"PullRequest": [(0, 600)]}


def test_each_way_of_being_quiet_has_its_own_state_and_risk_follows_the_chance():
    once_busy = ["o/bots", "o/paused", "o/slowing", "o/strangers", "o/merges"]
    rows = standing(
        [
            *(every(3, 0, 400, repo) for repo in once_busy),
            every(3, 0, 600, "o/active"),
            every(3, 0, 100, "o/silent"),
            every(1, 400, 600, "o/bots", actor="dependabot[bot]"),
            every(1, 400, 600, "o/bots", "PullRequest", "ci-account", "merged"),
            every(40, 400, 600, "o/slowing"),
            every(20, 400, 600, "o/strangers", "PullRequest", "bob", "opened"),
            every(3, 400, 600, "o/merges", "PullRequest", None, "merged"),
            every(5, 570, 600, "o/new"),
        ],
        bots=["ci-account"],
    )
    assert {key: row["state"] for key, row in rows.items()} == {
        "o/active": "active",
        "o/merges": "active",
        "o/bots": "paused",
        "o/paused": "paused",
        "o/strangers": "paused",
        "o/slowing": "slowing down",
        "o/silent": "silent",
        "o/new": "new",
    }
    strangers, active = rows["o/strangers"], rows["o/active"]
    assert strangers["last_development"] == rows["o/bots"]["last_development"] == day(399).date()
    assert (strangers["user_events"], strangers["idle_days"]) == (4, 201)
    assert (active["development_days"], round(active["usual_development_days"])) == (30, 30)
    ordered = [rows[f"o/{name}"] for name in ("active", "slowing", "paused", "silent")]
    chances = [row["p_no_development_year"] for row in ordered]
    assert chances == sorted(chances)
    assert (active["risk"], rows["o/silent"]["risk"]) == ("low", "high")
    assert all(row["p_no_development_year"] <= row["p_no_development"] for row in rows.values())


def test_a_launch_is_not_the_usual_pace():
    row = standing([every(1, 460, 500, "o/r"), every(30, 500, 600, "o/r")])["o/r"]
    assert (row["state"], row["usual_development_days"]) == ("active", None)


@pytest.mark.parametrize(
    ("covered", "state", "until"),
    [
        ({"Watch": [(0, 600)]}, "unobserved", None),
        ({"Watch": [(0, 600)], "Push": [(0, 500)]}, "unobserved", 499),
        ({"Watch": [(0, 580)], "Push": [(0, 580)]}, "unobserved", 579),
        ({"Watch": [(0, 600)], "Push": [(0, 510), (580, 600)]}, "active", 599),
        ({"Watch": [(560, 600)], "Push": [(560, 600)]}, "active", 599),
    ],
)
def test_what_was_not_observed_is_neither_silence_nor_youth(covered, state, until):
    events = [every(3, 0, 600, "o/r"), every(3, 0, 600, "o/r", "Watch")]
    row = standing(events, covered=covered)["o/r"]
    assert (row["state"], row["observed_until"]) == (state, until and day(until).date())
    assert row["risk"] == (None if state == "unobserved" else "low")


def test_a_gap_in_the_data_is_no_pause():
    covered = {"Push": [(0, 100), (500, 600)]}
    row = standing([every(2, 0, 600, "o/r")], covered=covered)["o/r"]
    assert row["longest_pause_days"] == 2


@pytest.mark.parametrize(("issues_until", "use"), [(600, 0), (520, None)])
def test_use_that_was_not_observed_is_unknown(issues_until, use):
    covered = {"Push": [(0, 600)], "Issues": [(0, issues_until)]}
    assert standing([every(3, 0, 400, "o/r")], covered=covered)["o/r"]["user_events"] == use


@pytest.mark.parametrize(
    ("action", "end", "state"),
    [
        ("closed", 600, "unobserved"),
        ("merged", 600, "active"),
        ("merged", 400, "no merge lately"),
        ("merged", 100, "no merge for a year"),
    ],
)
def test_where_only_merges_can_be_seen_the_state_says_so(action, end, state):
    pulls = every(3, 0, end, "o/r", "PullRequest", action=action)
    assert standing([pulls], covered=ONLY_PULLS)["o/r"]["state"] == state


@pytest.mark.parametrize(("author", "days"), [("ann", 9), ("dependabot[bot]", 0)])
def test_a_merge_bot_develops_only_when_it_lands_a_persons_change(author, days):
    events = [
        every(10, 0, 600, "o/r", "PullRequest", "stranger", "opened", hour=1),
        every(10, 0, 600, "o/r", "PullRequest", author, "opened", hour=2),
        every(10, 0, 600, "o/r", "PullRequest", "mergify[bot]", "merged", hour=3),
    ]
    assert standing(events)["o/r"]["development_days"] == days


def test_a_tag_is_not_use():
    events = [every(3, 0, 400, "o/r"), every(30, 0, 600, "o/r", "Create", None)]
    covered = {"Push": [(0, 600)], "Create": [(0, 600)]}
    assert standing(events, covered=covered)["o/r"]["user_events"] is None
