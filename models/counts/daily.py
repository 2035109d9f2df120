"""Running totals by repository, type and day, from which any span's counts are two look-ups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from models.counts.calendar import is_weekend
from models.history.history import History
from models.history.observed import Observed
from models.history.pieces import by_repo
from models.history.vocabulary import ALL_DAYS, DAY_SECONDS, N_TYPES, TYPES

# What is summed over days. The root of a day's count is a measure that one burst hardly moves.
EVENTS, ROOTS, ACTIVE_DAYS, WEEKEND_ROOTS = range(4)
POWERS = np.array([1, 0.5, 0, 0.5])  # of a day's count, in each of those


def _cell(repo: np.ndarray, kind: np.ndarray, day: np.ndarray) -> np.ndarray:
    return (repo.astype(np.int64) * N_TYPES + kind) * ALL_DAYS + day


@dataclass(frozen=True)
class DailyCounts:
    """The counts of many repositories. A series is one type in one; days count from 1970."""

    cell: np.ndarray  # [active days of all series], ascending
    totals: np.ndarray  # [cells + 1, 4]: the sums before each cell
    birth: np.ndarray  # [repos]: the day of the first event
    observed: Observed

    @classmethod
    def of(cls, history: History) -> "DailyCounts":
        """Count a history's events by day."""
        pieces = [
            np.unique(_cell(*(column.to_numpy() for column in days)), return_counts=True)
            for events in by_repo(history.events)
            for days in [events.select("repo", "type", pl.col("time") // DAY_SECONDS)]
        ]
        cell, count = map(np.concatenate, zip(*pieces, strict=True))
        return cls._summed(cell, count, history.birth // DAY_SECONDS, history.observed)

    @classmethod
    def from_tables(cls, counts: pl.DataFrame, coverage: pl.DataFrame) -> "DailyCounts":
        """Index `counts` (repo, type, day, count) and `coverage` (repo, type, first_day, last_day).

        Repositories are numbered from 0, and each has a positive count.
        """
        kind = pl.col("type").cast(pl.Enum(TYPES)).to_physical()
        rows = counts.select(pl.col("repo"), kind, "day", "count").cast(pl.Int64)
        birth = rows.group_by("repo").agg(pl.min("day")).sort("repo")["day"].to_numpy()
        intervals = coverage.select(
            "type", scope="repo", start="first_day", end=pl.col("last_day") + pl.duration(days=1)
        )
        repo, kinds, day, count = rows.to_numpy().T
        observed = Observed.of(np.arange(len(birth)), intervals)
        return cls.from_rows(repo, kinds, day, count, birth, observed)

    @classmethod
    def from_rows(
        cls,
        repo: np.ndarray,
        kind: np.ndarray,
        day: np.ndarray,
        count: np.ndarray,
        birth: np.ndarray,
        observed: Observed,
    ) -> "DailyCounts":
        """Index positive counts, given in any order, with one for each series and day at most."""
        order = (cell := _cell(repo, kind, day)).argsort()
        return cls._summed(cell[order], count[order], birth, observed)

    @classmethod
    def _summed(
        cls, cell: np.ndarray, count: np.ndarray, birth: np.ndarray, observed: Observed
    ) -> "DailyCounts":
        # Whole hundredths add up exactly, so no series' sums depend on the series before it.
        roots = np.round(100 * np.sqrt(count))
        totals = np.zeros((len(cell) + 1, 4), np.int64)
        for column, daily in enumerate([count, roots, 1, roots * is_weekend(cell % ALL_DAYS)]):
            totals[1:, column] = daily
        return cls(cell, totals.cumsum(axis=0, out=totals), birth, observed)

    def rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return the repository, type, day and count of every active day."""
        series, day = np.divmod(self.cell, ALL_DAYS)
        return *np.divmod(series, N_TYPES), day, np.diff(self.totals[:, EVENTS])

    @cached_property
    def kinds(self) -> np.ndarray:
        """The types that were ever observed."""
        return np.flatnonzero(self.observed.seen[:, :N_TYPES].any(axis=0))

    def sums(self, repo: np.ndarray, kind: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Return [series, spans, 4]: the sums between `edges` [series, spans + 1]."""
        rows = self.cell.searchsorted(_cell(repo[:, None], kind[:, None], edges.clip(0)))
        return np.diff(self.totals.take(rows, axis=0), axis=1) * np.array([1, 0.01, 1, 0.01])

    def days_observed(self, repo: np.ndarray, kind: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Return [series, spans]: the days observed between `edges` [series, spans + 1]."""
        knots, running = self._observation
        block = (kind.astype(np.int64) * self._scopes + self.observed.repo_scope[repo]) * ALL_DAYS
        seconds = (block[:, None] + edges.clip(0)) * DAY_SECONDS
        return np.diff(np.interp(seconds, knots, running).round(), axis=1) / DAY_SECONDS

    def last_active(self, repo: np.ndarray, kind: np.ndarray, day: np.ndarray) -> np.ndarray:
        """Return each series' last day with an event before `day`, or a negative number."""
        first = _cell(repo, kind, 0 * day)
        row = self.cell.searchsorted(first + day) - 1
        return np.where(row >= 0, self.cell[row] - first, -1)

    @property
    def _scopes(self) -> int:
        return int(self.observed.scope[-1]) + 1

    @cached_property
    def _observation(self) -> tuple[np.ndarray, np.ndarray]:
        """The seconds observed so far, along one axis that runs through every type and scope."""
        observed, seen = self.observed, self.observed.seen[:, :N_TYPES].T
        kind, segment = np.nonzero(np.diff(seen, axis=1, prepend=False))
        block = (kind * self._scopes + observed.scope[segment]) * ALL_DAYS
        knots = np.append(-1, block * DAY_SECONDS + observed.start[segment])
        running = np.append([0, 0], np.cumsum(np.diff(knots[1:]) * seen[kind, segment][:-1]))
        return knots.astype(np.float64), running[: len(knots)].astype(np.float64)
