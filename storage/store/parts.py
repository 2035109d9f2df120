"""The store's Parquet files. Each is written once and counts only when the catalog lists it."""

import os
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from storage.atomic import replacing
from storage.errors import InputError
from storage.schema import DAILY, EVENTS, REPO_FACTS, TIME, USER_FACTS
from storage.store.faults import writing_to
from storage.store.intervals import DAY_MICROS, EARLIEST, LATEST, Intervals, moment

SCHEMAS = {"events": EVENTS, "daily": DAILY, "repo_facts": REPO_FACTS, "user_facts": USER_FACTS}

# Every row says which add brought it, so that a source can be replaced after files are merged.
ORIGIN = pl.Schema({"batch": pl.Int64, "kind": pl.String})

# A row's repository by name, and by id where it has one.
NAME = pl.col("repo").str.to_lowercase()
OWN_KEY = pl.coalesce(pl.col("repo_id").cast(pl.String), NAME)

# The rows worked on at once, which bounds memory whatever the size of the store.
SLICE_ROWS = 2_000_000
_GROUP_ROWS = 65_536

READ_ERRORS = (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException)


class Part(NamedTuple):
    """One Parquet file, as the catalog lists it."""

    table: str
    path: str  # relative to the store
    rows: int
    first: int  # for events, the earliest and latest times
    last: int
    packed: bool  # written by compaction


def write(root: Path, table: str, rows: pl.DataFrame, *, packed: bool = False) -> list[Part]:
    """Write rows to one file, or events to one for each UTC month, and return the files."""
    if rows.is_empty():
        return []
    if table != "events":
        return [_write(root, table, table, rows, EARLIEST, LATEST, packed)]
    first, last = time_range(rows)
    month = f"{moment(first):%Y-%m}"
    if month == f"{moment(last):%Y-%m}":
        return [_write(root, table, f"events/month={month}", rows, first, last, packed)]
    months = rows.with_columns(month=pl.col("created_at").dt.truncate("1mo"))
    return [
        part
        for piece in months.partition_by("month", include_key=False)
        for part in write(root, table, piece, packed=packed)
    ]


def _write(
    root: Path, table: str, folder: str, rows: pl.DataFrame, first: int, last: int, packed: bool
) -> Part:
    path = f"{folder}/{uuid.uuid4().hex}.parquet"
    with writing_to(root), replacing(root / path) as draft:
        rows.write_parquet(
            draft,
            compression="zstd" if packed else "lz4",
            compression_level=1 if packed else None,  # 3% larger than the default, and quicker
            statistics=packed or last - first > DAY_MICROS,  # an hour's file is always read whole
            row_group_size=_GROUP_ROWS,
        )
    return Part(table, path, rows.height, first, last, packed)


def is_whole(path: Path) -> bool:
    """Return whether the file exists and ends as Parquet files do, without reading the rest."""
    try:
        with path.open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - 4))
            return file.read() == b"PAR1"
    except FileNotFoundError:
        return False
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def is_readable(path: Path) -> bool:
    """Return whether every row of the file can be read."""
    try:
        return is_whole(path) and pl.read_parquet(path, glob=False).height > 0
    except READ_ERRORS as error:
        if "(os error" in str(error):  # the system refused, which says nothing of the file
            raise InputError(f"Cannot read {path}: {error}.") from None
        return False


def describe(root: Path, path: Path) -> Part:
    """Return what the catalog would list for a file."""
    relative = path.relative_to(root)
    table, rows = relative.parts[0], pl.read_parquet(path, glob=False)
    first, last = time_range(rows) if table == "events" else (EARLIEST, LATEST)
    return Part(table, relative.as_posix(), rows.height, first, last, packed=False)


def time_range(events: pl.DataFrame) -> tuple[int, int]:
    """Return the times of the first and the last event, in microseconds."""
    times = events["created_at"].to_physical().to_numpy()
    return int(times.min()), int(times.max())


def scan(root: Path, table: str, parts: Iterable[Part]) -> pl.LazyFrame:
    """Return the rows of those of the files that belong to a table."""
    schema = pl.Schema({**SCHEMAS[table], **ORIGIN})
    paths = [root / part.path for part in parts if part.table == table]
    if not paths:
        return schema.to_frame().lazy()
    return pl.scan_parquet(paths, schema=schema, glob=False, hive_partitioning=False)


def scan_between(root: Path, parts: Iterable[Part], start: int, end: int) -> pl.LazyFrame:
    """Return the files' events in a period, opening only the files that reach into it."""
    within = [part for part in parts if part.first < end and part.last >= start]
    time = pl.col("created_at")
    return scan(root, "events", within).filter(time >= at(start), time < at(end))


def at(time: int) -> pl.Expr:
    """Return a time in microseconds as a literal to compare columns with."""
    return pl.lit(moment(time), TIME)


def slices(parts: Sequence[Part]) -> Intervals:
    """Return consecutive stretches of time that each hold about SLICE_ROWS of these events.

    Duplicates share their time, so each stretch can be worked on alone.
    """
    if not parts:
        return []
    pieces = [-(-part.rows * 32 // SLICE_ROWS) for part in parts]
    starts = np.concatenate(
        [
            part.first + np.arange(n) * ((part.last - part.first) // n)
            for part, n in zip(parts, pieces, strict=True)
        ]
    )
    rows = np.repeat([part.rows / n for part, n in zip(parts, pieces, strict=True)], pieces)
    order = np.argsort(starts)
    file_starts = {part.first for part in parts}
    cuts, held = [int(starts.min())], 0.0
    for start, more in zip(starts[order].tolist(), rows[order].tolist(), strict=True):
        # A cut where a file starts saves reading that file twice.
        room = SLICE_ROWS * (0.9 if start in file_starts else 1.2)
        if held >= room and start > cuts[-1]:
            cuts.append(start)
            held = 0.0
        held += more
    return list(zip(cuts, [*cuts[1:], max(part.last for part in parts) + 1], strict=True))
