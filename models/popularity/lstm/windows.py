"""Draws windows to train and validate on. They end on any day, so every phase of a bin is seen."""

import numpy as np
import torch

from models.popularity.lstm.features import TOKENS, Features, token_ends
from models.popularity.lstm.module import Batch
from models.popularity.panel import BIN_DAYS, Panel

TRAINING_WINDOWS = 80
VALIDATION_WINDOWS = 1000
# Busy repositories make most of the error, so they are drawn nearly in proportion to their counts.
SIZE_POWER = 0.9


class Windows:
    """Bins that touch the days `held_out` are validated on, and never trained on."""

    def __init__(self, past: Panel, features: Features, steps: int, held_out: range) -> None:
        self._features, self._steps, self._held_out = features, steps, held_out
        observed = np.isfinite(past.counts).any(axis=2)
        self._first = observed.argmax(axis=1)
        self._stop = observed.shape[1] - observed[:, ::-1].argmax(axis=1)
        days = observed.sum(axis=1)
        size = BIN_DAYS * np.nansum(past.counts, axis=(1, 2), dtype=np.float64) / days.clip(1)
        self._weight = (size / len(past.signals) + 1) ** SIZE_POWER
        self._chance = _shares(self._weight * days)
        self._chance_held_out = self._weight * observed[:, held_out].sum(axis=1)

    def training(self, rng: np.random.Generator) -> Batch:
        rows = rng.choice(len(self._chance), TRAINING_WINDOWS, p=self._chance)
        # Windows may overhang the end, or the latest days would seldom be in one.
        overhang = TOKENS * BIN_DAYS // 2
        last_days = rng.integers(self._first[rows] + overhang, self._stop[rows] + overhang)
        (tokens, counts), bin_starts = self._batch(rows, last_days)
        touches = (bin_starts + BIN_DAYS > self._held_out.start) & (
            bin_starts < self._held_out.stop
        )
        return tokens, counts.masked_fill(touches[..., None], torch.nan)

    def validation(self, rng: np.random.Generator) -> list[Batch]:
        """Empty if nothing was observed on the held-out days."""
        if not self._chance_held_out.any():
            return []
        first, last = self._held_out.start, self._held_out.stop - BIN_DAYS
        rows = rng.choice(len(self._chance), VALIDATION_WINDOWS, p=_shares(self._chance_held_out))
        last_days = rng.integers(max(first, last - BIN_DAYS + 1), last + 1, len(rows)) - 1
        (tokens, counts), bin_starts = self._batch(rows, last_days)
        outside = (bin_starts < first) | (bin_starts > last)
        counts = counts.masked_fill(outside[..., None], torch.nan)
        return [(tokens, counts)] if counts.isfinite().any() else []

    def _batch(self, rows: np.ndarray, last_days: np.ndarray) -> tuple[Batch, torch.Tensor]:
        """And the first day of each target, [window, token, step]."""
        at = torch.from_numpy(rows), token_ends(torch.from_numpy(last_days))
        batch = self._features.tokens(*at), self._features.targets(*at, self._steps)
        return batch, at[1][..., None] + 1 + BIN_DAYS * torch.arange(self._steps)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()
