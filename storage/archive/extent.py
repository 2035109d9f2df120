"""What a file can be trusted to have observed, judged by its name and its events."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from statistics import median_low

import polars as pl

from storage.archive.periods import HOUR, TIMELINE_END, TIMELINE_START, Period
from storage.schema import TIME, VOLUME

Interval = tuple[datetime, datetime]

# A stretch without events is missing, not quiet, if this many were due at the file's usual rate.
IMPLAUSIBLE_SILENCE = 500
# A busy hour whose events span less than this was cut, or the crawler was down for the rest.
SHORTEST_WHOLE_HOUR = timedelta(minutes=45)
# A file with this many types was not picked by type.
ALL_TYPES = 8
# Files follow the time of receipt, which has trailed the events by up to eight hours.
LONGEST_DELAY = timedelta(hours=12)


@dataclass
class Extent:
    """Sums up a file's events as they pass, before any filter."""

    first: datetime | None = None
    last: datetime | None = None
    events: int = 0
    timeline_events: int = 0
    _volumes: list[pl.DataFrame] = field(default_factory=lambda: [VOLUME.to_frame()])
    _repos: list[pl.DataFrame] = field(default_factory=list)
    _actors: set[str | None] = field(default_factory=set)

    def add(self, events: pl.DataFrame, dropped: pl.DataFrame) -> None:
        """Take in some events, and the type and time of those that a filter left out."""
        time = pl.col("created_at")
        every = pl.concat([events.select(dropped.columns), dropped])
        if every.is_empty():
            return
        first, last = every.select(first=time.min(), last=time.max()).row(0)
        self.first, self.last = min(first, self.first or first), max(last, self.last or last)
        self.events += every.height
        self.timeline_events += int((events["event_id"] < 0).sum())
        hourly = every.group_by(time.dt.truncate("1h").alias("hour"), "type")
        self._volumes.append(hourly.agg(count=pl.len().cast(pl.Int64)))
        self._repos.append(events.select("repo_id", "repo"))
        if len(self._repos) > 16:
            self._repos = [pl.concat(self._repos).unique()]
        self._actors |= {events["actor"].min(), events["actor"].max()}  # type: ignore[arg-type]

    def volume(self) -> pl.DataFrame:
        """Return the number of events by hour and type."""
        return pl.concat(self._volumes).group_by("hour", "type").sum().sort("hour", "type")

    def whole(self, period: Period) -> list[Interval] | None:
        """Return the intervals observed for all repositories, or None if the name is wrong."""
        hourly = self._hourly()
        if self.events:
            pacific = 2 * self.timeline_events > self.events
        else:
            pacific = TIMELINE_START <= period.first.replace(tzinfo=UTC) < TIMELINE_END

        def count(start: datetime, end: datetime) -> int:
            return sum(events for hour, events in hourly.items() if start <= hour < end)

        start, end = max(period.readings(pacific), key=lambda reading: count(*reading))
        if 2 * count(start - LONGEST_DELAY, end) < self.events:
            return None
        if pacific:
            end = min(end, TIMELINE_END)
        if period.length > HOUR:
            return _without_holes((start, end), hourly)
        if part := self.part_of_an_hour():
            return [part]
        return [(start, end)] if start < end else []

    def part_of_an_hour(self) -> Interval | None:
        """Return the events' span, if they are too many and too close to be a whole hour's."""
        span = self._span()
        is_short = span and span[1] - span[0] < SHORTEST_WHOLE_HOUR
        return span if is_short and self.events >= IMPLAUSIBLE_SILENCE else None

    def excerpt(self) -> pl.DataFrame:
        """Return the coverage of an arbitrary selection: its own repositories, types and span."""
        span = self._span()
        if span is None:
            return intervals([])
        repos = pl.concat(self._repos).unique().sort("repo_id", "repo")
        if len(self._actors) == 1 and repos.height > 1:
            return intervals([])  # one user's feed says nothing of what others did there
        types = self.volume().select("type").unique().sort("type")
        if types.height < ALL_TYPES:
            repos = repos.join(types, how="cross")
        return repos.join(intervals(_without_holes(span, self._hourly())), how="cross")

    def _span(self) -> Interval | None:
        if self.first is None or self.last is None:
            return None
        return self.first, self.last + timedelta(seconds=1)

    def _hourly(self) -> dict[datetime, int]:
        return dict(self.volume().group_by("hour").agg(pl.col("count").sum()).iter_rows())


def intervals(rows: list[Interval]) -> pl.DataFrame:
    """Return the intervals as a table with start and end."""
    return pl.DataFrame(rows, schema={"start": TIME, "end": TIME}, orient="row")


def _without_holes(span: Interval, hourly: dict[datetime, int]) -> list[Interval]:
    """Cut implausible silences out of the span, since a file of joined hours may lack some."""
    start, end = span
    rate = median_low(hourly.values()) if hourly else 0
    busy = sorted(hour for hour in hourly if start - HOUR < hour < end)
    kept = []
    for before, after in pairwise([start - HOUR, *busy, end]):
        if rate * ((after - before) / HOUR - 1) >= IMPLAUSIBLE_SILENCE:
            kept.append((start, before + HOUR))
            start = after
    return [(first, last) for first, last in [*kept, (start, end)] if first < last]
