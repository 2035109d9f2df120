from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.errors import InputError
from storage.tables.layout import Piece
from storage.tables.times import TimeReader


def read(cells, reader=None):
    rows = pl.DataFrame({"time": cells}).with_row_index("place", offset=2)
    piece = Piece(Path("t.csv"), rows, {"time": "time"}, "line")
    return (reader or TimeReader()).read(piece, "time").to_list()


def at(minutes, moment):
    return moment.astimezone(timezone(timedelta(minutes=minutes)))


WRITERS = [
    lambda t: f"{t:%Y-%m-%dT%H:%M:%SZ}",
    lambda t: f"{t:%Y-%m-%d %H:%M:%S.%f UTC}",
    lambda t: at(330, t).isoformat(),
    lambda t: f"{at(-420, t):%Y/%m/%d %H:%M:%S %z}",
    lambda t: f"{at(120, t):%Y-%m-%d %H:%M:%S}+02",
    lambda t: f"{at(-210, t):%a, %d %b %Y %H:%M:%S %z}",
    lambda t: f"{at(60, t):%a %b %d %Y %H:%M:%S GMT%z} (Central European Time)",
    lambda t: f"{t:%B %d, %Y %I:%M:%S %p}",
    lambda t: f"{t:%d-%b-%y %H:%M:%S}",
    lambda t: f"{t:%d.%m.%Y %H:%M:%S}",
    lambda t: f"{t.timestamp():.0f}",
    lambda t: f"{t.timestamp() * 1000:.0f}",
    lambda t: f"{(t - datetime(1899, 12, 30, tzinfo=UTC)) / timedelta(1):.8f}",
]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(1_200_000_000, 1_900_000_000))
def test_a_moment_survives_every_way_of_writing_it_even_in_one_column(seconds):
    moment = datetime.fromtimestamp(seconds, UTC)
    assert read([write(moment) for write in WRITERS]) == [moment] * len(WRITERS)


@pytest.mark.parametrize(
    ("settling", "month"), [("13/02/2024", 2), ("2/13/24 9:00", 1), ("03.02.2024", 2)]
)
def test_one_date_settles_the_order_for_the_rest_of_the_file(settling, month):
    reader = TimeReader()
    assert read(["01/02/2024", settling], reader)[0].month == month
    assert read(["01/02/2024"], reader)[0].month == month


@pytest.mark.parametrize("cells", [["01/02/2024"], ["01/02/2024", "13/01/2024", "01/13/2024"]])
def test_an_unsettled_order_is_refused_with_the_option(cells):
    with pytest.raises(InputError, match=r"line 2, column time: '01/02/2024'.*--date-order"):
        read(cells)


@pytest.mark.parametrize(
    "cell", ["2024-01-02 25:00", "2024-01-02 10:00 PST", "2024", "inf", "2024-01-02 \u0663:00"]
)
def test_what_is_not_a_time_is_refused(cell):
    with pytest.raises(InputError, match="is not a date"):
        read([cell])


def test_typed_times_keep_their_instant():
    moment = datetime(2024, 7, 1, 12, tzinfo=UTC)
    zoned = pl.Series([moment]).dt.convert_time_zone("Asia/Tokyo").dt.cast_time_unit("ns")
    assert read(zoned) == read([moment.replace(tzinfo=None)]) == [moment]
