"""Condenses years of development, and who did it, into what a chart can show."""

import numpy as np
import polars as pl

from models.watch.activity import DevelopmentLog
from models.watch.people import development_by_month

PEOPLE_SHOWN = 6
RECENT_MONTHS = 12


def development_charts(log: DevelopmentLog, repos: np.ndarray) -> pl.DataFrame:
    """Return repo, first_month, days and people, for each of `repos`.

    `days` has each month's days of development, and null where it was not observed. `people` lists
    the main ones, each with the numbers of the `months` in which they developed, and their `days`.
    """
    months = development_by_month(log, repos).with_columns(
        number=pl.int_range(pl.len()).over("repo"),
        is_recent=(pl.int_range(pl.len()) >= pl.len() - RECENT_MONTHS).over("repo"),
    )
    is_known = (pl.col("observed_days") > 0) | (pl.col("days") > 0)
    charts = months.group_by("repo", maintain_order=True).agg(
        first_month=pl.first("month"), days=pl.when(is_known).then("days")
    )
    return charts.join(_main_people(months), on="repo", how="left", maintain_order="left")


def _main_people(months: pl.DataFrame) -> pl.DataFrame:
    """Rank by their share of all work plus that of the last year's, so that newcomers show."""
    days, recent = pl.col("days"), pl.col("days") * pl.col("is_recent")
    return (
        months.filter(pl.col("people").list.len() > 0)
        .select("repo", "number", "is_recent", "people")
        .explode("people")
        .unnest("people")
        .with_columns(weight=(days / days.sum() + recent / recent.sum().clip(1)).over("repo"))
        .group_by("repo", "person")
        .agg(pl.sum("weight").round(9), "days", months="number")
        .sort("weight", "person", descending=[True, False])
        .group_by("repo")
        .agg(people=pl.struct("person", "months", "days").head(PEOPLE_SHOWN))
    )
