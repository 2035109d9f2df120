"""On synthetic activity, which is bursty and has a weekly rhythm."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.cohort import Cohort
from storage.store import intervals
from storage.store.gaps.known import known_collapses
from storage.store.store import Store
from storage.synthetic.activity import generate
from storage.workspace import Workspace
from tests.storage.store.batches import (
    START,
    archive,
    assert_same,
    batch,
    covered,
    covers,
    cut,
    day,
    event,
    table,
    volume_of,
)

DAYS = 120
AGE = (pl.col("created_at") - START).dt.total_seconds() / 86_400
STAR = pl.col("type") == "WatchEvent"
TO_2026 = 3 * 364 + 14


@pytest.fixture(scope="module")
def activity():
    return generate(300, DAYS, seed=1, start=START.date(), events=100_000)


def thinned(events, kept):
    return events.filter(pl.Series(np.random.default_rng(0).random(events.height)) < kept)


def observed(store, before=DAYS):
    selection = store.select(Cohort(top=1), day(before))
    (repo,) = selection.repos["repo"]
    return covered(selection, repo), covered(selection, repo, "WatchEvent")


@pytest.mark.parametrize(("repos", "days", "seed"), [(60, 300, 0), (60, 300, 7), (10, 100, 2)])
def test_healthy_activity_has_no_gap(store, repos, days, seed):
    events = generate(repos, days, seed, START.date())
    store.add(archive("hours", events, 0, days))
    store.add(table("own", events, 0, days))
    # A generated repository may fall wholly dormant, which no table can tell from a cut.
    assert {gap.reason for gap in store.summary().gaps} <= {"ends abruptly", "pauses abruptly"}


@pytest.mark.parametrize("source", [archive, table])
def test_ten_blank_days_are_a_gap_even_just_before_the_origin(store, activity, source):
    store.add(source("source", activity.filter(~AGE.is_between(60, 70)), 0, DAYS))
    assert observed(store) == ([(0, 60), (70, DAYS)],) * 2
    assert observed(store, 66) == ([(0, 60)],) * 2


def test_thin_hours_are_found_from_counts_taken_before_the_filter(store, activity):
    events = thinned(activity, pl.when(AGE.is_between(3.25, 3.75)).then(0.004).otherwise(1))
    kept = events.filter(repo=events["repo"][0])
    coverage = [covers(0, DAYS, repo=kept["repo"][0])]
    store.add(batch("hours", "archive", kept, coverage, volume=volume_of(events)))
    assert observed(store) == ([(0, 3.25), (3.75, DAYS)],) * 2


@pytest.mark.parametrize(
    ("kept", "earliest", "latest"),
    [
        (pl.when(AGE < 60).then(1).otherwise(0.2), 59, 60),
        (1 - 0.95 * (AGE - 40) / 80, 30, 72),  # found by the time that 40% are missing
    ],
)
def test_stars_that_collapse_are_left_out_while_pushes_stay(
    store, activity, kept, earliest, latest
):
    store.add(archive("hours", thinned(activity, pl.when(STAR).then(kept).otherwise(1)), 0, DAYS))
    pushes, [(start, end)] = observed(store)
    assert (pushes, start) == ([(0, DAYS)], 0)
    assert earliest <= end <= latest
    assert store.daily_counts(Cohort(top=1))["stars"].count() <= end


def test_stars_count_again_once_they_recover_and_later_data_changes_nothing(
    store, activity, tmp_path
):
    hours = archive("hours", activity.filter(~(STAR & AGE.is_between(40, 80))), 0, DAYS)
    earlier = Store(Workspace(tmp_path / "earlier"))
    store.add(hours)
    earlier.add(cut(hours, day(42)))
    (_, stop), (resume, end) = observed(store)[1]
    assert (stop, resume, end) == pytest.approx((40, 80, DAYS), abs=1)
    assert_same(store.select(Cohort(top=5), day(42)), earlier.select(Cohort(top=5), day(42)))


def test_stars_that_were_always_too_few_are_left_out(store, activity):
    store.add(archive("hours", thinned(activity, pl.when(STAR).then(0.01).otherwise(1)), 0, DAYS))
    assert observed(store) == ([(0, DAYS)], [])


@pytest.mark.parametrize(
    ("source", "options", "has_stars"),
    [(archive, {}, False), (table, {"archive_export": True}, False), (table, {}, True)],
)
def test_the_archive_and_its_exports_lack_stars_in_2026(store, source, options, has_stars):
    rows = [event("a/a", TO_2026 + 1, type) for type in ("PushEvent", "WatchEvent")]
    store.add(source("source", rows, TO_2026, TO_2026 + 5, **options))
    period = [(TO_2026, TO_2026 + 5)]
    assert observed(store, TO_2026 + 5) == (period, period if has_stars else [])


def test_a_mirror_with_all_the_stars_is_spared_the_known_collapse(store):
    hours = pl.datetime_range(day(TO_2026), day(TO_2026 + 2), "1h", closed="left", eager=True)
    volume = pl.DataFrame({"hour": hours, "type": "WatchEvent", "count": 9_000})
    store.add(archive("mirror", [event("a/a", TO_2026)], TO_2026, TO_2026 + 2, volume=volume))
    assert observed(store, TO_2026 + 2)[1] == [(TO_2026, TO_2026 + 2)]


def test_a_table_source_stands_in_where_the_archive_collapsed(store):
    star = event("a/a", TO_2026 + 1, "WatchEvent")
    store.add(archive("hours", [{**star, "actor": "archive"}], TO_2026, TO_2026 + 5))
    store.add(table("crawl", [{**star, "actor": "table"}], TO_2026, TO_2026 + 5))
    assert store.select(Cohort(), day(TO_2026 + 5)).events["actor"].to_list() == ["table"]


def test_an_export_is_no_stand_in_where_the_archive_itself_is_thin(store, activity):
    events = thinned(activity, pl.when(STAR & (AGE > 60)).then(0.1).otherwise(1))
    store.add(table("bigquery", events, 0, DAYS, archive_export=True))
    store.add(archive("hours", events, 0, DAYS))
    assert observed(store) == ([(0, DAYS)], [(0, pytest.approx(60, abs=1))])


def test_quiet_weekends_and_dormancy_in_a_table_are_not_gaps(store):
    weekdays = [event("a/a", n) for n in range(60) if n % 7 < 5 for _ in range(50)]
    rarely = [event("a/a", n) for n in (200, 215, 260)]
    store.add(table("own", weekdays + rarely, 0, 261))
    assert observed(store, 261)[0] == [(0, 261)]


def test_known_collapses_are_given_for_a_period():
    first = datetime(2025, 10, 1, tzinfo=UTC)
    assert [str(c) for c in known_collapses(first, first + timedelta(30))] == [
        "2025-10-09 00:00 to 2025-10-15 00:00: hours hold 0.4% of the usual events"
    ]
    assert known_collapses(START, day(700)) == []


PAIRS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=6)


@settings(derandomize=True)
@given(PAIRS, PAIRS)
def test_intervals_behave_as_sets(left, right):
    def points(pairs):
        return {point for pair in pairs for point in range(*pair)}

    a, b = intervals.union(left), intervals.union(right)
    assert points(a) == points(left)
    assert points(intervals.subtract(a, b)) == points(left) - points(right)
    assert points(intervals.intersect(a, b)) == points(left) & points(right)
    assert points(intervals.whole(a, 4)) == {
        n for n in range(8) if points([(4 * n, 4 * n + 4)]) <= points(a)
    }
