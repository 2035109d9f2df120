"""Synthetic daily counts."""

from datetime import date

import numpy as np
import polars as pl

from models.popularity.panel import Panel

START = date(2023, 1, 1)


def panel_of(counts):
    counts = np.asarray(counts, np.float32)
    repos = [f"owner{row % 2}/repo{row:03}" for row in range(len(counts))]
    return Panel(repos, ["stars", "forks"][: counts.shape[2]], START, counts)


def panel_of_bins(bins):
    """From [repo, bin, signal]. Each bin's count falls on its first day."""
    bins = np.asarray(bins, float)
    return panel_of(np.kron(bins, np.eye(10)[:, :1][None]))


def drifting(repos, days, seed=0, signals=2):
    """Poisson counts around a level that wanders."""
    rng = np.random.default_rng(seed)
    level = rng.uniform(2, 4, (repos, 1, 1)) + rng.normal(0, 0.02, (repos, days, 1)).cumsum(axis=1)
    return panel_of(rng.poisson(np.exp(level) / [1, 5][:signals]))


def table_of(panel):
    repos, days, _ = panel.counts.shape
    signals = {
        name: pl.Series(panel.counts[..., column].ravel(), nan_to_null=True).cast(pl.Int64)
        for column, name in enumerate(panel.signals)
    }
    day = np.tile(np.datetime64(panel.start) + np.arange(days), repos)
    return pl.DataFrame({"repo": np.repeat(panel.repos, days), "day": day, **signals})
