"""Scores paths against what was observed in one window."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from models.actions.past import action_numbers
from models.evaluation.metrics import LOSSES, WindowCounts, cover80
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, N_TYPES
from models.simulator.paths import Paths

ACTIVE_DAYS = 90


def _same_repos(past: History, later: History) -> np.ndarray:
    """Return each past repository's later number, or -1. A key may turn from a name into an id."""
    numbers = dict(zip(later.repos["repo"].str.to_lowercase(), range(len(later)), strict=True))
    numbers.update(zip(later.repos["key"], range(len(later)), strict=True))
    return np.array([numbers.get(key, -1) for key in past.repos["key"]])


def _gaps(paths: Paths) -> np.ndarray:
    return np.diff(paths.time)[(np.diff(paths.repo) == 0) & (np.diff(paths.path) == 0)]


def _tally(seconds: np.ndarray) -> pl.DataFrame:
    tally = pl.DataFrame({"seconds": seconds}).group_by("seconds").len("count")
    return tally.cast(pl.Int64)


class Window:
    """The time between the end of one history and the end of a later one, and what happened in it.

    Only what was observed is compared: other times and types are left out on both sides.
    """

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
        real = real._replace(action=action_numbers(later.events[rows]))
        self.truth = self.observed(real.in_order())
        self.actual = WindowCounts(
            *(part[..., 0] for part in self._counts(self.truth, len(past), 1))
        )

    def observed(self, paths: Paths) -> Paths:
        """Return those of the events that would have been observed."""
        observed = self.later.observed
        seen = observed.seen[observed.segment(self.number[paths.repo], paths.time), paths.type]
        return paths.take(seen & self.types[paths.repo, paths.type])

    def _counts(self, paths: Paths, repos: int, n: int) -> WindowCounts:
        day = (paths.time - self.past.origin) // DAY_SECONDS
        by_type, by_day = (
            np.bincount(
                (paths.repo * cells + cell) * n + paths.path, minlength=repos * cells * n
            ).reshape(repos, cells, n)
            for cell, cells in ((paths.type, N_TYPES), (day, self.days))
        )
        return WindowCounts(by_type.sum(axis=1), by_type, by_day)

    def true_gaps(self) -> pl.DataFrame:
        """Count the real gaps between a repository's events, by their length in seconds."""
        return _tally(_gaps(self.truth))

    def score(self, parts: Iterable[Paths], n: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return the losses of each scored repository's `n` paths, and the count of their gaps."""
        # A repository that is in no part has only empty paths.
        nothing = Paths.joined([])
        silence = self._counts(nothing, len(self.past), 1)
        scores = {name: loss(silence, self.actual).astype(float) for name, loss in LOSSES.items()}
        covered, gaps = cover80(np.zeros((1, n)), self.actual.total), [_tally(nothing.time)]
        for part in map(self.observed, parts if len(self.scored) else ()):
            repos, row = np.unique(part.repo, return_inverse=True)
            forecast = self._counts(part._replace(repo=row), len(repos), n)
            truth = WindowCounts(*(counts[repos] for counts in self.actual))
            for name, loss in LOSSES.items():
                scores[name][repos] = loss(forecast, truth)
            covered[repos] = cover80(forecast.total, truth.total)
            gaps.append(_tally(_gaps(part)))
        # Coverage of a dormant repository's certain zero says little, and one path has no interval.
        lately = self.past.time > self.past.origin - ACTIVE_DAYS * DAY_SECONDS
        active = np.bincount(self.past.repo[lately], minlength=len(self.past)) > 0
        scores["cover80"] = np.where(active & (n > 1), covered, np.nan)
        table = self.past.repos.select("repo", "key", **scores).fill_nan(None)
        return table[self.scored], pl.concat(gaps).group_by("seconds").sum()
