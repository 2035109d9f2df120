from dataclasses import astuple

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from models.counts.daily import ACTIVE_DAYS, EVENTS, DailyCounts
from models.errors import NotEnoughData
from models.history import pieces
from models.history.observed import ANY
from models.history.tokens import tokenize
from models.history.vocabulary import DAY_SECONDS, MARKER, NO_GROUP, START, TYPES
from models.repos.graph import links
from models.users.features import user_table
from tests.models.histories import T0, day, events_of, history_of, poisson_events

PUSH, WATCH = TYPES.index("PushEvent"), TYPES.index("WatchEvent")


def sequence(history):
    tokens = tokenize(history, np.full(len(history.time), 5))
    assert ((tokens.group == NO_GROUP) == (tokens.type >= START)).all()
    return list(zip(tokens.repo, tokens.type, (tokens.time - T0) / DAY_SECONDS, strict=True))


def test_a_sequence_has_a_start_token_and_a_marker_for_each_empty_month():
    rows = [("a/a", "Push", 0, "u"), ("a/a", "Watch", 65, "u"), ("a/b", "Push", 70, "u")]
    assert sequence(history_of(events_of(rows), 100)) == [
        (0, START, 0),
        (0, PUSH, 0),
        (0, MARKER, 30),
        (0, MARKER, 60),
        (0, WATCH, 65),
        (0, MARKER, 95),
        (1, START, 70),
        (1, PUSH, 70),  # exactly 720 hours before the origin, which is not more than a month
    ]


def test_an_unobserved_month_gets_no_marker():
    events = events_of([("a/a", "Push", 0, "u")])
    history = history_of(events, 100, {"Push": [(0, 35), (58, 100)]})
    assert [day for _, kind, day in sequence(history) if kind == MARKER] == [30, 90]


def test_other_types_and_later_events_are_left_out():
    rows = [("a/a", "Push", 1, "u"), ("a/b", "Gollum", 1, "u"), ("a/c", "Push", 10, "u")]
    covered = {"Push": [(0, 20)], "Gollum": [(0, 20)]}
    assert history_of(events_of(rows), 10, covered).repos["key"].to_list() == ["a/a"]
    with pytest.raises(NotEnoughData, match="no event of the ten"):
        history_of(events_of(rows[1:]), 10, covered)


def test_a_repository_whose_data_stops_early_is_stale():
    events = events_of([("a/a", "Push", 1, "u")])
    assert history_of(events, 60, {"Push": [(0, 50)]}).live.tolist() == [0]
    assert history_of(events, 70, {"Push": [(0, 50)]}).stale.tolist() == [True]
    assert history_of(events, 70, {"Push": [(0, 50)]}).live.tolist() == []


spans = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 15)), max_size=4)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(spans, spans, st.integers(-5, 60), st.integers(0, 30))
def test_observed_time_is_the_number_of_covered_days(pushes, stars, first, length):
    covered = {
        "Push": [(0, 1), *((at, at + days) for at, days in pushes)],
        "Watch": [(at, at + days) for at, days in stars],
    }
    days = {kind: {d for a, b in spans for d in range(a, b)} for kind, spans in covered.items()}
    asked = set(range(first, first + length))
    observed = history_of(events_of([("a/a", "Push", 0, "u")]), 100, covered).observed
    bounds = (np.array([T0 + at * DAY_SECONDS]) for at in (first, first + length))
    assert (
        observed.between(np.array([0]), *bounds)[0, [PUSH, WATCH, ANY]] / DAY_SECONDS
    ).tolist() == [
        len(asked & days["Push"]),
        len(asked & days["Watch"]),
        len(asked & (days["Push"] | days["Watch"])),
    ]


def test_a_type_watched_only_before_a_repository_began_is_unknown_for_it():
    rows = [("a/early", "Push", 1, "u"), ("a/late", "Push", 60, "u"), ("a/new", "Push", 99.9, "u")]
    history = history_of(events_of(rows), 100, {"Push": [(0, 100)], "Watch": [(0, 50)]})
    assert history.forecast_types[:, PUSH].all()
    assert history.forecast_types[:, WATCH].tolist() == [True, False, False]


@pytest.mark.parametrize("origin", [12, 20, 25, 30, 45])
def test_a_history_cut_earlier_is_the_one_of_that_origin(origin):
    events = pl.concat([poisson_events([3, 1], 60), events_of([("a/late", "Push", 40, "u")])])
    covered = {"Push": [(0, 20), (30, 60)], "Watch": [(5, 12)]}
    cut, direct = (
        history_of(events, 60, covered).before(day(origin)),
        history_of(events, origin, covered),
    )
    assert cut.repos.equals(direct.repos)
    assert cut.events.equals(direct.events)
    assert all(map(np.array_equal, astuple(cut.observed), astuple(direct.observed)))


def test_sums_over_pieces_do_not_depend_on_their_size(monkeypatch):
    history = history_of(poisson_events([5, 0.1, 3, 1, 2], 60), 60)

    def sums():
        users = user_table(history, history.events)
        return users, DailyCounts.of(history).totals, links(history, shared_users=True)

    whole = sums()
    monkeypatch.setattr(pieces, "EVENTS_A_PIECE", 50)
    users, totals, graph = sums()
    assert_frame_equal(users, whole[0], rel_tol=1e-12)
    assert np.array_equal(totals, whole[1])
    assert np.array_equal(graph, whole[2])
    day_number = pl.col("time") // DAY_SECONDS
    plain = history.events.group_by("actor").agg(pl.n_unique("repo"), day_number.n_unique())
    assert users.select("actor", "touched", "days").rows() == plain.sort("actor").rows()
    daily = history.events.group_by("repo", "type", day_number).len()
    assert (totals[-1, EVENTS], totals[-1, ACTIVE_DAYS]) == (len(history.time), daily.height)
