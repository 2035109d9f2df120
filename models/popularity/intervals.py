"""Intervals for a model that gives only a point, from the errors that it made earlier."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from models.popularity.forecaster import HIGH, LOW

# The fewest errors of which the 10th and 90th percentiles can be told.
ENOUGH_ERRORS = 9
# Where there is no error to learn from, the 80% interval is from half to double.
UNINFORMED_SPREAD = np.log(2) / ndtri(HIGH)


def error_quantiles(
    forecast: np.ndarray, actual: np.ndarray, levels: ArrayLike = (LOW, HIGH)
) -> np.ndarray:
    """Turn [repo, origin, step, signal] into log ratios, [repo, 1, step, signal, level].

    A series with too few errors of its own takes those of all the repositories.
    """
    levels = np.asarray(levels)
    errors = np.moveaxis(np.log1p(actual) - np.log1p(forecast), 1, -1)
    own = _quantiles(errors, levels)
    pooled = _quantiles(np.concatenate(errors, axis=-1), levels)
    pooled = np.where(np.isnan(pooled), UNINFORMED_SPREAD * ndtri(levels), pooled)
    return np.where(np.isnan(own), pooled, own)[:, None]


def with_interval(forecast: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Add the last axis, (forecast, q10, q90), of a prediction. The interval holds the forecast."""
    low = np.expm1(np.log1p(forecast) + quantiles[..., 0].clip(max=0))
    high = np.expm1(np.log1p(forecast) + quantiles[..., 1].clip(min=0))
    return np.stack([forecast, low, high], axis=-1)


def _quantiles(errors: np.ndarray, levels: np.ndarray) -> np.ndarray:
    found = np.full((*errors.shape[:-1], len(levels)), np.nan)
    enough = np.isfinite(errors).sum(axis=-1) >= ENOUGH_ERRORS
    if enough.any():
        # Weibull's positions cover a new error 80% of the time, even when the errors are few.
        found[enough] = np.nanquantile(errors[enough], levels, axis=-1, method="weibull").T
    return found
