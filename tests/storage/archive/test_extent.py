from datetime import UTC, date, datetime, timedelta

import pytest

from storage.archive.periods import hours_of
from tests.storage.archive.samples import NOON, read, record, timeline_record, write

HOUR, SECOND = timedelta(hours=1), timedelta(seconds=1)


def spans(batch):
    return batch.coverage.select("start", "end").rows()


@pytest.mark.parametrize(
    "name", ["2023-03-01-12.json.gz", "2023-03-01-12.json", "2023-03-01-12 (1).json.gz"]
)
@pytest.mark.parametrize("records", [[record(1)], [record(1, at=NOON - 5 * HOUR)]])
def test_an_hourly_file_covers_its_hour(tmp_path, name, records):
    batch = read(write(tmp_path / name, records))
    assert batch.source == "2023-03-01-12"
    assert batch.coverage.rows() == [(None, None, None, None, NOON, NOON + HOUR)]


def test_an_hour_without_events_was_still_observed(tmp_path):
    assert spans(read(write(tmp_path / "2023-03-01-12.json.gz", []))) == [(NOON, NOON + HOUR)]


@pytest.mark.parametrize("name", ["excerpt-2023-03-01-12.json.gz", "2023-04-01-12.json.gz"])
def test_any_other_file_covers_only_its_own_repositories_types_and_span(tmp_path, name):
    batch = read(write(tmp_path / name, [record(5), record(9)]))
    span = (NOON + 5 * SECOND, NOON + 10 * SECOND)
    assert batch.coverage.rows() == [(1, "acme/widget", None, "WatchEvent", *span)]
    assert batch.volume.is_empty()
    assert batch.source.startswith(name)


def test_one_users_feed_covers_nothing(tmp_path):
    ada = {"id": 1, "login": "ada"}
    feed = [record(n, repo=(n, f"acme/r{n}"), actor=ada) for n in (1, 2)]
    batch = read(write(tmp_path / "events.json", feed))
    assert (batch.events.height, spans(batch)) == (2, [])


def test_the_head_of_a_busy_hour_is_not_the_hour(tmp_path):
    batch = read(write(tmp_path / "2023-03-01-12.json.gz", [record(n) for n in range(600)]))
    assert spans(batch) == [(NOON, NOON + 600 * SECOND)]
    assert batch.source != "2023-03-01-12"


@pytest.mark.parametrize(
    ("events_an_hour", "expected"), [(3, [(0, 24)]), (500, [(1, 3), (4, 5)])], ids=["thin", "busy"]
)
def test_empty_hours_of_a_joined_day_are_missing_only_if_it_is_busy(
    tmp_path, events_an_hour, expected
):
    midnight = NOON - 12 * HOUR
    records = [record(n, at=midnight + h * HOUR) for h in (1, 2, 4) for n in range(events_an_hour)]
    batch = read(write(tmp_path / "2023-03-01.json.gz", records))
    assert spans(batch) == [(midnight + a * HOUR, midnight + b * HOUR) for a, b in expected]


@pytest.mark.parametrize(("offset", "utc_hour"), [("-07:00", 8), ("-08:00", 9)])
def test_the_hour_that_repeats_in_autumn_is_the_one_its_events_are_in(tmp_path, offset, utc_hour):
    records = [timeline_record(f"2013-11-03T01:30:00{offset}")]
    start = datetime(2013, 11, 3, utc_hour, tzinfo=UTC)
    assert spans(read(write(tmp_path / "2013-11-03-1.json.gz", records))) == [(start, start + HOUR)]


def test_the_names_of_a_days_files():
    assert list(hours_of(date(2015, 1, 1))) == [f"2015-01-01-{hour}" for hour in range(24)]
    assert list(hours_of(date(2014, 2, 1)))[7:9] == ["2014-01-31-23", "2014-02-01-0"]
    assert "2013-03-10-2" not in hours_of(date(2013, 3, 10))
    assert not hours_of(date(2011, 2, 11))


def test_no_file_belongs_to_two_days():
    days = [date(2012, 3, 1) + timedelta(days=n) for n in range(1100)]
    names = [name for day in days for name in hours_of(day)]
    assert len(names) == len(set(names))
