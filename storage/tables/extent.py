"""What an event table covers: its own repositories and types, from its first day to its last."""

from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from storage.errors import InputError
from storage.schema import COVERAGE, TIME, VOLUME
from storage.store.gaps.empty_days import empty_days
from storage.store.gaps.gap import holes
from storage.store.gaps.known import EXPORT_GAPS
from storage.store.intervals import DAY_MICROS, micros, moment, subtract
from storage.tables.options import TableOptions

_FROM_ARCHIVE = pl.col("part").str.starts_with("archive")


class Extent:
    """Sums up pieces of events. Each value of their `part` column is a table of its own."""

    def __init__(self) -> None:
        self._repos: list[pl.DataFrame] = []
        self._hours: list[pl.DataFrame] = []

    @property
    def is_empty(self) -> bool:
        """Say whether no event was added."""
        return not self._repos

    @property
    def is_all_archive(self) -> bool:
        """Say whether every row is marked as exported from the archive."""
        return bool(pl.concat(self._hours).select(_FROM_ARCHIVE.all()).item())

    def add(self, events: pl.DataFrame) -> None:
        """Count a piece of events."""
        hour = pl.col("created_at").dt.truncate("1h").alias("hour")
        self._hours.append(events.group_by("part", hour, "type").len("count"))
        self._repos.append(events.select("part", "repo_id", "repo").unique())
        # Merging only when the rest outweighs the first keeps both time and memory linear.
        if _is_due(self._repos):
            self._repos = [pl.concat(self._repos).unique()]
        if _is_due(self._hours):
            self._hours = [pl.concat(self._hours).group_by("part", "hour", "type").sum()]

    def repos(self) -> pl.DataFrame:
        """Return each repo_id and repo that was seen."""
        return pl.concat(self._repos).drop("part").unique()

    def volume(self) -> pl.DataFrame:
        """Return the number of events by hour and type."""
        counts = pl.concat(self._hours).group_by("hour", "type").agg(pl.col("count").sum())
        return counts.cast(VOLUME).sort("hour", "type")

    def coverage(self, path: Path, options: TableOptions) -> pl.DataFrame:
        """Return the coverage of each part: all its repositories and types, over all its days."""
        earliest, latest = pl.col("earliest"), pl.col("latest")
        parts = (
            pl.concat(self._hours)
            .group_by("part")
            .agg(pl.col("type").unique(), earliest=pl.min("hour"), latest=pl.max("hour"))
        )
        first = pl.lit(options.first_day) if options.first_day else earliest.dt.date()
        last = pl.lit(options.last_day) if options.last_day else latest.dt.date()
        start, end = first.cast(TIME), last.cast(TIME).dt.offset_by("1d")
        if not options.last_day:
            # A file written during its last day cannot hold the rest of that day.
            written = pl.lit(datetime.fromtimestamp(path.stat().st_mtime, UTC), TIME)
            end = pl.when(written.is_between(latest, end)).then(written).otherwise(end)
        periods = parts.with_columns(start=start, end=end).filter(start <= latest, end > earliest)
        if periods.is_empty():
            days = parts.select(earliest.min().dt.date(), latest.max().dt.date()).row(0)
            raise InputError(
                f"{path} has events from {days[0]} to {days[1]}, none in the stated period. "
                "Correct --first-day and --last-day."
            )
        by_type = periods.explode("type").select("part", "type", "start", "end")
        if parts.height > 1 and options.from_archive is not False:
            archived = self._without_gaps(periods.filter(_FROM_ARCHIVE), by_type.schema)
            by_type = pl.concat([by_type.filter(~_FROM_ARCHIVE), archived])
        rows = pl.concat(self._repos).unique().join(by_type, on="part")
        return rows.with_columns(owner=pl.lit(None, pl.String)).select(COVERAGE.names())

    def _without_gaps(self, periods: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
        """Take the archive's gaps out of its parts, since other parts would hide them later."""
        rows = []
        for part, types, start, end in periods["part", "type", "start", "end"].iter_rows():
            hours = pl.concat(self._hours).filter(part=part)
            days = hours.group_by(pl.col("hour").to_physical() // DAY_MICROS).agg(pl.sum("count"))
            covered = [(micros(start), micros(end))]
            gaps = EXPORT_GAPS + empty_days(dict(days.iter_rows()), covered)
            rows += [
                (part, name, *map(moment, pair))
                for name in types
                for pair in subtract(covered, holes(gaps, name))
            ]
        return pl.DataFrame(rows, schema, orient="row")


def _is_due(pieces: list[pl.DataFrame]) -> bool:
    return sum(piece.height for piece in pieces[1:]) > pieces[0].height
