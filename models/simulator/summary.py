"""Condenses paths into each repository's expected counts and intervals."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from models.evaluation.baselines import own_rates
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, N_TYPES, TYPES
from models.simulator.paths import Paths

TOTAL = "total"
_FIGURES = ("mean", "q10", "q50", "q90", "p_quiet", "baseline")


def _with_total(by_type: np.ndarray) -> np.ndarray:
    return np.concatenate([by_type, by_type.sum(axis=1, keepdims=True)], axis=1)


def summarise_paths(
    history: History, parts: Iterable[Paths], days: int, paths: int
) -> pl.DataFrame:
    """Return a row for each repository and type, and a total. What is unknown is null, not zero."""
    figures = np.zeros((len(history), N_TYPES + 1, len(_FIGURES)))
    figures[..., _FIGURES.index("p_quiet")] = 1
    for part in parts:
        repos, position = np.unique(part.repo, return_inverse=True)
        cell = (position * N_TYPES + part.type) * paths + part.path
        counts = np.bincount(cell, minlength=len(repos) * N_TYPES * paths)
        counts = _with_total(counts.reshape(len(repos), N_TYPES, paths))
        quantiles = np.quantile(counts, [0.1, 0.5, 0.9], axis=2, method="inverted_cdf")
        summary = [counts.mean(axis=2), *quantiles, (counts == 0).mean(axis=2)]
        figures[repos, :, :-1] = np.stack(summary, axis=2)
    rates = own_rates(history, np.arange(len(history))) * history.forecast_types
    figures[..., -1] = _with_total(rates * days * DAY_SECONDS)

    known = _with_total(history.forecast_types) > 0
    figures[~known] = np.nan
    status = np.where(known, "forecast", np.where(history.stale[:, None], "stale", "unobserved"))
    return (
        history.repos.select("repo")[np.arange(len(history)).repeat(N_TYPES + 1)]
        .with_columns(type=np.tile([*TYPES, TOTAL], len(history)), status=status.ravel())
        .hstack(pl.DataFrame(figures.reshape(-1, len(_FIGURES)), _FIGURES).fill_nan(None))
        .cast(dict.fromkeys(["q10", "q50", "q90"], pl.Int64))
    )
