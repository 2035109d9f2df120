"""What some repositories did lately, and how much of that could be seen."""

import numpy as np
import polars as pl

from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, N_TYPES

REPOS_AT_ONCE = 500
WHOLE = 0.95  # of a day, for each type


def daily_activity(
    history: History, repos: np.ndarray, types: np.ndarray, days: int
) -> pl.DataFrame:
    """Return the daily events of `repos`, which ascend, over the last `days`.

    Only `types` [repos, types] are counted. `daily` is null on a day that was not observed, and
    `partial` lists the days that were observed in part.
    """
    first = history.origin - days * DAY_SECONDS
    rows = history.rows(repos, since=first)
    position = repos.searchsorted(history.repo[rows])
    cell = position * days + (history.time[rows] - first) // DAY_SECONDS
    counts = np.bincount(cell[types[position, history.type[rows]]], minlength=len(repos) * days)

    unseen, partial = np.zeros((2, len(repos), days), bool)
    for at in range(0, len(repos), REPOS_AT_ONCE):
        some = slice(at, at + REPOS_AT_ONCE)
        starts = np.tile(first + DAY_SECONDS * np.arange(days), len(repos[some]))
        seconds = history.observed.between(repos[some].repeat(days), starts, starts + DAY_SECONDS)
        seen, wanted = seconds[:, :N_TYPES].reshape(-1, days, N_TYPES), types[some, None]
        unseen[some] = ~((seen > 0) & wanted).any(axis=2)
        partial[some] = ((seen < WHOLE * DAY_SECONDS) & wanted).any(axis=2) & ~unseen[some]

    daily = pl.Series(counts).set(pl.Series(unseen.ravel()), None).reshape((len(repos), days))
    in_part = pl.Series([np.flatnonzero(row).tolist() for row in partial], dtype=pl.List(pl.Int16))
    return pl.DataFrame({"daily": daily, "partial": in_part})


def recent_counts(
    history: History, repos: np.ndarray, labels: np.ndarray, size: int, days: int
) -> np.ndarray:
    """Return [repos, size]: the events of the last `days`, by a label that each event has."""
    rows = history.rows(repos, since=history.origin - days * DAY_SECONDS)
    cell = repos.searchsorted(history.repo[rows]) * size + labels[rows]
    return np.bincount(cell, minlength=len(repos) * size).reshape(len(repos), size)
