"""Links between repositories, in a number that grows with the repositories and not their square."""

import numpy as np
import polars as pl

from models.history.history import History, is_bot
from models.history.pieces import PERSON, by_actor

REACH = 5
USER_LINKS = 10


def _chained(members: pl.DataFrame) -> pl.DataFrame:
    """Link each `repo` to those near it in its `set`: a small set fully, a large one as a band."""
    both_ways = [
        members.select("repo", other=pl.col("repo").shift(step))
        .filter(members["set"] == members["set"].shift(step))
        for reach in range(1, REACH + 1)
        for step in (reach, -reach)
    ]  # fmt: skip
    return pl.concat(both_ways)


def creator_links(history: History) -> pl.DataFrame:
    """Link repositories that one account created, or else owns, at about the same time."""
    creators = history.repos.select(
        repo=pl.int_range(pl.len(), dtype=pl.Int32),
        set=pl.coalesce("creator", "owner").str.to_lowercase(),
        born=history.birth,
    )
    return _chained(creators.sort("set", "born", "repo"))


def _shared(events: pl.DataFrame) -> pl.DataFrame:
    visits = (
        events.filter(~is_bot(pl.col("actor")))
        .group_by("repo", set=PERSON)
        .agg(pl.col("time").min())
        .filter(pl.col("set").is_duplicated())
        .sort("set", "time", "repo")
    )
    return _chained(visits)


def user_links(history: History) -> pl.DataFrame:
    """Link each repository to those with which it shares the most people."""
    shared = pl.concat(map(_shared, by_actor(history.events))).group_by("repo", "other").len()
    strongest = shared.sort("repo", "len", "other", descending=[False, True, False])
    return strongest.filter(pl.int_range(pl.len()).over("repo") < USER_LINKS).drop("len")


def links(history: History, shared_users: bool) -> np.ndarray:
    """Return all links [links, 2], each a repository and a neighbour that it learns from."""
    kinds = [creator_links(history), *([user_links(history)] if shared_users else [])]
    return pl.concat(kinds).unique().sort("repo", "other").to_numpy().astype(np.int64)
