"""Time measured in average days of activity, so that a Sunday night is short."""

from dataclasses import dataclass

import numpy as np

from models.history.vocabulary import HOUR


@dataclass(frozen=True)
class Clock:
    start: int
    readings: np.ndarray  # at `start` and after each hour; strictly increasing

    def __call__(self, time: np.ndarray) -> np.ndarray:
        hours = ((time - self.start) / HOUR).clip(0, len(self.readings) - 1)
        whole = np.minimum(hours.astype(np.int64), len(self.readings) - 2)
        before = self.readings[whole]
        return before + (hours - whole) * (self.readings[whole + 1] - before)

    def time_at(self, reading: np.ndarray) -> np.ndarray:
        whole = (np.searchsorted(self.readings, reading) - 1).clip(0, len(self.readings) - 2)
        before = self.readings[whole]
        return self.start + HOUR * (
            whole + (reading - before) / (self.readings[whole + 1] - before)
        )
