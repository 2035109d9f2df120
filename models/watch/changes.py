"""What differs between two forecasts of a cohort by more than their sampling noise."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from scipy.stats import false_discovery_control, norm

from models.history.history import History
from models.history.vocabulary import N_TYPES
from models.simulator.paths import Paths

FALSE_DISCOVERY_RATE = 0.05
# Training is random too, and its noise does not shrink with more paths.
MIN_RATIO = 1.5
MIN_EVENTS = 2


def moments(history: History, parts: Iterable[Paths], paths: int) -> pl.DataFrame:
    """Return each forecast's types as bits, its mean total and that mean's standard error."""
    mean, variance = np.zeros((2, len(history)))
    for part in parts:
        repos, position = np.unique(part.repo, return_inverse=True)
        totals = np.bincount(position * paths + part.path, minlength=len(repos) * paths)
        totals = totals.reshape(len(repos), paths)
        mean[repos], variance[repos] = totals.mean(axis=1), totals.var(axis=1)
    return history.repos.select(
        "key",
        "repo",
        types=history.forecast_types @ 2 ** np.arange(N_TYPES),
        mean=mean,
        # A few paths may happen to agree; no count is taken to be steadier than a Poisson one.
        error=np.sqrt(np.maximum(variance, mean) / max(paths - 1, 1)),
    )[history.live]


def changes(now: pl.DataFrame, previous: pl.DataFrame) -> pl.DataFrame:
    """Return key, previous_mean and change, for repositories with the same types in both."""
    # A key turns from a name into an id when a source first gives one.
    keys = dict(zip(now["repo"].str.to_lowercase(), now["key"], strict=True))
    previous = previous.with_columns(pl.col("key").replace(keys)).unique("key", keep="first")
    both = now.join(previous, on=["key", "types"], suffix="_before", maintain_order="left")
    mean, before = both["mean"].to_numpy(), both["mean_before"].to_numpy()
    error = np.hypot(both["error"].to_numpy(), both["error_before"].to_numpy()).clip(1e-9)
    low, high = np.minimum(mean, before), np.maximum(mean, before)
    real = false_discovery_control(2 * norm.sf((high - low) / error)) <= FALSE_DISCOVERY_RATE
    real &= (high >= MIN_RATIO * low) & (high - low >= MIN_EVENTS)
    direction = pl.Series(np.where(mean > before, "up", "down"), dtype=pl.String)
    return both.select(
        "key", previous_mean="mean_before", change=pl.when(pl.Series(real)).then(direction)
    )
