"""Loads what the reports of `simulate` and `evaluate` chart for each repository."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from models.history.history import History
from models.history.vocabulary import TYPES
from models.registry import distinct_paths
from models.report.repo_details import ROLE_DAYS, repo_details
from models.report.roles import describe_groups
from models.simulator.paths import Paths
from models.watch.names import TYPE_WORDS
from tasks.report.page import MOST_CHARTED, PageContent
from tasks.simulation.inputs import load_embeddings, load_groups
from tasks.simulation.results import Sampled

DESCRIPTION_LENGTH = 200
SCRIPTS = ["repo_details.js", "fan.js", "types.js"]


def descriptions(history: History) -> pl.DataFrame:
    """Return each repository's language, and the beginning of its description."""
    description = pl.col("description").str.head(DESCRIPTION_LENGTH)
    return history.repos.select("repo", "language", description)


def charted_repos(history: History, names: pl.Series) -> np.ndarray:
    """Return the numbers, ascending, of the first of `names` for which a report has room."""
    known = names.filter(names.is_in(history.repos["repo"].implode()))
    chosen = known.unique(maintain_order=True).head(MOST_CHARTED)
    return np.flatnonzero(history.repos["repo"].is_in(chosen.implode()).to_numpy())


def details_content(
    sampled: Sampled,
    history: History,
    repos: np.ndarray,
    forecast: pl.DataFrame,
    parts: Iterable[Paths],
    days: int,
    paths: int,
) -> PageContent:
    """Return the charts of history and futures. A baseline has neither groups nor embeddings."""
    roles = None
    if sampled.groups:
        users = load_groups(sampled.groups)
        roles = describe_groups(history, users.of_events(history), users.count)
    table = repo_details(history, repos, forecast, parts, days, paths, roles)
    if sampled.embeddings:
        from models.report.similar import most_similar

        nearest = most_similar(
            history, repos, load_embeddings(sampled.embeddings).of(history)[repos]
        )
        table = table.with_columns(similar=pl.Series(nearest.tolist(), dtype=pl.List(pl.Int32)))
    shown = {"model": sampled.model, "days": days, "futures": distinct_paths(sampled.model, paths)}
    data = {
        "details": table,
        "roles": roles.words if roles else [],
        "roleDays": ROLE_DAYS,
        "types": TYPES,
        "typeWords": TYPE_WORDS,
        "origin": sampled.origin.date(),
    }
    return PageContent(SCRIPTS, data | shown, shown)
