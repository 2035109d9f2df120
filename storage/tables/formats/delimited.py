"""CSV and TSV, with the header wherever a spreadsheet put it."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

import polars as pl

from storage.errors import InputError
from storage.spreadsheet import unguard
from storage.tables.formats.blocks import LONGEST_RECORD, read_blocks, read_line
from storage.tables.layout import Layout, Piece

HEADER_DEPTH = 50  # titles and export details above the header


@dataclass(frozen=True)
class _Dialect:
    header: list[str]
    separator: str
    quoted: bool
    lines_above: int  # before the first row


def find_header(rows: list[list[str]], layout: Layout) -> int:
    """Return the first row that names the most wanted columns, or else the first of the widest."""
    fits = [len(layout.find(row)) for row in rows]
    sizes = fits if any(fits) else [len(row) for row in rows]
    return sizes.index(max(sizes))


def read_delimited(path: Path, stream: IO[str], layout: Layout) -> Iterator[Piece]:
    """Yield the pieces of a CSV or TSV file, whose separator and header are found first."""
    csv.field_size_limit(LONGEST_RECORD)
    lines = iter(lambda: read_line(path, stream), "")
    head = list(islice(lines, HEADER_DEPTH))
    dialect = _sniff(head, layout)
    names = layout.require(path, dialect.header)
    wanted = {field: dialect.header.index(name) for field, name in names.items()}
    blocks = read_blocks(path, stream)
    first = "".join(head[dialect.lines_above :]) + next(blocks, "")
    done = dialect.lines_above
    for block in chain([first], blocks):
        count = block.count("\n") + (not block.endswith("\n")) if block else 0
        rows = _parse_regular(block, count, dialect, wanted)
        if rows is None:
            rows, count = _parse_any(path, block, count, lines, done, dialect, wanted)
        # Shards joined with `cat` repeat their header.
        header = pl.all_horizontal(pl.col(field).eq_missing(name) for field, name in names.items())
        rows = rows.remove(header).with_columns(pl.col("place") + done)
        if "'" in block:
            rows = rows.with_columns(unguard(pl.col(pl.String)))
        yield Piece(path, rows, names, "line", decimal_comma=dialect.separator == ";")
        done += count


def _sniff(head: list[str], layout: Layout) -> _Dialect:
    candidates = [
        _Dialect(next(csv.reader([line], delimiter=mark, skipinitialspace=True)), mark, True, above)
        for above, line in enumerate(head, start=1)
        for mark in ",;\t|"
    ]
    best = candidates[find_header([each.header for each in candidates], layout)]
    header, separator, above = best.header, best.separator, best.lines_above
    if len(layout.find(header)) < len(layout.needs):
        for mark in "\t,":
            row = head[0].split("\t") if mark == "\t" else candidates[0].header
            if len(row) == len(layout.positions):
                header, separator, above = list(layout.positions), mark, 0
    # ClickHouse's TSV escapes tabs and line ends and quotes nothing, so a title may open with ".
    clickhouse = (
        separator == "\t"
        and "event_type" in header
        and not any(line.startswith('"') for line in head)
        and len({line.count("\t") for line in head[above:] if line.strip()}) == 1
    )
    return _Dialect(header, separator, not clickhouse, above)


def _parse_regular(
    block: str, count: int, dialect: _Dialect, wanted: dict[str, int]
) -> pl.DataFrame | None:
    """Parse quickly a block that is plainly one row a line, or return None for any other."""
    if (
        dialect.quoted
        and '"' in block
        and (block.count('"') % 2 or f'{dialect.separator} "' in block)
    ):
        return None
    try:
        rows = pl.read_csv(
            block.encode(),
            has_header=False,
            separator=dialect.separator,
            quote_char='"' if dialect.quoted else None,
            infer_schema=False,
        )
    except pl.exceptions.PolarsError:
        return None
    if rows.shape != (count, len(dialect.header)):
        return None
    place = pl.int_range(1, count + 1).alias("place")
    return rows.select(place, **{field: pl.nth(index) for field, index in wanted.items()})


def _parse_any(
    path: Path,
    block: str,
    count: int,
    following: Iterator[str],
    done: int,
    dialect: _Dialect,
    wanted: dict[str, int],
) -> tuple[pl.DataFrame, int]:
    """Return a block's rows and the lines they took. The last may run on into `following`."""
    reader = csv.reader(
        chain(io.StringIO(block), following),
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    width = len(dialect.header)
    rows, places = [], []
    while (place := reader.line_num + 1) <= count:
        try:
            row = next(reader)
        except csv.Error as error:
            raise InputError(
                f"{path}, line {done + place} has a stray or unclosed quote ({error}). "
                "Quote the whole cell, and double the quotes inside it."
            ) from error
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"{path}, line {done + place} has {len(row)} cells, but the header has {width}. "
                f"Put quotes around a cell that holds {dialect.separator!r}."
            )
        rows.append(row + [""] * (width - len(row)))
        places.append(place)
    columns = [
        pl.Series(field, [row[index] for row in rows], pl.String) for field, index in wanted.items()
    ]
    return pl.DataFrame([pl.Series("place", places, pl.Int64), *columns]), reader.line_num
