"""Who develops each repository, and on whom several of them hinge."""

import numpy as np
import polars as pl

from models.history.vocabulary import DAY_SECONDS
from models.watch.activity import DevelopmentLog
from models.watch.names import YEAR_DAYS

REGULAR_DAYS = 3  # of development in a year; fewer make a passing contributor
HINGE_SHARE = 0.5

_DAY = pl.col("time") // DAY_SECONDS
_IDENTITY = pl.col("person").str.to_lowercase()


def maintainers(log: DevelopmentLog) -> pl.DataFrame:
    """Return key, repo, person, days, share, does_half and last_seen of last year's maintainers.

    They are those who developed on three days, or are among the fewest who did half of the work.
    A repository has no rows where its source does not say who developed on most of its days.
    """
    history = log.history
    since = pl.col("time") >= history.origin - YEAR_DAYS * DAY_SECONDS
    work = log.work.filter(since).with_columns(identity=_IDENTITY)
    named_days = _DAY.filter(pl.col("person").is_not_null()).n_unique()
    work = work.filter((2 * named_days >= _DAY.n_unique()).over("repo")).drop_nulls("person")
    last_seen = (
        history.events.filter(since)
        .group_by("repo", identity=pl.col("actor").str.to_lowercase())
        .agg(last_seen=_DAY.max().cast(pl.Date))
    )
    days = pl.col("days")
    return (
        work.group_by("repo", "identity")
        .agg(pl.last("person"), days=_DAY.n_unique().cast(pl.Int64))
        .sort("repo", -days, "identity")
        .with_columns(
            share=(days / days.sum()).over("repo").round(4),
            does_half=(2 * (days.cum_sum() - days) < days.sum()).over("repo"),
        )
        .filter(pl.col("does_half") | (days >= REGULAR_DAYS))
        .join(last_seen, ["repo", "identity"], maintain_order="left")
        .select(
            pl.lit(history.repos["key"]).gather("repo"),
            pl.lit(history.repos["repo"]).gather("repo"),
            *("person", "days", "share", "does_half", "last_seen"),
        )
    )


def teams(people: pl.DataFrame) -> pl.DataFrame:
    """Sum `maintainers` up, in a row for each repository."""
    return people.group_by("key", maintain_order=True).agg(
        maintainers=pl.len(),
        top_maintainer=pl.first("person"),
        top_share=pl.first("share"),
        half_of_work=pl.sum("does_half"),
    )


def key_people(people: pl.DataFrame) -> pl.DataFrame:
    """Return the `maintainers` who do half of the work in several repositories, the most first."""
    hinges = pl.col("share") >= HINGE_SHARE
    return (
        people.sort("repo")
        .group_by(identity=_IDENTITY)
        .agg(
            pl.first("person"),
            repos=pl.col("repo").filter(hinges),
            repo_count=hinges.sum().cast(pl.Int64),
            last_seen=pl.max("last_seen"),
        )
        .filter(pl.col("repo_count") > 1)
        .sort(-pl.col("repo_count"), "identity")
        .drop("identity")
    )


def development_by_month(log: DevelopmentLog, repos: np.ndarray, years: int = 10) -> pl.DataFrame:
    """Return repo, month, days, observed_days and people, for each month of these repositories.

    `people` lists each known person's days, the busiest first. A month with no observed day is
    unknown, and not quiet.
    """
    history = log.history
    last = np.datetime64(history.origin - 1, "s").astype("datetime64[M]")
    bounds = np.arange(last - 12 * years + 1, last + 2).astype("datetime64[s]").astype(np.int64)
    row, month = np.nonzero(history.birth[repos, None] < bounds[1:])
    repo, start, end = repos[row], bounds[month], bounds[month + 1].clip(max=history.origin)
    seen = log.days_seen(repo, log.channel(repo, end), start, end)
    months = pl.DataFrame(
        {
            "repo": pl.Series(repo, dtype=pl.Int32),
            "month": pl.Series(start // DAY_SECONDS).cast(pl.Date),
            "days": log.development.between(repo, start, end),
            "observed_days": seen.round().astype(np.int64),
        }
    )
    people = (
        log.work.filter(pl.col("repo").is_in(repos.tolist()), pl.col("person").is_not_null())
        .group_by("repo", "person", month=_DAY.cast(pl.Date).dt.month_start())
        .agg(days=_DAY.n_unique())
        .sort("days", "person", descending=[True, False])
        .group_by("repo", "month")
        .agg(people=pl.struct("person", "days"))
    )
    return months.join(people, ["repo", "month"], "left", maintain_order="left").with_columns(
        pl.col("people").fill_null([]), repo=pl.lit(history.repos["repo"]).gather("repo")
    )
