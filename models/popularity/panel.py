"""Daily stars and forks of many repositories, and the bins that they fall into."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from models.errors import NotEnoughData
from models.popularity.horizons import BIN_DAYS

SIGNALS = ("stars", "forks")
# A bin with this many observed days is scaled up to ten as an input. It is never scored.
ENOUGH_DAYS = 7
# A series with no usable bin among this many is stale, and gets no forecast.
FRESH_BINS = 3


@dataclass(frozen=True)
class Panel:
    """Daily counts, [repo, day, signal], in whole bins from `start`. NaN is an unobserved day."""

    repos: list[str]
    signals: list[str]
    start: date
    counts: np.ndarray

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> "Panel":
        """Lay bins back from the last observed day. A negative day counts as zero."""
        signals = [name for name in SIGNALS if name in table and table[name].count()]
        if not signals:
            raise NotEnoughData(
                "No day has a count of stars or forks. Get their history with `gitevolve fetch`, "
                "or give daily counts with --counts."
            )
        table = table.drop_nulls("day").filter(pl.any_horizontal(pl.col(signals).is_not_null()))
        first, last = table.select(first=pl.min("day"), last=pl.max("day")).row(0)
        days = ((last - first).days + 1) // BIN_DAYS * BIN_DAYS
        start = last - timedelta(days - 1)
        table = table.filter(pl.col("day") >= start)
        repos = sorted(table["repo"].unique(), key=lambda repo: (repo.lower(), repo))
        rows = table["repo"].cast(pl.Enum(repos)).to_physical().to_numpy()
        columns = (table["day"] - start).dt.total_days().to_numpy()
        counts = np.full((len(repos), days, len(signals)), np.nan, np.float32)
        counts[rows, columns] = table.select(pl.col(signals).clip(0).cast(pl.Float32)).to_numpy()
        return cls(repos, signals, start, counts)

    @property
    def n_bins(self) -> int:
        """The number of bins."""
        return self.counts.shape[1] // BIN_DAYS

    def bin_start(self, number: int) -> date:
        """Return the first day of a bin."""
        return self.start + timedelta(BIN_DAYS * int(number))

    def before(self, number: int) -> "Panel":
        """Return the panel as it was when a bin began."""
        return replace(self, counts=self.counts[:, : number * BIN_DAYS])

    def only(self, repos: list[str]) -> "Panel":
        """Return the panel of these repositories, in this order."""
        if repos == self.repos:
            return self
        rows = {repo: row for row, repo in enumerate(self.repos)}
        return replace(self, repos=repos, counts=self.counts[[rows[repo] for repo in repos]])

    @cached_property
    def bins(self) -> np.ndarray:
        """What happened, [repo, bin, signal]. It is NaN unless all ten days were observed."""
        return self._by_bin.sum(axis=2, dtype=np.float64)

    @cached_property
    def estimates(self) -> np.ndarray:
        """What models see: `bins`, with those that lack a few days scaled up."""
        observed = np.isfinite(self._by_bin).sum(axis=2)
        total = np.nansum(self._by_bin, axis=2, dtype=np.float64)
        return np.where(observed >= ENOUGH_DAYS, total * BIN_DAYS / observed.clip(1), np.nan)

    def totals(self, origins: np.ndarray, days: Sequence[int]) -> np.ndarray:
        """Sum the `days` from each origin into [repo, origin, horizon, signal].

        A sum is NaN unless all its days were observed.
        """
        starts = BIN_DAYS * origins[:, None]

        def summed(daily: np.ndarray) -> np.ndarray:
            running = np.pad(daily.cumsum(axis=1, dtype=np.float64), ((0, 0), (1, 0), (0, 0)))
            return values_at(running, starts + np.array(days)) - values_at(running, starts)

        whole = summed(np.isnan(self.counts)) == 0
        return np.where(whole, summed(np.nan_to_num(self.counts)), np.nan)

    def fresh(self, origins: np.ndarray) -> np.ndarray:
        """Tell whether a series was observed shortly before each origin: [repo, origin, signal]."""
        return np.isfinite(windows(self.estimates, origins, FRESH_BINS)).any(axis=2)

    def top(self, count: int) -> list[str]:
        """Return the observed repositories with the most stars plus forks, ties going by name."""
        totals = np.nansum(self.counts, axis=(1, 2), dtype=np.float64)
        observed = np.isfinite(self.estimates).any(axis=(1, 2))
        ranked = np.argsort(-totals, kind="stable")
        return [self.repos[row] for row in ranked[observed[ranked]][:count]]

    @property
    def _by_bin(self) -> np.ndarray:
        return self.counts.reshape(len(self.repos), self.n_bins, BIN_DAYS, len(self.signals))


def values_at(values: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Return `values[:, numbers]` of [repo, time, signal], with NaN outside the data."""
    inside = (numbers >= 0) & (numbers < values.shape[1])
    return np.where(inside[..., None], values[:, np.where(inside, numbers, 0)], np.nan)


def windows(bins: np.ndarray, origins: np.ndarray, length: int) -> np.ndarray:
    """Return the bins just before each origin, oldest first: [repo, origin, length, signal]."""
    return values_at(bins, origins[:, None] + np.arange(-length, 0))


def ahead(bins: np.ndarray, origins: np.ndarray, steps: int) -> np.ndarray:
    """Return the bins from each origin on: [repo, origin, step, signal]."""
    return values_at(bins, origins[:, None] + np.arange(steps))


def carried_forward(bins: np.ndarray) -> np.ndarray:
    """Fill each unobserved bin with the last observed one, if there is any."""
    numbers = np.where(np.isfinite(bins), np.arange(bins.shape[1])[:, None], 0)
    return np.take_along_axis(bins, np.maximum.accumulate(numbers, axis=1), axis=1)
