"""Simulated futures, as the simulator and the baselines hand them over."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from models.actions.vocabulary import ACTIONS, NO_ACTION
from models.history.history import as_datetime
from models.history.vocabulary import TYPES, UNKNOWN_GROUP


class Paths(NamedTuple):
    """Simulated events as parallel arrays. A path with no event in them is an empty path."""

    repo: np.ndarray
    path: np.ndarray
    type: np.ndarray
    group: np.ndarray
    time: np.ndarray
    action: np.ndarray = np.zeros(0, np.int8)  # left out by a simulator that gives none

    @classmethod
    def joined(cls, parts: Iterable["Paths"]) -> "Paths":
        """Put parts one after the other."""
        empty = cls(*[np.zeros(0, np.int64)] * 5)
        fields = zip(empty, *(part.filled() for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))

    @classmethod
    def at_uniform_times(
        cls, repos: np.ndarray, counts: np.ndarray, start: int, end: int, rng: np.random.Generator
    ) -> "Paths":
        """Scatter `counts` [repos, paths, types] events of unknown users between two times."""
        repo, path, kind = (axis.repeat(counts[counts > 0]) for axis in np.nonzero(counts))
        time = start + rng.integers(end - start, size=len(repo))
        return cls(repos[repo], path, kind, np.full(len(repo), UNKNOWN_GROUP), time)

    def filled(self) -> "Paths":
        """Return the same events, with `NO_ACTION` for each if their actions were left out."""
        if len(self.action):
            return self
        return self._replace(action=np.full(len(self.repo), NO_ACTION, np.int8))

    def to_frame(self, names: pl.Series) -> pl.DataFrame:
        """Return repo, path, type, group, created_at and action, given the repositories' names."""
        return pl.DataFrame(self.filled()._asdict()).select(
            repo=names.gather(self.repo),
            path=pl.col("path").cast(pl.Int32),
            type=pl.Series(TYPES).gather(self.type),
            group=pl.col("group").cast(pl.Int16),
            created_at=as_datetime(pl.col("time")),
            action=pl.lit(pl.Series([*ACTIONS, None])).gather(pl.col("action")),
        )

    def take(self, rows: np.ndarray) -> "Paths":
        """Return some of the events."""
        return Paths(*(field[rows] for field in self.filled()))

    def in_order(self) -> "Paths":
        """Return the events sorted by repository, path and time."""
        return self.take(np.lexsort((self.time, self.path, self.repo)))

    def repeated(self, distinct: int, wanted: int) -> "Paths":
        """Cycle through the `distinct` paths until there are `wanted`."""
        firsts = range(0, wanted, distinct)
        copies = Paths.joined(self._replace(path=self.path + first) for first in firsts)
        return copies.take(copies.path < wanted).in_order()
