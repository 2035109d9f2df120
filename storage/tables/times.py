"""Dates and times as databases and spreadsheets write them. A time with no zone is UTC."""

import polars as pl

from storage.schema import TIME
from storage.tables.cells import text
from storage.tables.layout import Piece
from storage.tables.options import DateOrder

_COMMON = ("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S UTC", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_CLOCK = (
    r"(?:(?:t|,? +|, at )(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?<part>[.,]\d+)?)?"
    r" ?(?<half>[ap]m)?)? ?(?:z|utc|gmt)?"
    r"(?:(?<sign>[-+])(?<hours>\d\d?):?(?<minutes>\d\d)?)?(?: \(.*\)| utc)?$"
)
_YEAR_FIRST = r"^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)"
_YEAR_LAST = r"^(?<first>\d\d?)(?<mark>[-/.])(?<next>\d\d?)[-/.](?<year>\d{4}|\d\d)"
_DAY_NAME = r"^(?<day>\d\d?)[- .]+(?<name>[a-z]{3})[a-z]*[- .,]+(?<year>\d{4}|\d\d)"
_NAME_DAY = r"^(?<name>[a-z]{3})[a-z]*\.? (?<day>\d\d?),? (?<year>\d{4})"
_SPREADSHEET_EPOCH = 25569  # the serial number of 1970-01-01


class TimeReader:
    """Reads one file's times, and keeps the order of day and month from piece to piece."""

    def __init__(self, order: DateOrder | None = None) -> None:
        self.order = order

    def read(self, piece: Piece, field: str) -> pl.Series:
        """Return a field's times in UTC, and refuse a cell that is no time or is ambiguous."""
        if piece.has(field) and (column := piece.rows[field]).dtype in (pl.Date, pl.Datetime):
            return column.cast(TIME)
        cells = text(piece, field)
        times = _read_common(cells)
        if times is None:
            distinct = cells.drop_nulls().unique()
            parsed = self._read_any(piece, field, distinct)
            times = cells.replace_strict(distinct, parsed, return_dtype=TIME)
        piece.refuse(
            cells.is_not_null() & times.is_null(),
            field,
            "is not a date. Write it as 2024-01-31 or 2024-01-31T14:05:00Z.",
        )
        return times

    def _read_any(self, piece: Piece, field: str, cells: pl.Series) -> pl.Series:
        cells = cells.str.normalize("NFKC").str.to_lowercase().str.replace(_WEEKDAY, "")
        cells = cells.set(cells.str.contains("[^ -~]"), None)  # \d matches other scripts' digits
        times = _from_numbers(cells)
        for shape in (_YEAR_FIRST, _YEAR_LAST, _DAY_NAME, _NAME_DAY):
            if not times.has_nulls():
                break
            parts = cells.str.extract_groups(shape + _CLOCK).struct.unnest()
            if shape == _YEAR_LAST:
                parts = self._order_parts(piece, field, parts)
            elif "name" in parts:
                numbers = [str(month) for month in range(1, 13)]
                parts = parts.with_columns(month=pl.col("name").replace(_MONTHS, numbers))
            times = times.zip_with(times.is_not_null(), _from_parts(parts))
        return times

    def _order_parts(self, piece: Piece, field: str, parts: pl.DataFrame) -> pl.DataFrame:
        first, second = parts["first"].cast(pl.Int8), parts["next"].cast(pl.Int8)
        if self.order is None:
            day_first = (first > 12).any() or (parts["mark"] == ".").any()
            month_first = (second > 12).any()
            if day_first != month_first:
                self.order = "dmy" if day_first else "mdy"
            elif (first != second).any():
                piece.refuse(
                    text(piece, field).str.contains(_YEAR_LAST),
                    field,
                    "could have the day or the month first, and the other dates do not settle "
                    "it. Pass --date-order dmy or --date-order mdy, or write dates as 2024-01-31.",
                )
        day, month = ("next", "first") if self.order == "mdy" else ("first", "next")
        return parts.rename({day: "day", month: "month"})


def _read_common(cells: pl.Series) -> pl.Series | None:
    """Read quickly a column in one format that programs write, or return None for any other."""
    if not cells.str.contains(r"^\d{4}-").all():
        return None
    for form in _COMMON:
        for part in (cells.drop_nulls().head(1), cells):
            times = part.str.to_datetime(form, time_unit="us", strict=False, cache=False)
            if times.null_count() > part.null_count():
                break
        else:
            return times.cast(TIME)
    return None


def _from_numbers(cells: pl.Series) -> pl.Series:
    """Read spreadsheet serial numbers, 20240131 and Unix times, whose ranges lie far apart."""
    cell = pl.col("cell")
    number = cell.str.replace(",", ".").cast(pl.Float64, strict=False)
    serial = ((number - _SPREADSHEET_EPOCH) * 86_400).round() * 1e6
    micros = pl.coalesce(
        pl.when(number.is_between(39_000, 80_000)).then(serial),
        pl.when(number == 0).then(number),
        *(
            pl.when((number / unit).is_between(1e9, 5e9)).then((number * (1e6 / unit)).round())
            for unit in (1, 1e3, 1e6, 1e9)
        ),
    )
    compact = cell.str.extract(r"^(20\d{6})$").str.to_date("%Y%m%d", strict=False)
    time = pl.coalesce(compact.cast(TIME), micros.cast(pl.Int64).cast(TIME))
    return cells.to_frame("cell").select(time).to_series()


def _from_parts(parts: pl.DataFrame) -> pl.Series:
    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    hour = (
        pl.when(pl.col("half").is_null() | (number("hour") > 12))
        .then(number("hour"))
        .otherwise(number("hour") % 12 + (pl.col("half") == "pm") * 12)
    )
    year = pl.col("year").str.replace(r"^(\d\d)$", "20${1}")
    written = pl.format(
        "{}-{}-{} {}:{}:{}", year, "month", "day", hour, number("minute"), number("second")
    )
    local = written.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False)
    micros = pl.col("part").str.slice(1, 6).str.pad_end(6, "0").cast(pl.Int64).fill_null(0)
    sign = pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    offset = sign * (number("hours") * 60 + number("minutes"))
    time = local + pl.duration(minutes=-offset, microseconds=micros)
    return parts.select(time.cast(TIME)).to_series()
