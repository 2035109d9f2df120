"""Finds the repositories whose window fell outside what was forecast at its start."""

from collections.abc import Collection

import numpy as np
import polars as pl
from scipy.stats import false_discovery_control, nbinom

from models.history.history import History
from models.history.vocabulary import TYPES
from models.simulator.counts.network import Counts
from models.watch.activity import by_people

FALSE_DISCOVERY_RATE = 0.1
MIN_EVENTS = 5  # a smaller departure may be improbable, but is not worth a look


def tails(forecast: Counts, total: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[windows] each: the mean, and the chances of at most and of at least `total`."""
    weight, mean, shape = (
        part.double().numpy() for part in (forecast.log_weight.exp(), forecast.mean, forecast.shape)
    )
    parts, count = nbinom(shape, shape / (shape + mean)), total[:, None]

    def mixed(values: np.ndarray) -> np.ndarray:
        return (weight * values).sum(axis=2).mean(axis=0)

    return mixed(mean), mixed(parts.cdf(count)), mixed(parts.sf(count - 1))


def judge(forecast: Counts, counts: np.ndarray) -> pl.DataFrame:
    """`counts` is [windows, types]. Alarms are limited over them all, by Benjamini-Hochberg."""
    total = counts.sum(axis=1).astype(np.int64)
    mean, at_most, at_least = tails(forecast, total)
    chance = (2 * np.minimum(at_most, at_least)).clip(1e-300, 1)
    sign = np.where(at_least < at_most, 1, -1)
    alarm = pl.Series(
        (false_discovery_control(chance) <= FALSE_DISCOVERY_RATE)
        & (sign * (total - mean) >= MIN_EVENTS)
    )
    by_type = forecast.expected.double().mean(dim=0).numpy()
    by_type *= (mean / by_type.sum(axis=1))[:, None]
    kind = (sign[:, None] * (counts - by_type)).argmax(axis=1)
    return pl.select(
        alarm=pl.when(alarm).then(pl.Series(np.where(sign > 0, "surge", "drop"))),
        surprise=np.log10(1 / chance).round(3),
        latest=total,
        latest_expected=mean.round(2),
        alarm_type=pl.when(alarm).then(pl.Series(TYPES).gather(kind)),
    )


def first_time_shares(history: History, start: int, bots: Collection[str]) -> pl.DataFrame:
    """repo, first_time_share: of the people active since `start`, those with no earlier event."""
    return (
        by_people(history, bots)
        .drop_nulls("actor")
        .group_by("repo", "actor")
        .agg(first=pl.min("time"), last=pl.max("time"))
        .filter(pl.col("last") >= start)
        .group_by("repo")
        .agg(first_time_share=(pl.col("first") >= start).mean().round(4))
    )
