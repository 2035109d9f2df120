"""An index of things that happened in repositories, for counting them between any two days."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from models.history.vocabulary import ALL_DAYS, DAY_SECONDS

CELL = pl.col("repo").cast(pl.Int64) * ALL_DAYS + pl.col("time") // DAY_SECONDS


@dataclass(frozen=True)
class Marks:
    """Things that happened, each in one repository on one day. Times are midnights."""

    cell: np.ndarray  # the `CELL` of each, ascending

    @classmethod
    def of(cls, events: pl.DataFrame) -> "Marks":
        """Make a mark for each event. The events are sorted by repository and time."""
        return cls(events.select(CELL).to_series().to_numpy())

    @cached_property
    def daily(self) -> "Marks":
        """One mark for each day that has any."""
        return Marks(self.cell[np.diff(self.cell, prepend=-1) > 0])

    @property
    def repo(self) -> np.ndarray:
        """The repository of each mark."""
        return self.cell // ALL_DAYS

    @property
    def time(self) -> np.ndarray:
        """The midnight at which each mark's day begins."""
        return self.cell % ALL_DAYS * DAY_SECONDS

    def position(self, repo: np.ndarray, time: np.ndarray) -> np.ndarray:
        """Return how many marks, of all repositories, come before each repository and time."""
        return np.searchsorted(self.cell, repo * ALL_DAYS + (time // DAY_SECONDS).clip(0))

    def between(self, repo: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Count each repository's marks from `start` up to `end`."""
        return self.position(repo, end) - self.position(repo, start)

    def last(self, repo: np.ndarray, time: np.ndarray, nth: int = 1) -> np.ndarray:
        """Return the day of each repository's nth last mark before `time`, or -1."""
        cell = np.append(-1, self.cell)[(self.position(repo, time) - nth + 1).clip(0)]
        return np.where(cell // ALL_DAYS == repo, cell % ALL_DAYS * DAY_SECONDS, -1)
