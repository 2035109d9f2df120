"""All that a report shows of one repository, for some of a cohort."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from models.history.history import History
from models.history.vocabulary import N_TYPES, RESERVED_GROUPS
from models.report.activity import daily_activity, recent_counts
from models.report.futures import condense
from models.report.roles import Roles
from models.simulator.paths import Paths
from models.simulator.summary import TOTAL

HISTORY_DAYS = 182
ROLE_DAYS = 90
ROLES_SHOWN = 6


def counted_types(history: History) -> np.ndarray:
    """Return [repos, types]: whether a chart of the history counts the type.

    It counts the types that are forecast, to be on their scale, or else any that were observed.
    """
    repos = np.arange(len(history))
    ever = history.observed.between(repos, 0 * repos, 0 * repos + history.origin)[:, :N_TYPES] > 0
    return np.where(history.forecast_types.any(axis=1, keepdims=True), history.forecast_types, ever)


def repo_details(
    history: History,
    repos: np.ndarray,
    forecast: pl.DataFrame,
    parts: Iterable[Paths],
    days: int,
    paths: int,
    roles: Roles | None,
) -> pl.DataFrame:
    """Return a row for each of `repos`, which ascend. `forecast` summarises the same paths."""
    of_group = roles.of_group if roles else np.zeros(RESERVED_GROUPS, np.int64)
    futures = condense(parts, repos, history.origin, days, paths, of_group)
    by_type = forecast.filter(pl.col("type") != TOTAL).select("mean", "q10", "q90")
    table = history.repos.select("repo")[repos].with_columns(
        *daily_activity(history, repos, counted_types(history)[repos], HISTORY_DAYS + days),
        fan=futures.fan,
        examples=pl.Series(futures.examples, dtype=pl.List(pl.List(pl.Int32))),
        before=recent_counts(history, repos, history.type, N_TYPES, days),
        **{
            column.name: column.round(2).reshape((len(history), N_TYPES)).gather(repos)
            for column in by_type
        },
    )
    if roles:
        lately = recent_counts(history, repos, roles.of_event, len(roles.words), ROLE_DAYS)
        table = table.with_columns(roles=_largest_roles(futures.by_role, lately))
    return table


def _largest_roles(expected: np.ndarray, lately: np.ndarray) -> np.ndarray:
    """Return [repos, roles shown, 3]: a role and its percentages of expected and recent events."""
    shares = [
        100 * counts / counts.sum(axis=1)[:, None].clip(1e-9) for counts in (expected, lately)
    ]
    largest = np.argsort(-sum(shares), axis=1, kind="stable")[:, :ROLES_SHOWN]
    percents = [np.take_along_axis(share, largest, 1).round().astype(int) for share in shares]
    return np.stack([largest, *percents], axis=2)
