from datetime import UTC, date, datetime

import polars as pl
import pytest

from storage.corpus import Dataset, read_dataset
from storage.errors import InputError


def day(number):
    return date(2020, 1, number)


@pytest.fixture
def daily(tmp_path):
    pl.DataFrame(
        {
            "repo": ["A/x"] * 5 + ["b/y"],
            "day": [day(n) for n in (1, 2, 3, 4, 6, 7)],
            "issues_opened": [1, 0, None, 2, 0, 4],
            "issues_closed": [2, 0, 5, 0, 0, 0],
        }
    ).write_parquet(tmp_path / "daily.parquet")
    return read_dataset(tmp_path)


def test_null_and_missing_days_are_unobserved_and_zeros_are_observed(daily):
    assert daily.coverage.drop("type").rows() == [
        ("a/x", day(1), day(2)),
        ("a/x", day(4), day(4)),
        ("a/x", day(6), day(6)),
        ("b/y", day(7), day(7)),
    ]
    assert daily.counts["count"].to_list() == [3, 2, 4]


def test_left_out_repositories_and_later_days_leave_no_trace(daily, tmp_path):
    assert set(daily.without(["A/X"]).coverage["repo"]) == {"b/y"}
    daily.before(day(2)).save(tmp_path)
    early = Dataset.load(tmp_path)
    assert early.coverage.rows() == [("a/x", "IssuesEvent", day(1), day(1))]
    assert early.counts["day"].to_list() == [day(1)]


def test_events_are_counted_by_day(tmp_path):
    times = [datetime(2020, 1, 1, hour, tzinfo=UTC) for hour in (0, 9, 23)]
    push = {"repo": "a/x", "type": "PushEvent"}
    events = pl.DataFrame(push | {"actor": ["ann", "ci[bot]", None], "created_at": times})
    events.write_parquet(tmp_path / "events.parquet")
    with pytest.raises(InputError, match=r"coverage\.parquet"):
        read_dataset(tmp_path)
    coverage = pl.DataFrame(push | {"first_day": day(1), "last_day": day(9)})
    coverage.write_parquet(tmp_path / "coverage.parquet")
    assert read_dataset(tmp_path).counts.rows() == [("a/x", "PushEvent", day(1), 3, 1, 0)]
