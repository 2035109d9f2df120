"""Cuts events into pieces that can be summed up apart, so that memory stays bounded."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

EVENTS_A_PIECE = 1_000_000
PERSON = pl.col("actor").hash()  # stands for the name, and is far quicker to compare
_ODD = 0x9E3779B97F4A7C15


def repo_slices(repo: np.ndarray) -> list[slice]:
    """Cut ascending repository numbers into slices, with no repository in two of them."""
    bounds = np.unique([0, *repo.searchsorted(repo[::EVENTS_A_PIECE]), len(repo)])
    return [slice(*pair) for pair in pairwise(bounds.tolist())]


def by_repo(events: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the events in pieces, with no repository in two of them."""
    return (events[rows] for rows in repo_slices(events["repo"].to_numpy()))


def by_actor(events: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the events in one or more pieces, in their order and with no actor in two of them."""
    count = events.height // EVENTS_A_PIECE + 1
    number = events.select((PERSON % count).cast(pl.UInt16)).to_series()
    return (events.filter(number == each) for each in range(count))


def first_with_person(other: pl.Expr) -> pl.Expr:
    """Tell whether an event is the first with its actor and its value of `other`, an integer."""
    return (PERSON + other.cast(pl.UInt64) * pl.lit(_ODD, pl.UInt64)).is_first_distinct()
