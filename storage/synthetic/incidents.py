"""Plants in generated events what the watchlist is there to find, so that the demo can show it."""

from datetime import timedelta

import numpy as np
import polars as pl

from storage.schema import EVENTS
from storage.synthetic import catalogue
from storage.synthetic.episodes import DAY_SECONDS

ABANDONED_SHARE = 0.7  # of the days, at their end
SURGE_DAYS, SURGE_STARS = 5, 400
_TEAM_TYPES = ["PushEvent", "CreateEvent", "DeleteEvent", "CommitCommentEvent"]


def with_incidents(events: pl.DataFrame, seed: int = 0) -> pl.DataFrame:
    """Return the events with one repository abandoned by its team, and another flooded with stars.

    Both are well used, yet not the busiest, whose change would look like a fault of the data.
    """
    first, last = events["created_at"][0], events["created_at"][-1]
    cut = last - (last - first) * ABANDONED_SHARE
    early = events.filter(pl.col("created_at") < cut).group_by("repo_id", "repo").len()
    busiest = early.sort("len", "repo_id", descending=True).drop("len")
    abandoned, noticed = (busiest.row(early.height // 6 + n, named=True) for n in (0, -1))

    by_team = pl.col("type").is_in(_TEAM_TYPES) | pl.col("action").is_in(["merged", "closed"])
    dropped = by_team & (pl.col("repo_id") == abandoned["repo_id"]) & (pl.col("created_at") >= cut)
    ages = np.random.default_rng(seed).integers(SURGE_DAYS * DAY_SECONDS, size=SURGE_STARS)
    stars = pl.DataFrame(
        {"created_at": [last - timedelta(seconds=int(age)) for age in ages], **noticed}
    ).with_columns(
        type=pl.lit("WatchEvent"),
        action=pl.lit("started"),
        actor_id=pl.int_range(pl.len()) + events["actor_id"].max() + 1,
    )
    stars = stars.with_columns(actor=catalogue.login(pl.col("actor_id")))
    return (
        pl.concat([events.filter(~dropped.fill_null(False)), stars], how="diagonal_relaxed")
        .sort("created_at", maintain_order=True)
        .with_columns(event_id=pl.int_range(1, pl.len() + 1))
        .cast(EVENTS)
    )
