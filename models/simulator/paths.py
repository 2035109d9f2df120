"""Simulated futures, as the simulator and the baselines hand them over."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Paths(NamedTuple):
    """One entry for each event. A path with no entry is an empty path."""

    repo: np.ndarray
    path: np.ndarray
    type: np.ndarray
    group: np.ndarray
    time: np.ndarray

    @classmethod
    def joined(cls, parts: Iterable["Paths"]) -> "Paths":
        empty = [np.zeros(0, np.int64)] * len(cls._fields)
        return cls(*(np.concatenate(field) for field in zip(empty, *parts, strict=True)))

    def take(self, rows: np.ndarray) -> "Paths":
        return Paths(*(field[rows] for field in self))

    def in_order(self) -> "Paths":
        return self.take(np.lexsort((self.time, self.path, self.repo)))

    def repeated(self, distinct: int, wanted: int) -> "Paths":
        """Cycles through the `distinct` paths until there are `wanted`."""
        firsts = range(0, wanted, distinct)
        copies = Paths.joined(self._replace(path=self.path + first) for first in firsts)
        return copies.take(copies.path < wanted).in_order()
