"""Which columns a reader wants, and the pieces in which it gets them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import polars as pl

from storage.errors import InputError


class MissingColumn(InputError):
    """The file may be a sound table of another kind."""


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Reduce a column's name so that `Created At`, `created_at (UTC)` and `createdAt` are one."""
    return re.sub(r"\(.*\)|[\W_]", "", name).casefold()


@dataclass(frozen=True)
class Layout:
    """`fields` gives the column names that each field goes by, best first, as one string.

    A table needs one field from each group in `needs`. `positions` names the columns of the
    headerless text dump of that width, if there is one.
    """

    fields: Mapping[str, str]
    needs: tuple[tuple[str, ...], ...]
    positions: tuple[str, ...] = ()

    def keys(self, field: str) -> list[str]:
        """Return the reduced names that a field goes by, best first."""
        return [column_key(name) for name in self.fields[field].split()]

    def find(self, header: Iterable[str]) -> dict[str, str]:
        """Return the header's name for each field that it has."""
        names = {column_key(name): name for name in reversed(list(header))}
        return {
            field: names[found[0]]
            for field in self.fields
            if (found := [key for key in self.keys(field) if key in names])
        }

    def require(self, path: Path, header: list[str]) -> dict[str, str]:
        """Return what `find` does, or refuse a header that lacks a needed field."""
        found = self.find(header)
        for group in self.needs:
            if found.keys().isdisjoint(group):
                shown = ", ".join(name.strip()[:30] for name in header[:12]) or "none"
                names = " or ".join(self.fields[field].split()[0] for field in group)
                raise MissingColumn(
                    f"{path} has no {names} column (found: {shown}). Name its columns in a header."
                )
        return found


@dataclass(frozen=True)
class Piece:
    """Consecutive rows: a column for each field found, and their `place` in the file."""

    path: Path
    rows: pl.DataFrame
    names: Mapping[str, str]  # the file's name for each field
    unit: str  # what `place` counts: line, row or record
    decimal_comma: bool = False  # as in the locales whose spreadsheets save with semicolons

    def has(self, field: str) -> bool:
        """Say whether the table has a column for the field."""
        return field in self.names

    def key(self, field: str) -> str:
        """Return the reduced name of the field's column, which is empty if it has none."""
        return column_key(self.names.get(field, ""))

    def filter(self, keep: pl.Series) -> "Piece":
        """Return the piece with only the marked rows."""
        return replace(self, rows=self.rows.filter(keep))

    def describe(self, bad: pl.Series, field: str) -> str:
        """Say where the first bad cell is, and what it holds."""
        row = self.rows.filter(bad).row(0, named=True)
        cell = "" if row.get(field) is None else str(row[field])
        column = self.names.get(field, field).strip()
        return f"{self.unit} {row['place']}, column {column}: {cell[:60]!r}"

    def refuse(self, bad: pl.Series, field: str, why: str) -> None:
        """Raise an error that names the first bad cell, if there is one."""
        if bad.any():
            raise InputError(f"{self.path}, {self.describe(bad, field)} {why}")
