"""The first stage of every model run: a cohort's history before an origin."""

from dataclasses import fields
from datetime import datetime
from pathlib import Path

import polars as pl
from prefect.futures import PrefectFuture

from storage.cohort import Cohort
from storage.schema import Selection
from storage.store.cohorts import listed_repos
from storage.store.store import Store
from storage.workspace import Workspace
from tasks.runtime.stage import Result, stage

_TABLES = [table.name for table in fields(Selection)]


def select_history(
    workspace: Workspace,
    cohort: Cohort,
    before: datetime,
    chosen_before: datetime | None = None,
    seed: int = 0,
) -> Result:
    return history(*_arguments(workspace, cohort, before, chosen_before or before, seed))


def submit_history(
    workspace: Workspace, cohort: Cohort, before: datetime, chosen_before: datetime, seed: int
) -> PrefectFuture[Result]:
    return history.submit(*_arguments(workspace, cohort, before, chosen_before, seed))


def _arguments(
    workspace: Workspace, cohort: Cohort, before: datetime, chosen_before: datetime, seed: int
) -> tuple[object, ...]:
    """Any add to the store selects again, but the same rows leave the later stages cached."""
    contents = [Store(workspace).version(), *listed_repos(workspace, cohort)]
    if cohort.repos_file:
        cohort = cohort.model_copy(update={"repos_file": workspace.resolve(cohort.repos_file)})
    return workspace, cohort, before, chosen_before, seed if cohort.sample else 0, contents


@stage(name="history {before:%Y-%m-%d}", in_worker=False)
def history(
    out: Path,
    workspace: Workspace,
    cohort: Cohort,
    before: datetime,
    chosen_before: datetime,
    seed: int,
    contents: list[str],
) -> None:
    """`contents` is here for the cache key: it stands for the store and the cohort's lists."""
    selection = Store(workspace).select(cohort, before, chosen_before=chosen_before, seed=seed)
    save_selection(selection, out)


def save_selection(selection: Selection, folder: Path) -> None:
    for name in _TABLES:
        # Row groups follow chunks, so one chunk makes the bytes depend on the rows alone.
        getattr(selection, name).rechunk().write_parquet(folder / f"{name}.parquet")


def load_selection(result: Result) -> Selection:
    return Selection(*(pl.read_parquet(result / f"{name}.parquet", glob=False) for name in _TABLES))
