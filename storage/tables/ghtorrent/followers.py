"""Tells which column of GHTorrent's followers is the follower. Its own documents disagree."""

import polars as pl

_SIDES = ("first", "second")
_STARS_WEIGHT = 2  # the surest sign, where the dump has it


def is_followed_first(
    follows: pl.LazyFrame, users: pl.LazyFrame, projects: pl.LazyFrame | None
) -> bool:
    """Say whether the `first` or else the `second` user of each pair is the one followed.

    Three signs vote, each with the share of pairs that it favours. Those who are followed have the
    older accounts and the more starred projects, and more followers than their followers follow.
    A tie goes to the order of the project's database, in which the followed user is first.
    """
    signs = [
        (1, _lead(follows, *(follows.group_by(id=side).agg(value=pl.len()) for side in _SIDES))),
        (1, _lead(follows, *[users.select("id", value=-pl.col("created_at").to_physical())] * 2)),
    ]
    if projects is not None and "stars" in projects.collect_schema():
        stars = projects.group_by(id="owner_id").agg(value=pl.sum("stars"))
        everyone = users.select("id").join(stars, on="id", how="left").fill_null(0)
        signs.append((_STARS_WEIGHT, _lead(follows, everyone, everyone)))
    return sum(weight * lead for weight, lead in signs) >= 0


def _lead(follows: pl.LazyFrame, firsts: pl.LazyFrame, seconds: pl.LazyFrame) -> float:
    """Return the share of pairs whose first user has the greater value, less that of the second."""
    pairs = follows.join(firsts, left_on="first", right_on="id").join(
        seconds, left_on="second", right_on="id"
    )
    lead = (pl.col("value").cast(pl.Int64) - pl.col("value_right").cast(pl.Int64)).sign().mean()
    return pairs.select(lead).collect(engine="streaming").item() or 0.0
