"""Builds a table from Python values that arrive a block at a time."""

from typing import Any

import polars as pl

# Python objects take several times the memory of columns, so few are held at a time.
ROWS_AT_ONCE = 4096


class Builder:
    """Collects Python values, and turns them into columns a few thousand rows at a time."""

    def __init__(self, schema: pl.Schema) -> None:
        self.height = 0
        self._schema = schema
        self._columns: dict[str, list[Any]] = {name: [] for name in schema}
        self._waiting = 0
        self._tables = [schema.to_frame()]

    def add_columns(self, columns: dict[str, list[Any]]) -> None:
        """Add rows that are given as one list for each column."""
        for name, values in columns.items():
            self._columns[name] += values
        self.height += len(values)
        self._waiting += len(values)
        if self._waiting >= ROWS_AT_ONCE:
            self._convert()

    def add_rows(self, values: list[Any]) -> None:
        """Add rows laid end to end, since a tuple for each would busy the garbage collector."""
        width = len(self._schema)
        self.add_columns({name: values[at::width] for at, name in enumerate(self._schema)})

    def build(self) -> pl.DataFrame:
        """Return all the rows as one table."""
        self._convert()
        return pl.concat(self._tables, rechunk=True)

    def _convert(self) -> None:
        if self._waiting:
            self._tables.append(pl.DataFrame(self._columns, schema=self._schema))
            self._columns, self._waiting = {name: [] for name in self._schema}, 0
