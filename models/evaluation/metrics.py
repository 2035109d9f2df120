"""Metrics for counts. `samples` has the paths on its last axis; `truth` lacks that axis."""

import numpy as np


def median_error(samples: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.abs(np.median(samples, axis=-1) - truth)


def crps(samples: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """As twice the mean pinball loss of the sorted samples, each taken as a quantile."""
    levels = (np.arange(samples.shape[-1]) + 0.5) / samples.shape[-1]
    over = np.sort(samples, axis=-1) - truth[..., None]
    return 2 * (over * ((over > 0) - levels)).mean(axis=-1)


def quiet_brier(samples: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return ((samples == 0).mean(axis=-1) - (truth == 0)) ** 2


def cover80(samples: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The chance that the truth ranks in the central 80%, when ties are broken at random."""
    below = (samples < truth[..., None]).sum(axis=-1)
    places = (samples == truth[..., None]).sum(axis=-1) + 1
    low, high = (
        ((level * (samples.shape[-1] + 1) - below) / places).clip(0, 1) for level in (0.1, 0.9)
    )
    return high - low


def ks_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Between two histograms over the same ascending values."""
    return float(np.abs(first.cumsum() / first.sum() - second.cumsum() / second.sum()).max())
