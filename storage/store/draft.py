"""The steps by which a batch enters the store: its files, its counts and its commit."""

import json
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from storage.schema import COVERAGE, VOLUME, Batch
from storage.store import catalog, parts, replacing, sources
from storage.store.catalog import Entry
from storage.store.damage import lost_events, uncover
from storage.store.duplicates import count_distinct
from storage.store.intervals import DAY_MICROS, HOUR_MICROS
from storage.store.parts import NAME, SCHEMAS, Part
from storage.store.repeats import count_unrepeated

_CHUNK_ROWS = 1_000_000
_MAX_DESCRIPTION = 1000
_EMAIL = r"[\w.+%-]+@(?:[\w-]+\.)+\p{L}{2,}"


class Draft:
    """A batch on its way into the store: its files, and what the catalog will say of it."""

    def __init__(self, root: Path, batch: Batch, damaged: list[Part]) -> None:
        self.root, self.batch, self.damaged = root, batch, damaged
        self.id = secrets.randbits(62)
        self.parts: list[Part] = []
        self.rows = self.unusable = 0
        self.times: tuple[int, int] | None = None
        self.type_firsts: dict[str, int] = {}
        self.repo_firsts: list[pl.DataFrame] = []
        self.only_chunk: pl.DataFrame | None = None

    def write(self) -> None:
        """Write the batch's files, which do not count until `commit`."""
        for chunk in _chunks(self.batch.events):
            events = self._stamped("events", chunk)
            if any(events[name].has_nulls() for name in ("repo", "type", "created_at")):
                events = events.drop_nulls(["repo", "type", "created_at"])
            self.unusable += chunk.height - events.height
            if events.height:
                self._write_events(events)
        for table in ("daily", "repo_facts", "user_facts"):
            if (rows := getattr(self.batch, table)).height:
                self.parts += parts.write(self.root, table, self._stamped(table, rows))

    def _stamped(self, table: str, rows: pl.DataFrame) -> pl.DataFrame:
        if rows.schema != SCHEMAS[table]:
            rows = rows.select(SCHEMAS[table].names()).cast(SCHEMAS[table])
        if table == "repo_facts":
            text = pl.col("description").str.replace_all(_EMAIL, "").str.head(_MAX_DESCRIPTION)
            rows = rows.with_columns(text.str.strip_chars().replace("", None))
        return rows.with_columns(batch=pl.lit(self.id, pl.Int64), kind=pl.lit(self.batch.kind))

    def _write_events(self, events: pl.DataFrame) -> None:
        first, last = parts.time_range(events)
        if last - first > DAY_MICROS:
            events = events.sort("created_at")  # lets a reader skip most of the file
        self.parts += parts.write(self.root, "events", events)
        self.only_chunk = None if self.rows else events
        self.rows += events.height
        earlier = self.times or (first, last)
        self.times = (min(first, earlier[0]), max(last, earlier[1]))

        since = pl.col("created_at").min().to_physical().alias("since")
        for name, time in events.group_by("type").agg(since).iter_rows():
            self.type_firsts[name] = min(time, self.type_firsts.get(name, time))
        if self.batch.kind == "table":
            self.repo_firsts.append(events.group_by("repo_id", name=NAME).agg(since))

    def _earlier_entries(self) -> list[Entry]:
        with catalog.reading(self.root) as db:
            return catalog.entries(db, "source = ? AND NOT replaced", self.batch.source)

    def check_replacement(self, wary: bool) -> None:
        """Raise an error if the batch is not fit to replace its source."""
        old = self._earlier_entries()
        replacing.refuse_nothing(self.batch, self.parts, old)
        if wary:
            replacing.refuse_poorer(self.root, self.batch, self.parts, old, self.damaged)

    def count_lost(self) -> tuple[int, int]:
        """Return how many of the source's events were in damaged files, and how many were not."""
        old = self._earlier_entries() if self.damaged else []
        if not old:
            return 0, 0
        with catalog.reading(self.root) as db:
            intact = catalog.intact_parts(db, self.damaged)
        lost = lost_events(self.root, old, intact).total()
        return lost, sum(entry.events for entry in old) - lost

    def count_new(self, replace: bool) -> tuple[int, int]:
        """Return how many of the events this source lacked, and how many its whole kind did."""
        if self.times is None:
            return 0, 0
        overlap = ("last >= ? AND first <= ?", *self.times)
        with catalog.reading(self.root) as db:
            rivals = [
                entry
                for entry in catalog.entries(db, *overlap)
                if entry.kind == self.batch.kind
                and not entry.replaced
                and not (replace and entry.source == self.batch.source)
            ]
            stored = catalog.intact_parts(db, self.damaged, *overlap) if rivals else []
        stored = [part for part in stored if part.table == "events"]
        if self.only_chunk is not None and not stored:  # the usual case, which needs no reading
            count = count_distinct(self.only_chunk)
            return count, count
        own = [entry.id for entry in rivals if entry.source == self.batch.source]
        staged = [part for part in self.parts if part.table == "events"]
        every = [entry.id for entry in rivals]
        return count_unrepeated(self.root, staged, stored, own, every, self.batch.notes)

    def discard(self, *tables: str) -> None:
        """Delete the batch's files of these tables."""
        for part in self.parts:
            if part.table in tables:
                (self.root / part.path).unlink(missing_ok=True)
        self.parts = [part for part in self.parts if part.table not in tables]

    def commit(self, replace: bool, events: int, skipped: int, lost: int) -> None:
        """List the batch and its files in the catalog, in one transaction."""
        batch = self.batch
        spans, subjects = sources.pack(self._coverage())
        hours = [
            (hour // HOUR_MICROS, name, count)
            for hour, name, count in batch.volume.select(
                pl.col("hour").cast(VOLUME["hour"]).to_physical(), "type", "count"
            ).iter_rows()
        ]
        entry = (self.id, batch.source, batch.kind, batch.archive_export, batch.shard_of)
        mends = " ".join(part.path for part in self.damaged)
        notes = json.dumps(batch.notes | ({"mends": mends} if mends else {}))
        with catalog.changing(self.root) as db:
            if replace:
                catalog.drop_source(db, batch.source)
            elif lost:
                uncover(db, batch.source, self.damaged, spans)
            number = db.execute(
                "INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
                (*entry, notes, events - lost, skipped, *(self.times or (None, None))),
            ).lastrowid
            catalog.list_parts(db, self.parts)
            db.executemany("INSERT OR IGNORE INTO subjects VALUES (?, ?)", subjects.items())
            db.executemany(f"INSERT INTO spans VALUES ({number}, ?, ?, ?, ?)", spans)
            db.executemany(f"INSERT INTO types VALUES ({number}, ?, ?)", self.type_firsts.items())
            db.executemany(
                f"INSERT INTO volume VALUES ({number}, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET count = count + excluded.count",
                hours,
            )
            db.execute("UPDATE version SET token = ?", (f"{self.id:016x}",))

    def _coverage(self) -> pl.DataFrame:
        coverage = self.batch.coverage
        if coverage.schema != COVERAGE:
            coverage = coverage.select(COVERAGE.names()).cast(COVERAGE)
        if not self.repo_firsts:
            return coverage.with_columns(since=pl.lit(None, pl.Int64))
        firsts, since = pl.concat(self.repo_firsts), pl.col("since").min()
        return (
            coverage.with_columns(name=NAME)
            .join(firsts.group_by("repo_id").agg(by_id=since), on="repo_id", how="left")
            .join(firsts.group_by("name").agg(by_name=since), on="name", how="left")
            .with_columns(
                since=pl.when(pl.col("repo_id").is_null()).then("by_name").otherwise("by_id")
            )
        )


def _chunks(pieces: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    rows = 0
    for piece in pieces:
        for small in piece.iter_slices(_CHUNK_ROWS):
            held.append(small)
            rows += small.height
            if rows >= _CHUNK_ROWS:
                yield pl.concat(held, how="diagonal_relaxed")
                held, rows = [], 0
    if rows:
        yield pl.concat(held, how="diagonal_relaxed")
