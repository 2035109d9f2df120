"""When each type of event was observed for each repository."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from models.history.vocabulary import ALL_SECONDS, N_TYPES, TYPES

ANY = N_TYPES  # the column for "at least one type"

Clock = Callable[[np.ndarray], np.ndarray]


def _seconds(time: np.ndarray) -> np.ndarray:
    return time.astype(np.float64)


@dataclass(frozen=True)
class Observed:
    """Each scope's time, cut into segments within which the same types are observed."""

    repo_scope: np.ndarray  # [repos]
    scope: np.ndarray  # [segments], ascending
    start: np.ndarray  # [segments]; a scope's first segment starts at 0 and its last never ends
    seen: np.ndarray  # [segments, types + 1]

    @classmethod
    def of(cls, repo_scope: np.ndarray, coverage: pl.DataFrame) -> "Observed":
        """Make the segments from each repository's scope and the store's coverage of the scopes."""
        scopes, dense = np.unique(repo_scope, return_inverse=True)
        rows = coverage.filter(pl.col("type").is_in(TYPES), pl.col("scope").is_in(scopes.tolist()))
        offset = np.searchsorted(scopes, rows["scope"].to_numpy()) * ALL_SECONDS
        kind = rows["type"].cast(pl.Enum(TYPES)).to_physical().to_numpy()
        opens, closes = (offset + rows[c].dt.epoch("s").to_numpy() for c in ("start", "end"))
        cuts = np.unique(np.concatenate([np.arange(len(scopes)) * ALL_SECONDS, opens, closes]))
        change = np.zeros((len(cuts), N_TYPES), np.int32)
        np.add.at(change, (np.searchsorted(cuts, opens), kind), 1)
        np.add.at(change, (np.searchsorted(cuts, closes), kind), -1)
        seen = change.cumsum(axis=0) > 0
        return cls(
            dense,
            cuts // ALL_SECONDS,
            cuts % ALL_SECONDS,
            np.column_stack([seen, seen.any(axis=1)]),
        )

    def before(self, time: int) -> "Observed":
        """Return the same with all observation ending at `time`."""
        kept = self.start < time
        scope, start, seen = self.scope[kept], self.start[kept], self.seen[kept]
        running = np.flatnonzero((np.diff(scope, append=-1) != 0) & seen[:, ANY])
        closed = ((scope, scope[running]), (start, time), (seen, False))
        return Observed(self.repo_scope, *(np.insert(a, running + 1, b, axis=0) for a, b in closed))

    @property
    def end(self) -> np.ndarray:
        """Each segment's end. A scope's last one, where nothing is seen, is given no length."""
        return np.maximum(np.append(self.start[1:], 0), self.start)

    def segment(self, repo: np.ndarray, time: np.ndarray) -> np.ndarray:
        """Return the number of the segment in which each repository and time lies."""
        cuts = self.scope * ALL_SECONDS + self.start
        return (
            np.searchsorted(cuts, self.repo_scope[repo] * ALL_SECONDS + time.clip(0), "right") - 1
        )

    def between(
        self, repo: np.ndarray, start: np.ndarray, end: np.ndarray, clock: Clock = _seconds
    ) -> np.ndarray:
        """Return the time [queries, types + 1] observed in each interval, measured by `clock`."""
        opened = clock(self.start)
        whole = (clock(self.end) - opened)[:, None] * self.seen
        earlier = whole.cumsum(axis=0) - whole

        def until(time: np.ndarray) -> np.ndarray:
            at = self.segment(repo, time)
            return earlier[at] + (clock(time) - opened[at])[:, None] * self.seen[at]

        return (until(end) - until(start)).clip(0)

    def stretches(self) -> pl.DataFrame:
        """Return each unbroken stretch in which a type was observed: scope, type, start, end."""
        change = np.diff(self.seen[:, :N_TYPES].T.astype(np.int8), prepend=0)
        (kind, opens), (_, closes) = np.nonzero(change > 0), np.nonzero(change < 0)
        return pl.select(
            scope=self.scope[opens],
            type=pl.Series(TYPES).gather(kind),
            start=self.start[opens],
            end=self.start[closes],
        )

    def last_seen(self) -> np.ndarray:
        """Return when the observation of each repository ended."""
        return self.start[np.searchsorted(self.scope, self.repo_scope, "right") - 1]
