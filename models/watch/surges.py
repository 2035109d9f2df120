"""Finds the repositories whose window fell outside what was forecast at its start."""

from collections.abc import Collection

import numpy as np
import polars as pl
from scipy.stats import false_discovery_control, nbinom

from models.history.history import History
from models.history.pieces import PERSON, by_repo
from models.history.vocabulary import N_TYPES, TYPES
from models.simulator.counts.network import Counts
from models.watch.activity import by_people

FALSE_DISCOVERY_RATE = 0.1
MIN_EVENTS = 5  # a smaller departure may be improbable, but is not worth a look


def _mixtures(forecast: Counts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights, means and shapes [members, windows, components, types + 1]; the total is last.

    A type's rate is a gamma times a beta share, and is taken as the gamma of the same variance.
    """
    weight, mean, shape = (
        part.double().numpy()[..., None]
        for part in (forecast.log_weight.exp(), forecast.mean, forecast.shape)
    )
    alphas = [forecast.alpha(total).double().numpy() for total in forecast.mean.split(1, dim=2)]
    alpha = np.stack(alphas, axis=2) + 1e-12
    whole = alpha.sum(axis=3, keepdims=True)
    alpha = np.concatenate([alpha, whole], axis=3)
    unsteady = (whole - alpha) / (alpha * (whole + 1))
    return weight, mean * alpha / whole, 1 / (1 / shape + unsteady + unsteady / shape)


def tails(forecast: Counts, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[windows, types + 1] each, as `counts` is: the mean, and the chances of at most and at least
    that count."""
    weight, mean, shape = _mixtures(forecast)
    odds, count = shape / (shape + mean), counts[:, None]

    def mixed(values: np.ndarray) -> np.ndarray:
        return (weight * values).sum(axis=2).mean(axis=0)

    at_most, at_least = nbinom.cdf(count, shape, odds), nbinom.sf(count - 1, shape, odds)
    return mixed(mean), mixed(at_most), mixed(at_least)


def judge(forecast: Counts, by_type: np.ndarray) -> pl.DataFrame:
    """Tests each window for a surge of each type, a surge of the total and a drop of the total.

    A window's chance is its smallest times its number of tests. Alarms are then limited over all
    the windows, by the procedure of Benjamini and Hochberg.
    """
    counts = np.column_stack([by_type, by_type.sum(axis=1)]).astype(np.int64)
    mean, at_most, at_least = tails(forecast, counts)
    excess, rows = counts - mean, np.arange(len(counts))
    chances = np.column_stack(
        [
            np.where(excess >= MIN_EVENTS, at_least, 1),
            np.where(-excess >= MIN_EVENTS, at_most, 1)[:, -1],
        ]
    )
    tests = (forecast.expected[0] > 0).sum(dim=1).numpy() + 2
    chance, decisive = (chances.min(axis=1) * tests).clip(1e-300, 1), chances.argmin(axis=1)
    alarm = pl.Series(false_discovery_control(chance) <= FALSE_DISCOVERY_RATE)
    sign = np.where(decisive > N_TYPES, -1, 1)
    kind = np.where(decisive < N_TYPES, decisive, (sign[:, None] * excess[:, :-1]).argmax(axis=1))
    return pl.select(
        alarm=pl.when(alarm).then(pl.Series(np.where(sign > 0, "surge", "drop"))),
        surprise=np.log10(1 / chance).round(3),
        latest=counts[:, -1],
        latest_expected=mean[:, -1].round(2),
        alarm_type=pl.when(alarm).then(pl.Series(TYPES).gather(kind)),
        alarm_events=pl.when(alarm).then(counts[rows, kind]),
        alarm_expected=pl.when(alarm).then(mean[rows, kind].round(4)),
    )


def first_time_shares(history: History, start: int, bots: Collection[str]) -> pl.DataFrame:
    """repo, first_time_share: of the people active since `start`, those with no earlier event."""
    return pl.concat(
        by_people(events, bots)
        .drop_nulls("actor")
        .group_by("repo", person=PERSON)
        .agg(first=pl.min("time"), last=pl.max("time"))
        .filter(pl.col("last") >= start)
        .group_by("repo")
        .agg(first_time_share=(pl.col("first") >= start).mean().round(4))
        for events in by_repo(history.events)
    )
