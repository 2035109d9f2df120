"""Time measured in average days of activity, so that a Sunday night is short."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.history.vocabulary import HOUR_SECONDS


@dataclass(frozen=True)
class Clock:
    """Called with times, it gives its readings: the average days of activity since `start`."""

    start: int
    readings: np.ndarray  # at `start` and after each hour; strictly increasing

    @cached_property
    def _pace(self) -> np.ndarray:
        """The clock stands still after its last reading."""
        return np.diff(self.readings, append=self.readings[-1])

    def __call__(self, time: np.ndarray) -> np.ndarray:
        hours = np.maximum((time - self.start) / HOUR_SECONDS, 0)
        whole = hours.astype(np.int64)
        hours -= whole
        hours *= self._pace.take(whole, mode="clip")
        return hours + self.readings.take(whole, mode="clip")

    def time_at(self, reading: np.ndarray) -> np.ndarray:
        """Return the times at which the clock shows these readings."""
        whole = (np.searchsorted(self.readings, reading) - 1).clip(0, len(self.readings) - 2)
        before = self.readings[whole]
        return self.start + HOUR_SECONDS * (
            whole + (reading - before) / (self.readings[whole + 1] - before)
        )
