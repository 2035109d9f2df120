"""The untrained forecasts that every model has to beat."""

import warnings
from abc import abstractmethod

import numpy as np

from models.popularity.forecaster import Forecaster
from models.popularity.intervals import error_quantiles, with_interval
from models.popularity.panel import Panel, ahead, carried_forward, windows


class Baseline(Forecaster):
    @abstractmethod
    def level(self, bins: np.ndarray, origins: np.ndarray) -> np.ndarray:
        """[repo, origin, signal]: the forecast of every step."""

    def fit(self, past: Panel, repos: list[str]) -> None:
        self._repos = repos
        bins, origins = past.only(repos).estimates, np.arange(1, past.n_bins)
        self._errors = error_quantiles(self._flat(bins, origins), ahead(bins, origins, self.steps))

    def predict(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        return with_interval(self._flat(panel.only(self._repos).estimates, origins), self._errors)

    def _flat(self, bins: np.ndarray, origins: np.ndarray) -> np.ndarray:
        return self.level(bins, origins)[:, :, None].repeat(self.steps, axis=2)


class LastBin(Baseline):
    def level(self, bins: np.ndarray, origins: np.ndarray) -> np.ndarray:
        return carried_forward(bins)[:, origins - 1]


class MedianOfFive(Baseline):
    def level(self, bins: np.ndarray, origins: np.ndarray) -> np.ndarray:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all unobserved
            return np.nanmedian(windows(bins, origins, 5), axis=2)


BASELINES: dict[str, type[Baseline]] = {"last": LastBin, "median5": MedianOfFive}
