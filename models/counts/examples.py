"""Draws past windows to learn from, varied so that the network meets every kind of history."""

from dataclasses import dataclass

import numpy as np
import torch

from models.counts.daily import EVENTS, DailyCounts
from models.counts.features import Inputs, Windows, with_outcomes
from models.history.observed import ANY
from models.history.vocabulary import DAY_SECONDS, MAX_HORIZON_DAYS, MEMORY_DAYS, N_TYPES

BATCH = 384
MOST_WEEKS = 600_000  # a larger source is sampled
BUSY_POWER = 0.6
MOST_SCALE = 8

Examples = tuple[Inputs, torch.Tensor]


@dataclass(frozen=True)
class Weeks:
    """The weeks in which a training window may start, and how often each is to be drawn."""

    repo: np.ndarray
    first_day: np.ndarray
    end: np.ndarray  # the day by which a window must be over
    weight: np.ndarray

    @classmethod
    def of(
        cls, counts: DailyCounts, first: np.ndarray, end: np.ndarray, rng: np.random.Generator
    ) -> "Weeks":
        """List each repository's observed weeks from `first` to `end`, favouring the busy ones.

        They are where forecasts differ most, but a few must not drown out the rest.
        """
        first = np.maximum(first, counts.birth + 1)
        end = np.minimum(end, counts.observed.last_seen() // DAY_SECONDS)
        weeks = ((end - first + 6) // 7).clip(0)
        number = np.sort(rng.choice(weeks.sum(), min(weeks.sum(), MOST_WEEKS), replace=False))
        repo = weeks.cumsum().searchsorted(number, "right")
        day = first[repo] + 7 * (number - (weeks.cumsum() - weeks)[repo])
        edges = np.column_stack([day - 56, day])
        recent = sum(
            counts.sums(repo, np.full_like(repo, kind), edges)[:, 0, EVENTS]
            for kind in counts.kinds
        )
        seen = counts.observed.between(repo, day * DAY_SECONDS, (day + 7) * DAY_SECONDS)[:, ANY] > 0
        weight = (np.minimum(recent, 2000) + 1.0) ** BUSY_POWER
        return cls(repo[seen], day[seen], end[repo][seen], weight[seen])

    @property
    def effective(self) -> float:
        """The number of equally weighted weeks that would tell as much."""
        return float(self.weight.sum() ** 2 / max((self.weight**2).sum(), 1e-12))


class WindowSampler:
    """Draws batches of windows of every length, with their outcomes."""

    def __init__(self, counts: DailyCounts, weeks: Weeks, varied: float) -> None:
        """`varied` is the chance that a type is hidden, is left unnamed, or a history cut short.

        Twice as often, all of a window's counts are multiplied.
        """
        self.counts, self.weeks, self.varied = counts, weeks, varied
        self._running = weeks.weight.cumsum()

    @property
    def is_empty(self) -> bool:
        """Whether there is no window to draw."""
        return not self.weeks.weight.any() or not len(
            self.windows(BATCH, np.random.default_rng(0)).repo
        )

    def windows(self, size: int, rng: np.random.Generator) -> Windows:
        """Draw up to `size` windows. A type counts where its past and its outcome were observed."""
        weeks = self.weeks
        row = self._running.searchsorted(np.sort(rng.random(size)) * self._running[-1])
        repo, end = weeks.repo[row], weeks.end[row]
        start = np.minimum(weeks.first_day[row] + rng.integers(7, size=size), end - 1)
        days = np.ceil(rng.lognormal(3, 1.2, size)).astype(np.int64)
        days = days.clip(1, np.minimum(end - start, MAX_HORIZON_DAYS))
        memory = np.exp(rng.uniform(np.log(7), np.log(3 * MEMORY_DAYS), size)).astype(np.int64)
        since = np.where(rng.random(size) < self.varied, start - memory, 0)

        opening = np.maximum(np.maximum(since, start - MEMORY_DAYS), self.counts.birth[repo])
        edges = np.column_stack([opening, start, start + days])
        types = np.zeros((size, N_TYPES), bool)
        for kind in self.counts.kinds:
            past, outcome = self.counts.days_observed(repo, np.full(size, kind), edges).T
            types[:, kind] = (past >= ((start - opening) / 2).clip(max=7)) & (outcome >= days / 2)
        shown = types & (rng.random(types.shape) >= self.varied)
        types = np.where(shown.any(axis=1, keepdims=True), shown, types)
        kept = types.any(axis=1)
        scale = np.where(rng.random(size) < 2 * self.varied, MOST_SCALE ** rng.random(size), 1)
        return Windows(*(field[kept] for field in (repo, start, days, types, since, scale)))

    def __call__(self, rng: np.random.Generator, size: int = BATCH) -> Examples:
        """Draw one batch."""
        while not len((windows := self.windows(size, rng)).repo):
            size *= 2
        inputs, outcomes = with_outcomes(self.counts, windows)
        unnamed = torch.from_numpy(rng.random(len(outcomes)) < self.varied)
        return inputs._replace(kind=inputs.kind.masked_fill(unnamed, N_TYPES)), outcomes


def joined(batches: list[Examples]) -> Examples:
    """Put several batches into one."""
    parts, windows = [], 0
    for inputs, outcomes in batches:
        parts.append((*inputs._replace(window=inputs.window + windows), outcomes))
        windows += len(inputs.shared)
    *fields, outcomes = (torch.cat(field) for field in zip(*parts, strict=True))
    return Inputs(*fields), outcomes
