"""Every stored event once, as Parquet or CSV."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

import polars as pl
import pyarrow.parquet as pq

from storage.atomic import replacing
from storage.schema import EVENTS
from storage.spreadsheet import guard
from storage.store.coverage import cover
from storage.store.damage import explaining_damage
from storage.store.duplicates import distinct
from storage.store.faults import writing_to
from storage.store.identity import NAME, Directory, Wanted, find
from storage.store.intervals import LATEST
from storage.store.snapshot import Snapshot

_FIRST = ["repo", "type", "action", "actor", "created_at"]
EXPORT = pl.Schema(
    {name: EVENTS[name] for name in (*_FIRST, *EVENTS)}
    | {"source": pl.String, "source_kind": pl.String}
)


def every_event(snapshot: Snapshot, cohort: Directory | None) -> Iterator[pl.DataFrame]:
    """Yield each event once, in slices of time. Those in gaps are real, so they are included."""
    directory = cohort or _beyond_archive(snapshot)
    coverage = cover(snapshot, directory, LATEST)
    is_mixed = len({entry.kind for entry in snapshot.entries if entry.events}) > 1
    time = pl.col("created_at")
    for rows in snapshot.event_slices(LATEST):
        keyed = cohort.rows_of(rows, time) if cohort else directory.with_keys(rows.collect(), time)
        yield distinct(coverage.unshadowed(keyed) if is_mixed else keyed)


def _beyond_archive(snapshot: Snapshot) -> Directory:
    """Find the repositories that can be in two kinds of source. The rest may be millions."""
    rows = snapshot.events(LATEST).filter(pl.col("kind") != "archive")
    name = pl.when(pl.col("repo_id").is_null()).then(NAME)
    found = rows.select("repo_id", name=name).unique().collect()
    ids, names = (frozenset(column.drop_nulls()) for column in found)
    return find(snapshot, Wanted(ids, names), LATEST)


def export(snapshot: Snapshot, cohort: Directory | None, path: Path) -> int:
    """Write the cohort's events, or all, to a Parquet or CSV file, and return their number."""
    # A table's source is its whole path, which is nothing to pass on with the data.
    sources = {
        entry.id: PurePath(entry.source).name if entry.kind == "table" else entry.source
        for entry in snapshot.entries
    }
    kinds = {
        entry.id: "archive export" if entry.archive_export else entry.kind
        for entry in snapshot.entries
    }
    source, kind = (
        pl.col("batch").replace_strict(names, return_dtype=pl.String) for names in (sources, kinds)
    )
    pieces = (
        events.with_columns(source=source, source_kind=kind)
        .select(EXPORT.names())
        .sort("created_at", *(name for name in EXPORT if name != "created_at"))
        for events in every_event(snapshot, cohort)
    )
    write = _write_csv if path.suffix.lower() == ".csv" else write_parquet
    # The inner guard comes first, or a file that cannot be read would be blamed on the output.
    with writing_to(path), replacing(path) as draft, explaining_damage(snapshot.root):
        return write(pieces, draft)


def write_parquet(pieces: Iterable[pl.DataFrame], path: Path) -> int:
    """Write pieces with the columns of an export to one file, and return the number of rows."""
    rows = 0
    with pq.ParquetWriter(path, EXPORT.to_frame().to_arrow().schema, compression="zstd") as file:
        for piece in pieces:
            file.write_table(piece.to_arrow())
            rows += piece.height
    return rows


def _write_csv(pieces: Iterable[pl.DataFrame], path: Path) -> int:
    rows = 0
    with path.open("wb") as file:
        EXPORT.to_frame().write_csv(file)
        for piece in pieces:
            # Quoted, so that a spreadsheet that splits on semicolons finds no cell inside a value.
            piece.with_columns(guard(pl.col(pl.String))).write_csv(
                file,
                include_header=False,
                quote_style="non_numeric",
                datetime_format="%Y-%m-%dT%H:%M:%S%.fZ",
            )
            rows += piece.height
    return rows
