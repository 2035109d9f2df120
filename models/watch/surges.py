"""Finds the repositories whose window fell outside what was forecast at its start."""

from collections.abc import Collection

import numpy as np
import polars as pl
from scipy.stats import false_discovery_control, nbinom
from torch import Tensor

from models.counts.distribution import Counts
from models.history.history import History
from models.history.pieces import PERSON, by_repo
from models.history.vocabulary import N_TYPES, TYPES
from models.watch.activity import by_people

FALSE_DISCOVERY_RATE = 0.1
MIN_EVENTS = 5  # a smaller departure may be improbable, but is not worth a look
ORDINARY_SHARE = 0.97


def without_bursts(forecast: Counts) -> Counts:
    """Return the forecast given that the window is an ordinary one.

    The count head allows a small chance that any repository goes viral. That is the very thing to
    report, so the scenarios that reach highest are cut off, down to `ORDINARY_SHARE` of the weight.
    """
    totals = forecast.totals()
    reach = totals.mean + 3 * (totals.mean + totals.mean**2 / totals.shape).sqrt()
    order = reach.argsort(dim=1)
    weight = forecast.log_weight.exp().gather(1, order)
    calmer = weight.cumsum(dim=1) - weight
    kept = weight.minimum(ORDINARY_SHARE - calmer).clamp(min=0) / ORDINARY_SHARE
    return forecast._replace(log_weight=kept.scatter(1, order, kept).log())


def _tails(forecast: Counts, counts: Tensor) -> np.ndarray:
    weight, mean, shape = (
        part.double().numpy()
        for part in (forecast.log_weight.exp()[forecast.window], forecast.mean, forecast.shape)
    )
    odds, count = shape / (shape + mean), counts.numpy()[:, None]
    parts = mean, nbinom.cdf(count, shape, odds), nbinom.sf(count - 1, shape, odds)
    return np.column_stack([count, *((weight * part).sum(axis=1) for part in parts)])


def window_tails(forecast: Counts, counts: Tensor) -> np.ndarray:
    """Return [windows, types + 1, 4], with the total last, from each series' count.

    The four are the count, its forecast mean, and the chances of at most and at least that count.
    All are zero for a type that was not forecast.
    """
    tails = np.zeros((len(forecast.log_weight), N_TYPES + 1, 4))
    tails[forecast.window.numpy(), forecast.kind.numpy()] = _tails(forecast, counts)
    tails[:, N_TYPES] = _tails(forecast.totals(), forecast.by_window(counts))
    return tails


def judge(tails: np.ndarray) -> pl.DataFrame:
    """Test each window for a surge of each type, a surge of the total and a drop of the total.

    A window's chance is its smallest times its number of tests. Alarms are then limited over all
    the windows, by the procedure of Benjamini and Hochberg.
    """
    counts, mean, at_most, at_least = np.moveaxis(tails, 2, 0)
    counts = counts.astype(np.int64)
    excess, rows = counts - mean, np.arange(len(counts))
    chances = np.column_stack(
        [
            np.where(excess >= MIN_EVENTS, at_least, 1),
            np.where(-excess >= MIN_EVENTS, at_most, 1)[:, -1],
        ]
    )
    tests = (mean > 0).sum(axis=1) + 1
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
    """Return repo and first_time_share: of the people active since `start`, the new ones."""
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
