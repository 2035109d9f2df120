"""Tables of stars and forks by repository and day."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from storage.days import GITHUB_FOUNDED
from storage.errors import InputError
from storage.tables import cells
from storage.tables.columns import COUNT_TABLE
from storage.tables.formats.pieces import read_pieces
from storage.tables.layout import Piece, column_key
from storage.tables.missing_days import with_zero_days, without_strays
from storage.tables.options import DateOrder
from storage.tables.times import TimeReader

SIGNALS = ("stars", "forks")
_NUMBERS = (*SIGNALS, *(f"total_{signal}" for signal in SIGNALS))


@dataclass(frozen=True)
class CountTable:
    """Daily counts, with notes for the user on the rows that were left out or added.

    `counts` has repo, day, and each day's new `stars` and `forks`, whichever the table has, sorted
    by repository and day. Running totals are kept beside them. Null is a day not observed.
    """

    counts: pl.DataFrame
    notes: list[str]


def read_count_table(path: Path, date_order: DateOrder | None = None) -> CountTable:
    """Read and check a file of counts."""
    return _checked(path, read_pieces(path, COUNT_TABLE), date_order)


def clean_counts(frame: pl.DataFrame, date_order: DateOrder | None = None) -> CountTable:
    """Check a frame of counts as if it were a file."""
    label = Path("The table of counts")
    names = COUNT_TABLE.require(label, frame.columns)
    rows = frame.select(pl.int_range(1, pl.len() + 1).alias("place"), **names)
    return _checked(label, [Piece(label, rows, names, "row")], date_order)


def read_counts(path: Path, date_order: DateOrder | None = None) -> pl.DataFrame:
    """Return the counts of `read_count_table`, for callers that have nobody to tell its notes."""
    return read_count_table(path, date_order).counts


def _checked(path: Path, pieces: Iterable[Piece], date_order: DateOrder | None) -> CountTable:
    times = TimeReader(date_order)
    parts = []
    names: dict[str, str] = {}
    for piece in pieces:
        parts.append(_convert(piece, times))
        names |= piece.names
    if not any(part.height for part in parts):
        raise InputError(f"{path} has no row with a repository and a day. Export it again.")
    counts, notes = without_strays(_one_row_a_day(path, pl.concat(parts, how="diagonal")))
    for signal in SIGNALS:
        if signal in names:
            if column_key(names[signal]).removesuffix(signal) not in ("new", "daily"):
                _refuse_totals(path, counts, signal)
        elif f"total_{signal}" in names:
            next_day = pl.col("day").diff().dt.total_days() == 1
            change = pl.when(next_day).then(pl.col(f"total_{signal}").diff())
            counts = counts.with_columns(change.over("repo").alias(signal))
    if given := [signal for signal in SIGNALS if signal in names]:
        counts, more = with_zero_days(counts, given)
        notes += more
    numbers = [name for name in _NUMBERS if name in counts]
    return CountTable(counts.select("repo", "day", *numbers), notes)


def _convert(piece: Piece, times: TimeReader) -> pl.DataFrame:
    repos = cells.repos(piece)
    dated = cells.text(piece, "day").str.contains(r"\d").fill_null(False)
    piece.refuse(repos.is_null() & dated, "repo", "is not a repository. Write it as owner/name.")
    # What has neither is a blank row, or one of totals or units.
    piece = piece.filter(repos.is_not_null())
    moments = times.read(piece, "day")
    early = (moments < GITHUB_FOUNDED).fill_null(True)
    piece.refuse(early, "day", "is not a day in GitHub's history. Correct it or remove the row.")
    numbers = {field: cells.whole_numbers(piece, field) for field in _NUMBERS if piece.has(field)}
    return pl.DataFrame({"repo": repos.drop_nulls(), "day": moments.dt.date(), **numbers})


def _one_row_a_day(path: Path, counts: pl.DataFrame) -> pl.DataFrame:
    spelling = pl.col("repo").first().over(pl.col("repo").str.to_lowercase())
    counts = counts.with_columns(spelling).unique().sort("repo", "day")
    clashes = counts.filter(pl.len().over("repo", "day") > 1)
    if clashes.height:
        repo, day = clashes.row(0)[:2]
        raise InputError(
            f"{path} has different counts for {repo} on {day}. Keep one row a repository and day."
        )
    return counts


def _refuse_totals(path: Path, counts: pl.DataFrame, signal: str) -> None:
    """Refuse counts that hardly ever fall, as daily ones do about as often as they rise."""
    changes = counts.select(pl.col(signal).diff().over("repo")).to_series()
    rises, falls = (changes > 0).sum(), (changes < 0).sum()
    if rises >= 30 and falls <= rises / 10:
        raise InputError(
            f"The {signal} in {path} hardly ever fall, so they look like running totals. Name the "
            f"column total_{signal} if they are, or new_{signal} if they are each day's own."
        )
