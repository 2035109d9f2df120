"""Puts the watchlist in the order in which to read it, and says which rows need a look."""

import polars as pl

from models.watch import names

_STATE, _SECTION, _RISK = pl.col("state"), pl.col("section"), pl.col("risk")


def _section() -> pl.Expr:
    rules = {
        names.CLOSED: _STATE.is_in([names.ARCHIVED, names.GONE]),
        names.UNKNOWN: _RISK.is_null(),
        names.SILENT: _STATE.is_in([names.SILENT, names.NO_MERGE_FOR_A_YEAR]),
        names.AT_RISK: _RISK != names.LOW,
        names.LOW_RISK: _RISK == names.LOW,
    }
    return pl.coalesce(pl.when(holds).then(pl.lit(name)) for name, holds in rules.items())


def _attention() -> pl.Expr:
    named = _SECTION.is_in([names.SILENT, names.CLOSED]) | _STATE.is_in(
        [names.SLOWING, names.MISSING]
    )
    return pl.concat_str(
        pl.format("{} in {}", "alarm", pl.col("alarm_type").replace(names.TYPE_WORDS)),
        pl.when(_SECTION == names.AT_RISK).then(pl.format("{} risk", _RISK)),
        pl.when(named).then(_STATE),
        pl.when(pl.col("data_ends_at").is_not_null()).then(pl.lit("data ends abruptly")),
        pl.format("forecast {}", "change"),
        separator="; ",
        ignore_nulls=True,
    ).replace("", None)


def ranked(rows: pl.DataFrame) -> pl.DataFrame:
    """Add `section` and `attention`, and sort by section and then by the year's chance."""
    return (
        rows.with_columns(section=_section())
        .with_columns(attention=_attention())
        .sort(
            _SECTION.cast(pl.Enum([*names.SECTIONS])),
            -pl.col("p_no_development_year"),
            pl.col("attention").is_null(),
            _STATE,
            "repo",
            nulls_last=True,
        )
    )
