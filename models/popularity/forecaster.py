"""The interface of every popularity model. An origin is the number of the first bin to forecast."""

from abc import ABC, abstractmethod

import numpy as np

from models.popularity.panel import Panel

LOW, HIGH = 0.1, 0.9


class Forecaster(ABC):
    def __init__(self, steps: int) -> None:
        self.steps = steps

    @abstractmethod
    def fit(self, past: Panel, repos: list[str]) -> None:
        """Prepare to forecast `repos`, learning from any repository of the panel.

        A second fit keeps what the first one chose, such as an order or a width.
        """

    @abstractmethod
    def predict(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        """[repo, origin, step, signal, (forecast, q10, q90)], from the bins before each origin.

        A series that could not be fitted is NaN.
        """

    def choices(self) -> list[dict[str, object]]:
        """What fitting chose, as rows for the user."""
        return []
