"""The interfaces of popularity models. An origin is the number of the first bin to forecast."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import polars as pl

from models.popularity.panel import Panel

LOW, HIGH = 0.1, 0.9
DECILES = np.linspace(LOW, HIGH, 9)


class Forecaster(ABC):
    """A model of the next `steps` bins."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    @abstractmethod
    def fit(self, past: Panel, repos: list[str]) -> None:
        """Prepare to forecast `repos`, learning from any repository of the panel.

        A second fit keeps what the first one chose, such as an order or a width.
        """

    @abstractmethod
    def predict(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        """Forecast [repo, origin, step, signal, (forecast, q10, q90)] from earlier bins alone.

        A series that could not be fitted is NaN.
        """

    def choices(self) -> list[dict[str, object]]:
        """Return what fitting chose, as rows for the user."""
        return []

    def caveats(self, windows: pl.DataFrame) -> list[str]:
        """Return what the user must know about scores on `windows` (repo, first_day, last_day)."""
        return []


class TotalsForecaster(Forecaster):
    """A model that also forecasts sums. Their intervals cannot be added up from those of bins."""

    @abstractmethod
    def predict_totals(self, panel: Panel, origins: np.ndarray, days: Sequence[int]) -> np.ndarray:
        """Forecast [repo, origin, horizon, signal, decile] of the sum over each number of days."""
