"""The store as it was at one instant, which later writes do not disturb."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from storage.errors import InputError
from storage.store import catalog, parts
from storage.store.bots import with_bots_named
from storage.store.catalog import Entry
from storage.store.damage import explaining_damage, refuse_damage
from storage.store.faults import keeping_files
from storage.store.inspection import inspect, own_files, refuse_strays
from storage.store.intervals import DAY_MICROS, EARLIEST
from storage.store.parts import Part
from storage.store.sources import Span, read_spans

_ARCHIVE_VOLUME = """
SELECT hour, type, max(count) FROM volume JOIN batches ON batch = number
WHERE kind = 'archive' GROUP BY hour, type
"""  # max, since the same hour may be stored under two names


@dataclass(frozen=True)
class Snapshot:
    """The catalog's content at one instant, and the rows of the files that it then listed."""

    root: Path
    entries: list[Entry]
    replaced: list[int]  # ids of batches whose rows are still in the files
    parts: list[Part]
    spans: dict[int, list[Span]]  # this and the next by entry number
    type_firsts: dict[int, dict[str, int]]
    counted: set[int]  # numbers of the entries that have hourly counts
    subjects: dict[str, str]
    archive_volume: pl.DataFrame  # hour number, type, count

    def event_parts(self, before: int) -> list[Part]:
        """Return the files that hold events from before a moment."""
        return [part for part in self.parts if part.table == "events" and part.first < before]

    def events(self, before: int, since: int = EARLIEST) -> pl.LazyFrame:
        """Return the stored rows of events in a period, duplicates included."""
        rows = self._live(parts.scan_between(self.root, self.parts, since, before))
        return with_bots_named(rows, (entry.notes for entry in self.entries))

    def event_slices(self, before: int) -> Iterator[pl.LazyFrame]:
        """Yield the same rows in order of time, a bounded number at once, in at least one slice."""
        for start, end in parts.slices(self.event_parts(before)) or [(EARLIEST, before)]:
            yield self.events(min(end, before), start)

    def daily(self, before: int) -> pl.LazyFrame:
        """Return the daily counts of the days that ended before a moment."""
        days = self._live(parts.scan(self.root, "daily", self.parts))
        return days.filter(pl.col("day").to_physical() < before // DAY_MICROS)

    def facts(self, table: str, before: int) -> pl.LazyFrame:
        """Return the facts that hold before a moment. `earlier` marks those observed by then."""
        rows = self._live(parts.scan(self.root, table, self.parts))
        earlier = (pl.col("observed_at") < parts.at(before)).fill_null(False)
        return rows.filter(earlier | pl.col("timeless")).with_columns(earlier=earlier)

    def _live(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.filter(~pl.col("batch").is_in(self.replaced)) if self.replaced else rows


@contextmanager
def opened(root: Path) -> Iterator[Snapshot]:
    """Yield the store as it is now, or raise an error that says what is wrong with it."""
    if not exists(root):
        raise InputError(when_empty(root))
    with keeping_files(root), explaining_damage(root):
        findings = inspect(root)
        refuse_strays(root, findings)
        refuse_damage(root, findings.damaged)
        yield _read(root, findings.damaged)


def exists(root: Path) -> bool:
    """Return whether anything was ever stored in this folder."""
    return (root / catalog.FILE).exists() or bool(own_files(root))


def when_empty(root: Path) -> str:
    """Return the message for a store that holds no events."""
    return (
        f"The store in {root} holds no events. "
        "Add some with `gitevolve ingest`, `gitevolve fetch` or `gitevolve backfill`."
    )


def _read(root: Path, mended: list[Part]) -> Snapshot:
    with catalog.reading(root) as db:
        entries = catalog.entries(db)
        spans, subjects = read_spans(db)
        type_firsts: dict[int, dict[str, int]] = {entry.number: {} for entry in entries}
        for number, name, first in db.execute("SELECT * FROM types"):
            type_firsts[number][name] = first
        archive_volume = pl.DataFrame(
            db.execute(_ARCHIVE_VOLUME).fetchall(),
            {"hour": pl.Int64, "type": pl.String, "count": pl.Int64},
            orient="row",
        )
        return Snapshot(
            root,
            [entry for entry in entries if not entry.replaced],
            [entry.id for entry in entries if entry.replaced],
            catalog.intact_parts(db, mended),
            spans,
            type_firsts,
            {number for (number,) in db.execute("SELECT DISTINCT batch FROM volume")},
            subjects,
            archive_volume,
        )
