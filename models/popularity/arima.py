"""pmdarima's auto-ARIMA, one for each series."""

import warnings
from collections.abc import Iterator

import numpy as np
import pmdarima
from scipy.stats import norm

from models.popularity.forecaster import HIGH, Forecaster
from models.popularity.panel import Panel

FEWEST_BINS = 10
# With a smaller share of its bins above zero, a series gets its mean or a smoothed level.
SPARSE_SHARE = 0.25


class Arima(Forecaster):
    """Fits each series by itself. Its intervals are Gaussian."""

    def __init__(self, steps: int) -> None:
        super().__init__(steps)
        self._fitted: dict[tuple[str, str], pmdarima.ARIMA | None] = {}

    def fit(self, past: Panel, repos: list[str]) -> None:
        """Fit one model to each signal of each repository."""
        self._repos = repos
        self._fitted = {
            key: _fit(series, like=self._fitted.get(key)) for key, _, series in self._series(past)
        }

    def predict(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        """Forecast the bins after each origin. A series that has no model gets NaN."""
        shape = len(self._repos), len(origins), self.steps, len(panel.signals), 3
        values = np.full(shape, np.nan)
        for key, (row, signal), series in self._series(panel):
            if (model := self._fitted[key]) is not None:
                values[row, :, :, signal] = _filtered(model, series, origins, self.steps)
        return values

    def choices(self) -> list[dict[str, object]]:
        """Return the order that was chosen for each series."""
        return [
            {"repo": repo, "signal": signal, "order": str(model.order) if model else None}
            for (repo, signal), model in self._fitted.items()
        ]

    def _series(
        self, panel: Panel
    ) -> Iterator[tuple[tuple[str, str], tuple[int, int], np.ndarray]]:
        bins = panel.only(self._repos).estimates
        for row, repo in enumerate(self._repos):
            for column, signal in enumerate(panel.signals):
                yield (repo, signal), (row, column), bins[row, :, column]


def _fit(series: np.ndarray, like: pmdarima.ARIMA | None) -> pmdarima.ARIMA | None:
    """Fit the order of `like`, or else choose one. Return None if the series cannot be fitted."""
    observed = np.flatnonzero(np.isfinite(series))
    if len(observed) < FEWEST_BINS or np.ptp(series[observed]) == 0:
        return None
    # The tests that choose the order cannot skip a bin. Forecasts do skip it.
    unbroken = np.interp(np.arange(observed[0], observed[-1] + 1), observed, series[observed])
    try:
        with warnings.catch_warnings(action="ignore"):
            like = _choose_order(unbroken) if like is None else like
            model = pmdarima.ARIMA(like.order, with_intercept=like.with_intercept)
            return model.fit(unbroken, cov_type="none")
    except (ValueError, np.linalg.LinAlgError):
        return None


def _choose_order(series: np.ndarray) -> pmdarima.ARIMA:
    """Return a model of which only the order and the intercept are to be used."""
    if np.mean(series > 0) < SPARSE_SHARE:
        drifts = pmdarima.arima.ndiffs(series, max_d=1) > 0
        return pmdarima.ARIMA((0, 1, 1) if drifts else (0, 0, 0), with_intercept=not drifts)
    # Candidates need only be ranked, so they have fewer parameters and stop sooner than a real fit.
    return pmdarima.auto_arima(
        series,
        seasonal=False,
        error_action="ignore",
        sarimax_kwargs={"concentrate_scale": True, "simple_differencing": True},
        cov_type="none",
        factr=1e10,
    )


def _filtered(
    model: pmdarima.ARIMA, series: np.ndarray, origins: np.ndarray, steps: int
) -> np.ndarray:
    """Forecast [origin, step, (forecast, q10, q90)] from one pass of the Kalman filter."""
    first = np.flatnonzero(np.isfinite(series))[0]
    fitted = model.arima_res_
    run = fitted.model.clone(series[first:]).filter(fitted.params, return_ssm=True)
    design, transition = run.design[0, :, 0], run.transition[..., 0]
    shock = run.selection[..., 0] @ run.state_cov[..., 0] @ run.selection[..., 0].T
    state = run.predicted_state.T[origins - first]
    covariance = np.moveaxis(run.predicted_state_cov, -1, 0)[origins - first]
    values = []
    for _ in range(steps):
        mean = state @ design
        reach = norm.ppf(HIGH) * np.sqrt((design @ covariance @ design).clip(0))
        values.append(np.stack([mean, mean - reach, mean + reach], axis=-1))
        state = state @ transition.T + run.state_intercept[:, 0]
        covariance = transition @ covariance @ transition.T + shock
    return np.stack(values, axis=1)
