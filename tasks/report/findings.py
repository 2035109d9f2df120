"""The evidence behind each row of the watchlist, and the rows that a report opens with."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from models.watch.names import TYPE_WORDS
from tasks.report.wording import counted, mean, percent

FIRST_SHOWN = 8


def _sentences(row: dict[str, Any], days: int) -> Iterator[str]:
    if row["alarm"]:
        yield (
            f"{TYPE_WORDS[row['alarm_type']].capitalize()}: {row['alarm_events']:,} in the last "
            f"{counted(days, 'day')}, against {mean(row['alarm_expected'])} expected."
        )
        if row["alarm"] == "surge" and row["first_time_share"] is not None:
            yield f"{percent(row['first_time_share'])} of the accounts were new to it."
    yield row["reason"]
    if row["change"]:
        yield f"{mean(row['mean'])} events expected; before, {mean(row['previous_mean'])}."


def findings(watchlist: pl.DataFrame, days: int) -> pl.Series:
    texts = [" ".join(_sentences(row, days)) for row in watchlist.iter_rows(named=True)]
    return pl.Series("finding", texts, pl.String)


def first_of_each_kind(flagged: pl.DataFrame) -> pl.DataFrame:
    """In the watchlist's order, but so that no one reason to look crowds out the others."""
    kind = pl.coalesce("alarm", pl.when(pl.col("change").is_null()).then("section"))
    turn = pl.int_range(pl.len()).over(kind)
    return flagged.filter(turn.rank("ordinal") <= FIRST_SHOWN)
