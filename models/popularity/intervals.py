"""80% intervals for a model that gives only a point, from the errors that it made earlier."""

import numpy as np
from scipy.stats import quantile

from models.popularity.forecaster import HIGH, LOW

# The fewest errors of which the 10th and 90th percentiles can be told.
ENOUGH_ERRORS = 9
# Half to double, where there is no error to learn from.
UNINFORMED = np.log([0.5, 2.0])


def error_quantiles(forecast: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """From [repo, origin, step, signal] to log ratios, [repo, 1, step, signal, (q10, q90)].

    A series with too few errors of its own takes those of all the repositories.
    """
    errors = np.moveaxis(np.log1p(actual) - np.log1p(forecast), 1, -1)
    own = _quantiles(errors)
    pooled = _quantiles(np.concatenate(errors, axis=-1))
    pooled = np.where(np.isnan(pooled), UNINFORMED, pooled)
    return np.where(np.isnan(own), pooled, own)[:, None]


def with_interval(forecast: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Adds the last axis of a prediction. The interval always holds the forecast."""
    low = np.expm1(np.log1p(forecast) + quantiles[..., 0].clip(max=0))
    high = np.expm1(np.log1p(forecast) + quantiles[..., 1].clip(min=0))
    return np.stack([forecast, low, high], axis=-1)


def _quantiles(errors: np.ndarray) -> np.ndarray:
    found = np.full((*errors.shape[:-1], 2), np.nan)
    enough = np.isfinite(errors).sum(axis=-1) >= ENOUGH_ERRORS
    if enough.any():
        # Weibull's positions cover a new error 80% of the time, even when the errors are few.
        found[enough] = quantile(
            errors[enough], np.array([LOW, HIGH]), axis=-1, method="weibull", nan_policy="omit"
        )
    return found
