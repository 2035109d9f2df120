"""Counts what paths open, close and merge, and condenses that into intervals."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from models.actions.past import recorded_actions
from models.actions.vocabulary import ACTIONS, NO_ACTION, QUANTITIES, SUBJECTS
from models.history.history import History
from models.simulator.paths import Paths


def known_quantities(history: History) -> np.ndarray:
    """Tell which quantities [repos, quantities] follow from the actions that the source records."""
    recorded = recorded_actions(history)
    return np.column_stack(
        [recorded[:, each.subject, each.needs].all(axis=1) for each in QUANTITIES.values()]
    )


def count_quantities(part: Paths, paths: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the repositories with events of issues or pull requests, and two arrays about them.

    The first has the values [repos, quantities, paths]. The second [repos, quantities] tells which
    of those mean nothing, because the simulator gave none of their events an action.
    """
    part = part.take(np.isin(part.type, SUBJECTS))
    repos, row = np.unique(part.repo, return_inverse=True)
    shape = len(repos), len(SUBJECTS), len(ACTIONS) + 1, paths
    cell = np.ravel_multi_index(
        (row, part.type == SUBJECTS[1], part.action, part.path), shape, mode="wrap"
    )
    counts = np.bincount(cell, minlength=np.prod(shape)).reshape(shape)
    values = [
        sum(sign * counts[:, each.subject, action] for action, sign in each.terms.items())
        for each in QUANTITIES.values()
    ]
    named = counts[:, :, :NO_ACTION].sum(axis=(2, 3))
    unnamed = (counts[:, :, NO_ACTION].sum(axis=2) > 0) & (named == 0)
    return repos, np.stack(values, 1), unnamed[:, [each.subject for each in QUANTITIES.values()]]


def summarise_actions(history: History, parts: Iterable[Paths], paths: int) -> pl.DataFrame:
    """Return repo, quantity, mean, q10, q50 and q90. What cannot be known has no row."""
    known = known_quantities(history)
    figures = np.zeros((*known.shape, 4))
    for part in parts:
        repos, values, unnamed = count_quantities(part, paths)
        quantiles = np.quantile(values, [0.1, 0.5, 0.9], axis=2, method="inverted_cdf")
        figures[repos] = np.stack([values.mean(axis=2), *quantiles], axis=2)
        known[repos] &= ~unnamed
    repo, quantity = np.nonzero(known)
    mean, q10, q50, q90 = figures[known].T
    return pl.select(
        repo=history.repos["repo"].gather(repo),
        quantity=pl.Series(list(QUANTITIES)).gather(quantity),
        mean=mean,
        q10=q10.astype(np.int64),
        q50=q50.astype(np.int64),
        q90=q90.astype(np.int64),
    )
