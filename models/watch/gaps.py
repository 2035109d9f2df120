"""The stretches of the last year that were not observed."""

from datetime import datetime, timedelta

import polars as pl

from models.history.vocabulary import DAY_SECONDS, TYPES

RECENT = timedelta(365)


def gaps(repos: pl.DataFrame, coverage: pl.DataFrame, origin: datetime) -> pl.DataFrame:
    """Return the gaps as types, start, end, days and repos, the longest first.

    The time before a type was first observed is no gap.
    """
    resumes = pl.col("start").shift(-1).over("scope", "type").fill_null(origin)
    return (
        coverage.filter(pl.col("type").is_in(TYPES))
        .sort("start")
        .with_columns(start=pl.col("end").clip(origin - RECENT), end=resumes)
        .filter(pl.col("start") < pl.col("end"))
        .group_by("scope", "start", "end")
        .agg(types=pl.col("type").sort())
        .join(repos.group_by("scope").len(), on="scope")
        .group_by("types", "start", "end")
        .agg(repos=pl.sum("len").cast(pl.Int64))
        .insert_column(
            3, ((pl.col("end") - pl.col("start")).dt.total_seconds() / DAY_SECONDS).alias("days")
        )
        .sort(-pl.col("days"), "start", pl.col("types").list.join(","))
    )
