"""Draws the windows to pretrain on. They end on any day, so every phase of a bin is seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import torch

from models.popularity.horizons import BIN_DAYS
from models.popularity.lstm.features import TOKENS, Tokens, both_signals, on_token_days, tokenise
from models.popularity.lstm.levels import rolling
from models.popularity.lstm.network import STEPS, TOTAL_DAYS
from models.popularity.panel import ENOUGH_DAYS, Panel

MOST_WINDOWS = 100_000
OBSERVED_DAYS_PER_WINDOW = 10
# Busy repositories make most of the error, so their days are drawn more often.
SIZE_POWER = 0.8
REPOS_AT_ONCE = 200


@dataclass(frozen=True)
class Examples:
    """Windows of tokens, what followed each token, and where they came from."""

    tokens: Tokens
    targets: torch.Tensor  # [window, token, signal, target], NaN if unobserved
    repo: np.ndarray  # [window], a row of `seen`
    seen: pl.DataFrame  # repo, first_day, last_day


def draw_examples(panels: Sequence[Panel], rng: np.random.Generator) -> Examples:
    """Draw a bounded number of windows from all the panels together."""
    groups = [
        panel.only(panel.repos[at : at + REPOS_AT_ONCE])
        for panel in panels
        for at in range(0, len(panel.repos), REPOS_AT_ONCE)
    ]
    days = np.concatenate([np.isfinite(group.counts).any(axis=2).sum(axis=1) for group in groups])
    sums = np.concatenate([np.nansum(group.counts, axis=(1, 2)) for group in groups])
    chance = (BIN_DAYS * sums / days.clip(1) / 2 + 1) ** SIZE_POWER * days
    windows = min(MOST_WINDOWS, 1 + days.sum() // OBSERVED_DAYS_PER_WINDOW)
    draws = rng.multinomial(windows, chance / chance.sum())

    of_group = np.split(draws, np.cumsum([len(group.repos) for group in groups])[:-1])
    parts = [_draw(*each, rng) for each in zip(groups, of_group, strict=True) if each[1].any()]
    tokens, targets, seen = zip(*parts, strict=True)
    return Examples(
        Tokens(*map(torch.cat, zip(*tokens, strict=True))),
        torch.cat(targets),
        np.arange(np.count_nonzero(draws)).repeat(draws[draws > 0]),
        pl.concat(seen),
    )


def _draw(
    panel: Panel, draws: np.ndarray, rng: np.random.Generator
) -> tuple[Tokens, torch.Tensor, pl.DataFrame]:
    """Draw from each repository its number of `draws`."""
    panel = panel.only([repo for repo, drawn in zip(panel.repos, draws, strict=True) if drawn])
    counts = both_signals(panel)
    observed = np.isfinite(counts).any(axis=2)
    first, stop = observed.argmax(axis=1), observed.shape[1] - observed[:, ::-1].argmax(axis=1)
    rows = np.arange(len(counts)).repeat(draws[draws > 0])
    # Windows may overhang the end, or the latest days would seldom be in one.
    last_days = rng.integers(first[rows], stop[rows]) + TOKENS * BIN_DAYS // 2
    start = np.datetime64(panel.start)
    seen = {"repo": panel.repos, "first_day": start + first, "last_day": start + stop - 1}
    tokens = tokenise(counts, panel.start, rows, last_days)
    return tokens, _targets(counts, rows, last_days), pl.DataFrame(seen)


def _targets(counts: np.ndarray, rows: np.ndarray, last_days: np.ndarray) -> torch.Tensor:
    """Return the bins and totals after each token. Those that lack a few days are scaled up."""

    def summed(days: int) -> np.ndarray:
        return days * rolling(counts, days, fewest=days * ENOUGH_DAYS // BIN_DAYS).clip(0)

    bins = summed(BIN_DAYS)
    following = [
        *(on_token_days(bins, rows, last_days, BIN_DAYS * step) for step in STEPS),
        *(on_token_days(summed(days), rows, last_days, days) for days in TOTAL_DAYS),
    ]
    targets = np.stack(following, axis=-1)
    targets[np.isnan(on_token_days(bins, rows, last_days))] = np.nan
    return torch.from_numpy(targets)
