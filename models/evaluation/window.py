"""Scores paths against what was observed in one window."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from models.evaluation import metrics
from models.evaluation.names import LOSSES
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, N_TYPES
from models.simulator.paths import Paths

ACTIVE_DAYS = 90


def _same_repos(past: History, later: History) -> np.ndarray:
    """[past repos]: each one's number later, or -1. A key may turn from a name into an id."""
    numbers = dict(zip(later.repos["repo"].str.to_lowercase(), range(len(later)), strict=True))
    numbers.update(zip(later.repos["key"], range(len(later)), strict=True))
    return np.array([numbers.get(key, -1) for key in past.repos["key"]])


def _gaps(paths: Paths) -> np.ndarray:
    return np.diff(paths.time)[(np.diff(paths.repo) == 0) & (np.diff(paths.path) == 0)]


def _tally(seconds: list[np.ndarray]) -> pl.DataFrame:
    return pl.DataFrame({"seconds": np.concatenate(seconds)}).group_by("seconds").len("count")


class Window:
    """Only what was observed is compared: other times and types are left out on both sides."""

    def __init__(self, past: History, later: History) -> None:
        self.past, self.later, self.number = past, later, _same_repos(past, later)
        self.days = (later.origin - past.origin) // DAY_SECONDS
        start, end = (np.full(len(past), history.origin) for history in (past, later))
        seen = later.observed.between(self.number, start, end)[:, :N_TYPES] > 0
        self.types = seen & past.forecast_types & (self.number >= 0)[:, None]
        self.scored = np.flatnonzero(self.types.any(axis=1))

        earlier = np.full(len(later), -1)
        earlier[self.number[self.scored]] = self.scored
        rows = np.flatnonzero((later.time >= past.origin) & (earlier[later.repo] >= 0))
        zero = np.zeros(len(rows), np.int64)
        real = Paths(earlier[later.repo[rows]], zero, later.type[rows], zero, later.time[rows])
        self.truth = self.observed(real.in_order())
        self.actual = [counts[..., 0] for counts in self._counts(self.truth, len(past), 1)]

    def observed(self, paths: Paths) -> Paths:
        observed = self.later.observed
        seen = observed.seen[observed.segment(self.number[paths.repo], paths.time), paths.type]
        return paths.take(seen & self.types[paths.repo, paths.type])

    def _counts(self, paths: Paths, repos: int, n: int) -> list[np.ndarray]:
        """[repos, types, paths] and [repos, days, paths]."""
        day = (paths.time - self.past.origin) // DAY_SECONDS
        return [
            np.bincount(
                (paths.repo * cells + cell) * n + paths.path, minlength=repos * cells * n
            ).reshape(repos, cells, n)
            for cell, cells in ((paths.type, N_TYPES), (day, self.days))
        ]

    def _losses(self, paths: Paths, repos: np.ndarray, n: int) -> np.ndarray:
        by_type, by_day = self._counts(
            paths._replace(repo=repos.searchsorted(paths.repo)), len(repos), n
        )
        real_types, real_days = (counts[repos] for counts in self.actual)
        total, real = by_type.sum(axis=1), real_types.sum(axis=1)
        return np.column_stack(
            [
                metrics.median_error(total, real),
                metrics.crps(total, real),
                metrics.crps(by_type, real_types).sum(axis=1),
                metrics.crps(by_day, real_days).sum(axis=1),
                metrics.quiet_brier(total, real),
                metrics.cover80(total, real),
            ]
        )

    def true_gaps(self) -> pl.DataFrame:
        return _tally([_gaps(self.truth)])

    def score(self, parts: Iterable[Paths], n: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Each repository's losses, and the gaps between events. No repository spans two parts."""
        nothing, everyone = Paths.joined([]), np.arange(len(self.past))
        losses = self._losses(nothing, everyone, 1)
        losses[:, -1] = metrics.cover80(np.zeros((1, n)), self.actual[0].sum(axis=1))
        gaps = [_tally([nothing.time])]
        for part in map(self.observed, parts):
            repos = np.unique(part.repo)
            losses[repos] = self._losses(part, repos, n)
            gaps.append(_tally([_gaps(part)]))
        # Coverage of a dormant repository's certain zero says little, and one path has no interval.
        active = np.unique(
            self.past.repo[self.past.time > self.past.origin - ACTIVE_DAYS * DAY_SECONDS]
        )
        losses[~np.isin(everyone, active) | (n == 1), -1] = np.nan
        table = pl.DataFrame(losses, [*LOSSES, "cover80"]).fill_nan(None)
        table = self.past.repos.select("key").hstack(table)[self.scored]
        return table, pl.concat(gaps).group_by("seconds").agg(pl.col("count").cast(pl.Int64).sum())
