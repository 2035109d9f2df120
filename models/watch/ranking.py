"""Puts the watchlist in the order in which to read it, and says why a row is on top."""

import polars as pl

from models.watch.names import CONCERNS, STATES, STOPPED, TYPE_WORDS

_STATE = pl.col("state")


def _attention() -> pl.Expr:
    what = pl.col("alarm_type").replace(TYPE_WORDS)
    return pl.concat_str(
        pl.format("{} in {}", "alarm", what),
        pl.when(_STATE.is_in(CONCERNS)).then(_STATE),
        pl.format("forecast {}", "change"),
        separator="; ",
        ignore_nulls=True,
    ).replace("", None)


def ranked(rows: pl.DataFrame) -> pl.DataFrame:
    """Alarms by surprise, then states by concern. Within a state, the most at stake comes first."""
    concern = _STATE.replace_strict(list(STATES), range(len(STATES)), return_dtype=pl.Int8)
    at_stake = pl.when(_STATE == STOPPED).then("user_events").otherwise("p_no_development")
    return rows.with_columns(attention=_attention()).sort(
        pl.col("attention").is_null(),
        pl.when(pl.col("alarm").is_not_null()).then(-pl.col("surprise")),
        concern,
        -at_stake,
        "repo",
        nulls_last=True,
    )
