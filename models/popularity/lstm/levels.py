"""What a series usually gets, by several measures, on every day. None of them looks ahead."""

import numpy as np
import polars as pl

from models.popularity.horizons import BIN_DAYS

# Added to a bin's count before its log is taken. It is small enough to tell one star a year from
# none.
FLOOR = 0.1
YEAR_DAYS = 364


def rolling(counts: np.ndarray, days: int, median: bool = False, fewest: int = 1) -> np.ndarray:
    """Return the mean or median of the observed among the last `days` of [repo, day, signal]."""
    repos, length, signals = counts.shape
    # One column holds every series, with enough nulls between them to keep them apart.
    padded = np.pad(counts.transpose(0, 2, 1), ((0, 0), (0, 0), (days, 0)), constant_values=np.nan)
    column = pl.Series(padded.ravel(), nan_to_null=True)
    roll = column.rolling_median if median else column.rolling_mean
    rolled = roll(days, min_samples=fewest).to_numpy().reshape(repos, signals, days + length)
    return rolled[..., days:].transpose(0, 2, 1)


def log_levels(counts: np.ndarray) -> np.ndarray:
    """Return [repo, day, signal, level], each as the log of a bin's count.

    The first level is the anchor, against which all else is measured. It is a median, which no
    spike moves, plus a little of the year's mean, since a quiet series has a median of zero.
    """
    year = rolling(counts, YEAR_DAYS)
    quiet = np.minimum(year, 1 / BIN_DAYS) / 2

    def log_bin(daily: np.ndarray) -> np.ndarray:
        return np.log(BIN_DAYS * daily.clip(0) + FLOOR)

    anchor = log_bin(rolling(rolling(counts, 7), 28, median=True) + quiet)
    levels = [
        anchor,
        log_bin(rolling(counts, BIN_DAYS) + quiet),
        log_bin(rolling(counts, 7, median=True) + quiet),
        log_bin(rolling(rolling(counts, 3), 14, median=True) + quiet),
        rolling(anchor, 56),
        rolling(anchor, 196),
        log_bin(rolling(counts, 91)),
        log_bin(year),
    ]
    return np.stack(levels, axis=-1)


def log_day(log_level: np.ndarray) -> np.ndarray:
    """Return the log of one plus what a day gets at this level."""
    return np.log1p(np.exp(log_level) / BIN_DAYS)


def weekday_effects(surprise: np.ndarray) -> np.ndarray:
    """Return how each day's weekday fared against the rest of its week, in the 8 weeks before."""
    bounded = surprise.clip(-1, 1)
    in_week = np.nan_to_num(bounded - rolling(bounded, 7))
    effect = np.zeros_like(in_week)
    for lag in range(7, 57, 7):
        effect[:, lag:] += in_week[:, :-lag] / 8
    return effect
