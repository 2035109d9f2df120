"""What a series usually gets, by several measures, on every day. None of them looks ahead."""

import numpy as np
import polars as pl

from models.popularity.panel import BIN_DAYS


def rolling(counts: np.ndarray, days: int, median: bool = False, fewest: int = 1) -> np.ndarray:
    """The mean or median of the observed days among the last `days` of [repo, day, signal]."""
    repos, length, signals = counts.shape
    # One column holds every series, with enough nulls between them to keep them apart.
    padded = np.pad(counts.transpose(0, 2, 1), ((0, 0), (0, 0), (days, 0)), constant_values=np.nan)
    column = pl.Series(padded.ravel(), nan_to_null=True)
    roll = column.rolling_median if median else column.rolling_mean
    rolled = roll(days, min_samples=fewest).to_numpy().reshape(repos, signals, days + length)
    return rolled[..., days:].transpose(0, 2, 1)


def log_levels(counts: np.ndarray) -> np.ndarray:
    """[repo, day, signal, level], each as the log of one plus a bin's count.

    The first is the anchor, against which all else is measured.
    """

    def log_bin(daily: np.ndarray) -> np.ndarray:
        return np.log1p(BIN_DAYS * daily.clip(0))

    week = log_bin(rolling(counts, 7))
    anchor = rolling(week, 28, median=True)
    levels = [
        anchor,
        log_bin(rolling(counts, BIN_DAYS)),
        log_bin(rolling(counts, 7, median=True)),
        log_bin(rolling(rolling(counts, 3), 14, median=True)),
        rolling(anchor, 56),
        rolling(anchor, 196),
        log_bin(rolling(counts, 210)),
    ]
    return np.stack(levels, axis=-1)


def log_daily(log_level: np.ndarray) -> np.ndarray:
    return np.log1p(np.expm1(log_level) / BIN_DAYS)


def surprises(counts: np.ndarray, anchor: np.ndarray) -> np.ndarray:
    """Each day's log ratio to the anchor, bounded so that no spike stands for a whole cohort."""
    return (np.log1p(counts) - log_daily(anchor)).clip(-1, 1)


def weekday_effect(surprise: np.ndarray) -> np.ndarray:
    """A bin is a week and three days: how those three weekdays fared over the last eight weeks."""
    three_days = np.nan_to_num(rolling(surprise, 3) - rolling(surprise, 7))
    effect = np.zeros_like(three_days)
    for lag in range(4, 56, 7):
        effect[:, lag:] += three_days[:, :-lag] / 8
    return effect
