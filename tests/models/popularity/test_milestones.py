from datetime import date, timedelta

import polars as pl
import pytest

from models.popularity.milestones import (
    MILESTONE_DAYS,
    current_totals,
    find_milestones,
    next_round_number,
)

DAY = date(2024, 1, 31)


@pytest.mark.parametrize(
    ("total", "expected"),
    [(0, 10), (10, 20), (99, 100), (100, 150), (299, 300), (4700, 5000), (12_300, 15_000)],
)
def test_the_next_round_number(total, expected):
    assert next_round_number(total) == expected


@pytest.mark.parametrize(
    ("known_on", "missing", "expected"),
    [(0, 0, [500]), (1, 0, [500]), (-10, 0, [520]), (-10, 2, [516]), (-10, 5, []), (60, 0, [])],
)
def test_a_total_is_current_only_if_the_days_to_the_end_are_known(known_on, missing, expected):
    days = pl.date_range(date(2024, 1, 1), DAY, eager=True)
    counts = pl.DataFrame({"repo": "a/b", "day": days, "stars": 2}).head(31 - missing)
    known = pl.DataFrame(
        {"repo": "a/b", "signal": "stars", "day": [days[0], DAY + timedelta(known_on)]}
    ).with_columns(total=pl.Series([7, 500]))
    assert current_totals(counts, known, DAY)["current"].to_list() == expected


def test_a_milestone_is_dated_by_when_each_bound_of_the_totals_reaches_it():
    days = pl.col("days").cast(pl.Float64)
    totals = pl.DataFrame(
        {"repo": "a/b", "signal": "stars", "start": DAY, "days": MILESTONE_DAYS}
    ).with_columns(q10=days / 10, forecast=days, q90=10 * days)
    current = pl.DataFrame({"repo": "a/b", "signal": "stars", "current": 950})
    [row] = find_milestones(totals, current).to_dicts()
    assert (row["milestone"], row["day_q90"]) == (1000, None)
    assert (row["day_q10"], row["day"]) == (DAY + timedelta(4), DAY + timedelta(49))
