"""Tables of stars and forks by repository and day."""

from pathlib import Path

import polars as pl

from storage.days import GITHUB_FOUNDED
from storage.errors import InputError
from storage.tables import cells
from storage.tables.columns import COUNT_TABLE
from storage.tables.formats.pieces import read_pieces
from storage.tables.layout import Piece, column_key
from storage.tables.options import DateOrder
from storage.tables.times import TimeReader

SIGNALS = ("stars", "forks")
_NUMBERS = (*SIGNALS, *(f"total_{signal}" for signal in SIGNALS))


def read_counts(path: Path, date_order: DateOrder | None = None) -> pl.DataFrame:
    """`repo, day`, and each day's new `stars` and `forks`, whichever the table has.

    Negative counts are kept, and an empty cell is null. Rows are sorted by repository and day.
    """
    times = TimeReader(date_order)
    parts = []
    names: dict[str, str] = {}
    for piece in read_pieces(path, COUNT_TABLE):
        parts.append(_convert(piece, times))
        names |= piece.names
    if not any(part.height for part in parts):
        raise InputError(f"{path} has no row with a repository and a day. Export it again.")
    counts = _one_row_a_day(path, pl.concat(parts, how="diagonal"))
    for signal in SIGNALS:
        if signal in names:
            if column_key(names[signal]).removesuffix(signal) not in ("new", "daily"):
                _refuse_totals(path, counts, signal)
        elif f"total_{signal}" in names:
            next_day = pl.col("day").diff().dt.total_days() == 1
            change = pl.when(next_day).then(pl.col(f"total_{signal}").diff())
            counts = counts.with_columns(change.over("repo").alias(signal))
    return counts.select("repo", "day", *(signal for signal in SIGNALS if signal in counts))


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
    """Daily counts fall about as often as they rise. Running totals hardly ever do."""
    changes = counts.select(pl.col(signal).diff().over("repo")).to_series()
    rises, falls = (changes > 0).sum(), (changes < 0).sum()
    if rises >= 30 and falls <= rises / 10:
        raise InputError(
            f"The {signal} in {path} hardly ever fall, so they look like running totals. Name the "
            f"column total_{signal} if they are, or new_{signal} if they are each day's own."
        )
