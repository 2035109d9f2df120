from datetime import date, timedelta

import pytest

from storage.archive.backfill.catch_up import CatchUp, catch_up
from storage.archive.filter import EVERYTHING, Filter
from storage.store.sources import Source, Span

ACME, OTHER = (Filter(owners=frozenset({owner})) for owner in ("acme", "other"))
LAST = date(2024, 6, 30)


def hours(first, days, only=EVERYTHING):
    names = [f"{first + timedelta(day)}-{hour}" for day in range(days) for hour in range(24)]
    notes, spans = {"filter": only.to_note()}, [Span("", None, 0, 1)]
    return {name: Source(name, "archive", {}, notes, spans=spans) for name in names}


@pytest.mark.parametrize(
    ("stored", "first"),
    [
        ({}, date(2024, 6, 1)),
        (hours(date(2024, 3, 1), 31), date(2024, 4, 1)),
        (hours(date(2024, 3, 1), 31) | hours(date(2024, 5, 1), 31), date(2024, 4, 1)),
        (hours(date(2015, 1, 1), 1) | hours(date(2024, 5, 1), 31), date(2024, 6, 1)),
        (hours(date(2024, 6, 1), 40), LAST),
        (hours(date(2024, 8, 1), 1), date(2024, 6, 1)),
    ],
    ids=["empty", "missed months", "a hole", "an old sample", "up to date", "only later hours"],
)
def test_it_starts_at_the_first_day_that_is_lacking(stored, first):
    assert catch_up(stored, LAST, EVERYTHING) == CatchUp(first, EVERYTHING)


def test_it_does_not_download_years_to_join_an_old_sample():
    todo = catch_up(hours(date(2015, 1, 1), 1), LAST, EVERYTHING)
    assert (todo.first, todo.stale_since) == (date(2024, 6, 1), date(2015, 1, 1))


@pytest.mark.parametrize(
    ("kept", "wanted", "only"),
    [(ACME, EVERYTHING, ACME), (ACME, OTHER, ACME | OTHER), (EVERYTHING, ACME, EVERYTHING)],
)
def test_it_goes_on_keeping_what_the_store_kept(kept, wanted, only):
    todo = catch_up(hours(date(2024, 5, 1), 31, kept), LAST, wanted)
    assert todo == CatchUp(date(2024, 6, 1), only)
