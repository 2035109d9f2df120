from datetime import date

import numpy as np

from models.watch.people import development_by_month, key_people, maintainers, teams
from tests.models.histories import day
from tests.models.watch.logs import every, log_of

EVENTS = [
    every(1, 0, 100, "o/a", actor="retired"),
    every(1, 500, 506, "o/a", actor="Ann"),
    every(1, 500, 506, "o/a", actor="Ann", hour=15),
    every(1, 510, 513, "o/a", actor="bob"),
    every(1, 520, 521, "o/a", actor="passer"),
    every(1, 500, 600, "o/a", actor="renovate[bot]"),
    every(1, 590, 591, "o/a", "IssueComment", "bob"),
    every(1, 550, 551, "o/b", actor="ann"),
    *(every(1, 550, 554, "o/c", actor=name) for name in ("ann", "bob", "cy")),
    every(1, 500, 600, "o/unnamed", "PullRequest", None, "merged"),
    every(1, 500, 505, "o/unnamed", actor="ann"),
]


def test_maintainers_are_last_years_regular_people():
    people = maintainers(log_of(EVENTS, 600))
    assert people.filter(repo="o/a").select("person", "days", "share", "last_seen").rows() == [
        ("Ann", 6, 0.6, day(505).date()),
        ("bob", 3, 0.3, day(590).date()),
    ]
    assert teams(people).rows() == [
        ("o/a", 2, "Ann", 0.6, 1),
        ("o/b", 1, "ann", 1.0, 1),
        ("o/c", 3, "ann", 0.3333, 2),
    ]
    assert key_people(people).rows() == [("Ann", ["o/a", "o/b"], 2, day(553).date())]


def test_months_tell_quiet_from_unobserved_and_name_who_developed():
    events = [every(1, 0, 3, "o/r"), every(1, 2, 3, "o/r", actor="bob")]
    log = log_of(events, 100, {"Push": [(0, 58), (89, 100)]})
    ann, bob = {"person": "ann", "days": 3}, {"person": "bob", "days": 1}
    assert development_by_month(log, np.array([0])).rows() == [
        ("o/r", date(2023, 1, 1), 3, 30, [ann, bob]),
        ("o/r", date(2023, 2, 1), 0, 28, []),
        ("o/r", date(2023, 3, 1), 0, 0, []),
        ("o/r", date(2023, 4, 1), 0, 11, []),
    ]
