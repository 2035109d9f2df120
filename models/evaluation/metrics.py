"""The metrics of a forecast of counts. A new loss is a function and a line in `LOSSES`.

In each function, `samples` has the paths on its last axis, and `truth` lacks that axis.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class WindowCounts(NamedTuple):
    """Events in one window. Those of a forecast have a last axis more, for its paths."""

    total: np.ndarray  # [repos]
    by_type: np.ndarray  # [repos, types]
    by_day: np.ndarray  # [repos, days]


def median_error(samples: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return the absolute error of the samples' median."""
    return np.abs(np.median(samples, axis=-1) - truth)


def crps(samples: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return the continuous ranked probability score.

    It is twice the mean pinball loss of the sorted samples, each taken as a quantile.
    """
    levels = (np.arange(samples.shape[-1]) + 0.5) / samples.shape[-1]
    over = np.sort(samples, axis=-1) - truth[..., None]
    return 2 * (over * ((over > 0) - levels)).mean(axis=-1)


def quiet_brier(samples: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return the squared error of the chance that there is no event."""
    return ((samples == 0).mean(axis=-1) - (truth == 0)) ** 2


def cover80(samples: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return the chance that the truth ranks in the central 80%, with ties broken at random."""
    below = (samples < truth[..., None]).sum(axis=-1)
    places = (samples == truth[..., None]).sum(axis=-1) + 1
    low, high = (
        ((level * (samples.shape[-1] + 1) - below) / places).clip(0, 1) for level in (0.1, 0.9)
    )
    return high - low


def ks_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Return the Kolmogorov-Smirnov distance of two histograms over the same ascending values."""
    return float(np.abs(first.cumsum() / first.sum() - second.cumsum() / second.sum()).max())


# Each gives one loss for each repository, from the forecast and the truth. Lower is better.
LOSSES: dict[str, Callable[[WindowCounts, WindowCounts], np.ndarray]] = {
    "count_mae": lambda forecast, truth: median_error(forecast.total, truth.total),
    "count_crps": lambda forecast, truth: crps(forecast.total, truth.total),
    "type_crps": lambda forecast, truth: crps(forecast.by_type, truth.by_type).sum(axis=1),
    "daily_crps": lambda forecast, truth: crps(forecast.by_day, truth.by_day).sum(axis=1),
    "quiet_brier": lambda forecast, truth: quiet_brier(forecast.total, truth.total),
}
