"""The untrained forecasts that every model has to beat."""

import warnings
from collections.abc import Sequence

import numpy as np

from models.popularity.forecaster import DECILES, TotalsForecaster
from models.popularity.horizons import BIN_DAYS
from models.popularity.intervals import error_quantiles, with_interval
from models.popularity.panel import Panel, ahead, carried_forward, windows

# The errors of totals are taken from this many of the latest windows. Those of a project's first
# years, when it grew many times over, would make the intervals absurdly wide.
RECENT_WINDOWS = 72
# For the same reason, no decile of a total is further than this factor from the level.
LARGEST_ERROR = 2.0


class RecentLevel(TotalsForecaster):
    """Forecasts the mean or median of the last `bins` bins, as unsure as that has proved so far."""

    def __init__(self, steps: int, bins: int, median: bool = False) -> None:
        super().__init__(steps)
        self._bins, self._average = bins, np.nanmedian if median else np.nanmean

    def fit(self, past: Panel, repos: list[str]) -> None:
        """Keep the level at every past origin, whose errors give the intervals."""
        self._past = past.only(repos)
        self._past_origins = np.arange(1, past.n_bins)
        self._past_levels = self._levels(self._past, self._past_origins)

    def predict(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        """Forecast the level at each origin for every bin after it."""
        actual = ahead(self._past.estimates, self._past_origins, self.steps)
        errors = error_quantiles(self._past_levels, actual)
        return with_interval(self._levels(panel, origins).repeat(self.steps, axis=2), errors)

    def predict_totals(self, panel: Panel, origins: np.ndarray, days: Sequence[int]) -> np.ndarray:
        """Forecast each total from the level, with the spread of its recent errors."""
        lengths = np.array(days)[:, None] / BIN_DAYS
        actual = self._past.totals(self._past_origins, days)
        later_windows = np.isfinite(actual)[:, ::-1].cumsum(axis=1)[:, ::-1]
        actual[later_windows > RECENT_WINDOWS] = np.nan
        errors = error_quantiles(self._past_levels * lengths, actual, DECILES)
        # Centred, so that the median is the level itself and past growth is not taken to go on.
        errors = (errors - errors[..., [4]]).clip(-np.log(LARGEST_ERROR), np.log(LARGEST_ERROR))
        return np.expm1(np.log1p(self._levels(panel, origins) * lengths)[..., None] + errors)

    def _levels(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        """Return [repo, origin, 1, signal]. If none of the bins was observed, the last that was."""
        bins = panel.only(self._past.repos).estimates
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all unobserved
            levels = self._average(windows(bins, origins, self._bins), axis=2)
        return np.where(np.isnan(levels), carried_forward(bins)[:, origins - 1], levels)[:, :, None]
