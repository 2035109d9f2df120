"""What is known of each user: the paper's Table 1 profile, and behaviour seen in events."""

import numpy as np
import polars as pl

from models.history.history import PROFILE_COUNTS, History
from models.history.pieces import PERSON, by_actor, first_with_person
from models.history.vocabulary import DAY_SECONDS, HOUR_SECONDS, N_TOKENS, N_TYPES, TYPES

TYPE_COUNTS = tuple(f"type_{kind}" for kind in range(N_TYPES))
ACTIVITY_EVENTS = 3_000_000
ACTIVITY_SIZE = 2 * (2 + N_TOKENS)


def _is(name: str) -> pl.Expr:
    return pl.col("type") == TYPES.index(name)


def _derived_profiles(history: History) -> pl.DataFrame:
    """Return each creator's repositories, stars, forks and impact within the cohort."""
    popularity = history.events.group_by("repo").agg(
        stars=_is("WatchEvent").sum(), forks=_is("ForkEvent").sum()
    )
    return (
        history.repos.select(login=pl.coalesce("creator", "owner").str.to_lowercase())
        .with_row_index("repo")
        .cast({"repo": pl.Int32})
        .join(popularity, on="repo")
        .group_by("login")
        .agg(
            repos=pl.len(),
            stars=pl.col("stars").sum(),
            forks=pl.col("forks").sum(),
            impact=(pl.col("stars").sort(descending=True) > pl.int_range(pl.len())).sum(),
        )
    )


def _behaviour(events: pl.DataFrame) -> pl.DataFrame:
    return (
        events.drop_nulls("actor")
        .with_columns(
            touched=first_with_person(pl.col("repo")),
            days=first_with_person(pl.col("time") // DAY_SECONDS),
        )
        .with_columns((pl.col("type") == kind).alias(name) for kind, name in enumerate(TYPE_COUNTS))
        .group_by("actor")
        .agg(
            pl.col(*TYPE_COUNTS, "touched", "days").sum(),
            events=pl.len(),
            span=(pl.col("time").max() - pl.col("time").min()) / DAY_SECONDS,
        )
    )


def user_table(history: History, events: pl.DataFrame) -> pl.DataFrame:
    """Return the features of each actor of `events`, by name. Known facts replace derived ones."""
    behaviour = pl.concat(map(_behaviour, by_actor(events)))
    behaviour = behaviour.with_columns(login=pl.col("actor").str.to_lowercase())
    derived = _derived_profiles(history)
    return (
        behaviour.join(history.profiles.unique("actor", keep="last"), on="actor", how="left")
        .join(derived, on="login", how="left", suffix="_derived")
        .with_columns(pl.coalesce(c, f"{c}_derived") for c in derived.columns[1:])
        .with_columns(pl.col(PROFILE_COUNTS).fill_null(0))
        .sort("actor")
    )


def mean_activity(events: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """Return each group's log-normalised mean of Table 1's activity features.

    They are the mean and variance of the gaps between events and the count of each token, taken for
    each value of the columns `by`.
    """
    gaps = pl.when(pl.struct(by) == pl.struct(by).shift()).then(
        pl.col("time").diff() / HOUR_SECONDS
    )
    return (
        events.sort(*by, "time")
        .with_columns(gap=gaps)
        .group_by(*by, "group")
        .agg(
            pl.col("gap").mean().fill_null(0).alias("gap_mean"),
            pl.col("gap").var(ddof=0).fill_null(0).alias("gap_variance"),
            *((pl.col("type") == kind).sum().alias(f"type_{kind}") for kind in range(N_TOKENS)),
        )
        .drop(by)
        .group_by("group")
        # Rounded, since the last digits of a sum depend on the order in which threads add.
        .agg(((pl.all().mean() + 1).log10() * 10).round(3))
        .sort("group")
    )


def group_activity(history: History, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """Return Table 1's activity [groups, 28]: within one repository, then over all of a user's."""
    one_in = len(groups) // ACTIVITY_EVENTS + 1  # the means are told well by a part of the users
    events = history.events.select("repo", "type", "time", actor=PERSON, group=groups)
    events = events.filter(pl.col("actor") % one_in == 0)
    table = np.zeros((n_groups, ACTIVITY_SIZE), np.float32)
    halves = [mean_activity(events, by) for by in (["actor", "repo"], ["actor"])]
    table[halves[0]["group"].to_numpy()] = np.hstack([h.drop("group").to_numpy() for h in halves])
    return table
