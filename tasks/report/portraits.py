"""Loads what the portraits of a simulation's repositories are made from."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from models.history.history import History
from models.history.vocabulary import TYPES
from models.registry import distinct_paths
from models.report.portraits import ROLE_DAYS, portraits
from models.report.roles import describe_groups
from models.simulator.paths import Paths
from models.watch.names import TYPE_WORDS
from tasks.report.page import MOST_PORTRAITS
from tasks.simulation.inputs import load_embeddings, load_groups
from tasks.simulation.results import Sampled

DESCRIPTION_LENGTH = 200
PORTRAIT_SCRIPTS = ["portrait.js", "fan.js", "types.js"]


def facts(history: History) -> pl.DataFrame:
    description = pl.col("description").str.head(DESCRIPTION_LENGTH)
    return history.repos.select("repo", "language", description)


def portrayed(history: History, names: pl.Series) -> np.ndarray:
    """The numbers, ascending, of the first of `names` for which a report has room."""
    known = names.filter(names.is_in(history.repos["repo"].implode()))
    chosen = known.unique(maintain_order=True).head(MOST_PORTRAITS)
    return np.flatnonzero(history.repos["repo"].is_in(chosen.implode()).to_numpy())


def portrait_data(
    sampled: Sampled,
    history: History,
    repos: np.ndarray,
    forecast: pl.DataFrame,
    parts: Iterable[Paths],
    days: int,
    paths: int,
) -> dict[str, Any]:
    """What the scripts read. A baseline has neither groups nor embeddings."""
    roles = None
    if sampled.groups:
        users = load_groups(sampled.groups)
        roles = describe_groups(history, users.of_events(history), users.count)
    table = portraits(history, repos, forecast, parts, days, paths, roles)
    if sampled.embeddings:
        from models.report.similar import most_similar

        nearest = most_similar(load_embeddings(sampled.embeddings).of(history)[repos])
        table = table.with_columns(similar=pl.Series(nearest.tolist(), dtype=pl.List(pl.Int32)))
    return {
        "portraits": table,
        "roles": roles.words if roles else [],
        "roleDays": ROLE_DAYS,
        "types": TYPES,
        "typeWords": TYPE_WORDS,
        "model": sampled.model,
        "origin": sampled.origin.date(),
        "days": days,
        "futures": distinct_paths(sampled.model, paths),
    }
