"""Reads the dump files: no header, backslash escapes, and `\\N` for null."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from storage.errors import InputError
from storage.schema import TIME
from storage.tables.formats.blocks import LONGEST_RECORD, read_line
from storage.tables.formats.pieces import explaining, open_text

ROWS = 200_000

_NAME = re.compile(r"(?<![a-z])(users|projects|followers|watchers)(?![a-z])")
_NUMBERS = ("id", "owner_id", "forked_from", "first", "second", "user_id", "repo_id")
_POSITIONS = {
    "projects": {
        "id": 0,
        "url": 1,
        "owner_id": 2,
        "description": 4,
        "language": 5,
        "created_at": 6,
        "forked_from": 7,
        "deleted": 8,
    },
    "followers": {"first": 0, "second": 1, "created_at": 2},
    "watchers": {"repo_id": 0, "user_id": 1, "created_at": 2},
}


def dump_table(path: Path) -> str | None:
    """Return the table that the file is a dump of, if any. Its name must say which."""
    name = _NAME.search(path.name.lower())
    if not name:
        return None
    with explaining(path), open_text(path, "replace") as stream:
        return name[1] if re.match(r'"?-?\d+"?,', stream.read(32)) else None


class Dump:
    """Iterates over pieces of the columns in use. Names and e-mail addresses are not among them."""

    def __init__(self, path: Path, table: str) -> None:
        self.path, self.table = path, table
        self.skipped = 0

    def __iter__(self) -> Iterator[pl.DataFrame]:
        rows = self._rows()
        width = 0
        positions: dict[str, int] = {}
        while chunk := list(islice(rows, ROWS)):
            if not positions:
                width, positions = len(chunk[0]), self._positions(chunk[0])
            whole = [row for row in chunk if len(row) == width]
            columns = {name: [row[at] or None for row in whole] for name, at in positions.items()}
            piece = pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).with_columns(
                pl.col([name for name in _NUMBERS if name in columns]).cast(pl.Int64, strict=False),
                pl.col("created_at").str.to_datetime("%F %T", strict=False).cast(TIME),
            )
            # The row with id -1 stands for every unknown user or project.
            piece = piece.filter(pl.nth(0) > 0)
            self.skipped += len(chunk) - piece.height
            yield piece

    def _rows(self) -> Iterator[list[str]]:
        csv.field_size_limit(LONGEST_RECORD)
        with explaining(self.path), open_text(self.path, "replace") as stream:
            # The csv module would read \N as N. Inside text, that backslash comes doubled.
            lines = iter(lambda: read_line(self.path, stream).replace(",\\N", ","), "")
            reader = csv.reader(lines, escapechar="\\")
            try:
                yield from filter(None, reader)
            except csv.Error as error:
                raise InputError(
                    f"{self.path}, line {reader.line_num} is damaged ({error}). Get it again."
                ) from error

    def _positions(self, row: list[str]) -> dict[str, int]:
        positions = _user_positions(row) if self.table == "users" else _POSITIONS[self.table]
        if not positions or max(positions.values()) >= len(row):
            raise InputError(
                f"{self.path} has no header, and its {len(row)} columns are not those of "
                f"GHTorrent's {self.table} table. Add a header that names them."
            )
        return positions


def _user_positions(row: list[str]) -> dict[str, int]:
    """Find the users' columns from the type's, since the dumps' layouts agree around it."""
    kind = next((at for at in reversed(range(len(row))) if row[at] in ("USR", "ORG")), None)
    if kind is None:
        return {}
    place = {"country": kind + 5} if len(row) > kind + 5 else {"location": 4}
    return {"id": 0, "login": 1, "created_at": kind - 1, "type": kind, **place}
