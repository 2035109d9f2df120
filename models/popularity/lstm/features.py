"""Turns a panel into tokens. A token describes the ten days that end on any chosen day."""

from typing import NamedTuple

import numpy as np
import torch

from models.popularity.lstm.levels import log_daily, log_levels, rolling, surprises, weekday_effect
from models.popularity.lstm.peers import Peers
from models.popularity.panel import BIN_DAYS, ENOUGH_DAYS

TOKENS = 12
# The last days are, like the levels, candidates for what the next bin will be.
CANDIDATE_DAYS = 4


class Tokens(NamedTuple):
    """Each field is [window, token, ...]. Ratios and levels are logs."""

    own: torch.Tensor  # [feature]
    others: torch.Tensor  # [feature]
    anchor: torch.Tensor  # [signal]
    candidates: torch.Tensor  # [signal, candidate], as ratios to the anchor


class Features:
    """Without `peers`, they are found in these counts."""

    def __init__(self, counts: np.ndarray, peers: Peers | None = None) -> None:
        levels = log_levels(counts)
        anchor = levels[..., 0]
        surprise = surprises(counts, anchor)
        self.peers = peers or Peers.find(surprise, anchor)
        cohort, nearby = self.peers.surprises(surprise, anchor)

        self._levels = _by_day(levels)
        self._usual_day = _by_day(log_daily(anchor))
        self._weekdays = _by_day(weekday_effect(surprise))
        self._bins = _by_day(BIN_DAYS * rolling(counts, BIN_DAYS, fewest=ENOUGH_DAYS))
        self._days = _ten_days(np.log1p(counts))
        self._cohort = _ten_days(cohort.mean(axis=-1))[0]
        self._nearby = _ten_days(nearby.mean(axis=-1))
        self._nearby_bin = _by_day(rolling(nearby, BIN_DAYS))
        self._length = counts.shape[1]

    def tokens(self, rows: torch.Tensor, ends: torch.Tensor) -> Tokens:
        """Of the repositories `rows` [window], on the days `ends` [window, token]."""
        at = rows[:, None], self._index(ends)
        levels = self._levels[at]
        anchor = levels[..., 0]
        days = self._days[at] - self._usual_day[at][..., None]
        observed = days.isfinite().float().mean(dim=-1)
        ratios = torch.cat([levels - anchor[..., None], days], dim=-1).nan_to_num()
        summary = [(anchor - 4) / 2, 3 * self._weekdays[at], 1 - observed]
        own = torch.cat([ratios.flatten(2), *summary], dim=-1).nan_to_num()
        others = 2 * torch.cat([self._cohort[at[1]], self._nearby[at], self._nearby_bin[at]], -1)
        candidates = torch.cat([ratios[..., : levels.shape[-1]], ratios[..., -CANDIDATE_DAYS:]], -1)
        return Tokens(own, others.nan_to_num(), anchor.nan_to_num(), candidates)

    def targets(self, rows: torch.Tensor, ends: torch.Tensor, steps: int) -> torch.Tensor:
        """[window, token, step, signal]: the bins after each token, NaN if either is unobserved."""
        later = ends[..., None] + BIN_DAYS * torch.arange(steps + 1)
        bins = self._bins[rows[:, None, None], self._index(later)]
        return bins[:, :, 1:].where(bins[:, :, :1].isfinite(), torch.nan)

    def _index(self, days: torch.Tensor) -> torch.Tensor:
        return torch.where((days >= 0) & (days < self._length), days + 1, 0)


def token_ends(last_days: torch.Tensor) -> torch.Tensor:
    return last_days[:, None] - BIN_DAYS * torch.arange(TOKENS - 1, -1, -1)


def _by_day(values: np.ndarray, unobserved_days: int = 1) -> torch.Tensor:
    """Index 0 stands for every day outside the data."""
    widths = [(unobserved_days if axis == 1 else 0, 0) for axis in range(values.ndim)]
    padded = np.pad(values.astype(np.float32, copy=False), widths, constant_values=np.nan)
    return torch.from_numpy(padded)


def _ten_days(values: np.ndarray) -> torch.Tensor:
    """A view indexed as `_by_day`, whose last axis is the ten days that end there."""
    return _by_day(values, BIN_DAYS).unfold(1, BIN_DAYS, 1)
