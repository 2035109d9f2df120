"""Formats whose cells have types: Parquet and spreadsheet workbooks."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

import polars as pl

from storage.errors import InputError
from storage.tables.formats.delimited import HEADER_DEPTH, find_header
from storage.tables.layout import Layout, Piece

ROWS = 200_000


def read_parquet(path: Path, file: IO[bytes], layout: Layout) -> Iterator[Piece]:
    """Yield the pieces of a Parquet file. Nested columns go by their dotted names."""
    # Imported here, since workers that read only archive files or text should not wait for it.
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
        leaves = [leaf.path for leaf in parquet.schema if not leaf.max_repetition_level]
        names = layout.require(path, leaves)
        done = 0
        for batch in parquet.iter_batches(ROWS, columns=list(names.values()), use_threads=False):
            batch.validate(full=True)  # polars trusts that the text is UTF-8
            table = pa.Table.from_batches([batch])
            while any(pa.types.is_struct(kind) for kind in table.schema.types):
                table = table.flatten()
            place = pl.int_range(done + 1, done + table.num_rows + 1).alias("place")
            rows = pl.DataFrame(table).select(place, **{f: pl.col(n) for f, n in names.items()})
            yield Piece(path, rows, names, "row")
            done += table.num_rows
    except pa.ArrowException as error:
        raise InputError(f"{path} is cut short or damaged ({error}). Get it again.") from error


def read_workbook(path: Path, layout: Layout) -> Iterator[Piece]:
    """Yield a piece for every sheet that has the wanted columns."""
    import fastexcel

    try:
        book = fastexcel.read_excel(path)
        sheets = {
            name: book.load_sheet(name, header_row=None, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise InputError(f"{path} is not a readable workbook. Save it as CSV UTF-8.") from error
    pieces, problems = [], []
    for name, sheet in sheets.items():
        if sheet.is_empty():
            continue
        head = [list(row) for row in sheet.head(HEADER_DEPTH).fill_null("").rows()]
        above = find_header(head, layout)
        try:
            names = layout.require(path, head[above])
        except InputError as problem:
            problems.append(problem)
            continue
        cells = {field: pl.nth(head[above].index(column)) for field, column in names.items()}
        rows = sheet.select(pl.int_range(1, pl.len() + 1).alias("place"), **cells)
        pieces.append(Piece(path, rows.slice(above + 1), names, f"sheet {name}, row"))
    if not pieces:
        raise problems[0] if problems else InputError(f"{path} is empty. Export it again.")
    yield from pieces
