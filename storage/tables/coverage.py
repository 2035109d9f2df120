"""Tables in which a user states when each repository and type was observed."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

from storage.days import GITHUB_FOUNDED, midnight
from storage.errors import InputError
from storage.schema import COVERAGE, TIME, Batch
from storage.store.gaps.statements import Statement
from storage.store.identity import NAME, OWN_KEY
from storage.store.intervals import micros
from storage.tables import cells, vocabulary
from storage.tables.columns import COVERAGE_TABLE
from storage.tables.formats.pieces import explaining, read_pieces
from storage.tables.layout import Piece
from storage.tables.options import DateOrder, TableOptions
from storage.tables.times import TimeReader

_EVERY_TYPE = ["all", "any", "*"]


def read_coverage(path: Path, date_order: DateOrder | None = None) -> pl.DataFrame:
    """Return repo, type, first_day and last_day. Both days are included; a null type means all."""
    if not path.is_file():
        raise InputError(f"--coverage {path} is not a file.")
    times = TimeReader(date_order)
    with explaining(path):
        parts = [_convert(piece, times) for piece in read_pieces(path, COVERAGE_TABLE)]
    if not any(part.height for part in parts):
        raise InputError(f"{path} has no rows. Give a row of repo, type, first_day and last_day.")
    return pl.concat(parts)


def _convert(piece: Piece, times: TimeReader) -> pl.DataFrame:
    repos = cells.repos(piece)
    dated = cells.text(piece, "first_day").str.contains(r"\d").fill_null(False)
    piece.refuse(repos.is_null() & dated, "repo", "is not a repository. Write it as owner/name.")
    piece = piece.filter(repos.is_not_null())
    days = {}
    for field in ("first_day", "last_day"):
        days[field] = times.read(piece, field).dt.date()
        piece.refuse(days[field].is_null(), field, "is not a day. Write it as 2024-01-31.")
    first, last = days.values()
    piece.refuse(last < GITHUB_FOUNDED.date(), "last_day", "is before GitHub existed.")
    piece.refuse(first > last, "first_day", "is after the row's last day.")
    piece.refuse(last > datetime.now(UTC).date(), "last_day", "is in the future.")
    given = cells.text(piece, "type")
    given = given.set(given.str.to_lowercase().is_in(_EVERY_TYPE).fill_null(False), None)
    types = cells.map_distinct(given, vocabulary.event_type)
    unread = given.is_not_null() & types.is_null()
    piece.refuse(unread, "type", "is not an event type. Leave it empty for every type.")
    return pl.DataFrame({"repo": repos.drop_nulls(), "type": types, **days})


def apply_statements(batch: Batch, repos: pl.DataFrame, options: TableOptions) -> None:
    """Put what the user stated in place of the coverage that was taken from the table's rows.

    `repos` has the table's repo_id and repo. Those that the user does not name keep theirs.
    """
    edges = [options.first_day, options.last_day and options.last_day + timedelta(days=1)]
    statement = Statement(edges=frozenset(micros(midnight(day)) for day in edges if day))
    if options.coverage:
        types = set(batch.volume["type"].unique())
        stated = _stated(read_coverage(options.coverage, options.date_order), repos, types)
        if unknown := set(stated["type"]) - types - vocabulary.ARCHIVE_TYPES:
            raise InputError(
                f"{options.coverage} names types that neither GitHub nor the table has: "
                f"{', '.join(sorted(unknown))}. Give one type a row, or none for every type."
            )
        keys = stated["key"].unique()
        others = batch.coverage.filter(~OWN_KEY.is_in(keys.implode()))
        batch.coverage = pl.concat([others, stated.select(COVERAGE.names())])
        statement = statement._replace(keys=frozenset(keys))
    batch.notes |= statement.notes()


def _stated(rows: pl.DataFrame, repos: pl.DataFrame, types: set[str]) -> pl.DataFrame:
    """Return the rows as coverage. One name of a repository with an id stands for all its names."""
    repos = repos.with_columns(name=NAME, key=OWN_KEY)
    every = pl.lit(sorted(types), pl.List(pl.String))
    end = pl.col("last_day").cast(TIME).dt.offset_by("1d")
    return (
        rows.select(
            name=NAME,
            type=pl.when(pl.col("type").is_null()).then(every).otherwise(pl.concat_list("type")),
            start=pl.col("first_day").cast(TIME).clip(lower_bound=GITHUB_FOUNDED),
            end=end.clip(upper_bound=datetime.now(UTC)),
        )
        .explode("type")
        .join(repos.select("name", "key"), on="name")
        .join(repos.drop("name"), on="key")
        .with_columns(owner=pl.lit(None, pl.String))
    )
