"""Which hours a backfill has to fetch, given what the store holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np

from storage.archive.filter import Filter
from storage.archive.periods import HOUR, hours_of
from storage.store.intervals import micros
from storage.store.sources import Source

# The archive begins to upload an hour five minutes after its end.
PUBLISHED_AFTER = HOUR + timedelta(minutes=15)

# Megabytes of gzip in an hour, from published measurements of single hours and days.
_HOUR_SIZES = {
    2011.1: 0.3,
    2012.5: 1.5,
    2014.1: 2,
    2015.0: 4,
    2016.6: 22,
    2018.6: 31,
    2020.6: 71,
    2021.2: 105,
    2023.6: 99,
    2024.6: 123,
    2025.75: 85,
    2025.78: 21,
}


@dataclass(frozen=True)
class Hour:
    """An hour to fetch, and what the store already knows of it."""

    name: str
    start: datetime
    only: Filter  # what is asked for now, and whatever was kept of this hour before
    state: str  # new, missing (when last tried) or stored
    version: str | None = None  # set where an unchanged file need not be read again

    @property
    def usual_megabytes(self) -> float:
        """The size that a download of that time usually has."""
        year = self.start.year + self.start.timetuple().tm_yday / 366
        return float(np.interp(year, list(_HOUR_SIZES), list(_HOUR_SIZES.values())))


@dataclass(frozen=True)
class Day:
    """A UTC day's hours that are still to be fetched, and the number that are not."""

    day: date
    hours: list[Hour]
    already_stored: int


def plan(
    first: date,
    last: date,
    only: Filter,
    refresh: bool,
    sources: Mapping[str, Source],
    now: datetime,
) -> list[Day]:
    """Return every day that has a published hour, even one with nothing left to fetch."""
    days = []
    for offset in range((min(last, now.date()) - first).days + 1):
        day = first + timedelta(days=offset)
        published = {
            n: start for n, start in hours_of(day).items() if start + PUBLISHED_AFTER <= now
        }
        hours = [
            hour
            for name, start in published.items()
            if (hour := _needed(name, start, only, refresh, sources))
        ]
        if published:
            days.append(Day(day, hours, len(published) - len(hours)))
    return days


def _needed(
    name: str, start: datetime, only: Filter, refresh: bool, sources: Mapping[str, Source]
) -> Hour | None:
    stored = sources.get(name)
    if stored is None or not (stored.spans or stored.lost):
        if not refresh and _is_in_joined_file(name, start, sources):
            return None
        return Hour(name, start, only, "new" if stored is None else "missing")
    kept = Filter.from_note(stored.notes.get("filter"))
    if stored.lost or not kept.includes(only):
        return Hour(name, start, kept | only, "stored")
    return Hour(name, start, kept, "stored", stored.notes.get("version")) if refresh else None


def _is_in_joined_file(name: str, start: datetime, sources: Mapping[str, Source]) -> bool:
    day, month = name[:10], name[:7]
    joined = (sources[each] for each in (day, month) if each in sources)
    spans = (span for source in joined if not source.lost for span in source.spans)
    return any(span.start <= micros(start) < span.end for span in spans)
