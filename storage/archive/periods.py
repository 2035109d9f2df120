"""The archive's file names, and the stretch of time that a name stands for."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

HOUR = timedelta(hours=1)
ARCHIVE_START = datetime(2011, 2, 12, tzinfo=UTC)

# Timeline files are named by the clock in California.
PACIFIC = ZoneInfo("America/Los_Angeles")
TIMELINE_START = datetime(2012, 3, 11, tzinfo=UTC)
TIMELINE_END = datetime(2015, 1, 1, tzinfo=UTC)

# Browsers add " (1)" to a second download, before either extension.
_NAME = re.compile(
    r"(\d{4})-(\d\d)(?:-(\d\d)(?:-(\d\d?))?)?( ?\(\d+\))?\.json( ?\(\d+\))?(\.gz)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Period:
    """An hour, or a day or month of hours joined into one file, on a clock without a zone."""

    name: str
    first: datetime
    length: timedelta

    def readings(self, pacific: bool) -> list[tuple[datetime, datetime]]:
        """Return the UTC intervals it may mean: two for the hour that repeats each autumn."""
        if not pacific:
            start = self.first.replace(tzinfo=UTC)
            return [(start, start + self.length)]
        last = self.first + self.length - HOUR
        return [
            (
                self.first.replace(tzinfo=PACIFIC, fold=fold).astimezone(UTC),
                last.replace(tzinfo=PACIFIC, fold=fold).astimezone(UTC) + HOUR,
            )
            for fold in (0, 1)
        ]


def named_period(file_name: str) -> Period | None:
    """Return the hour, day or month that a file's name stands for, if any."""
    if not (found := _NAME.fullmatch(file_name)):
        return None
    year, month, day, hour = found.groups()[:4]
    try:
        first = datetime.combine(date(int(year), int(month), int(day or 1)), time(int(hour or 0)))
    except ValueError:
        return None
    if hour:
        return Period(hour_name(first), first, HOUR)
    if day:
        return Period(f"{first:%Y-%m-%d}", first, timedelta(days=1))
    return Period(f"{first:%Y-%m}", first, (first + timedelta(days=31)).replace(day=1) - first)


def hour_name(clock: datetime) -> str:
    """Return the archive's name for an hour, such as 2024-01-15-7."""
    return f"{clock:%Y-%m-%d}-{clock.hour}"


def hours_of(day: date) -> dict[str, datetime]:
    """Map the names of the files that hold a UTC day to the UTC hour at which each begins."""
    hours: dict[str, datetime] = {}
    for number in range(24):
        hour = datetime.combine(day, time(number), UTC)
        clock = hour.astimezone(PACIFIC) if TIMELINE_START <= hour < TIMELINE_END else hour
        # The change to Pacific names would repeat the last eight UTC ones.
        name_is_taken = clock.date() < TIMELINE_START.date() <= day
        if hour >= ARCHIVE_START and not name_is_taken:
            hours.setdefault(hour_name(clock), hour)
    return hours
