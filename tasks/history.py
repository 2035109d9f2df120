"""The first stage of every model run: a cohort's history before an origin."""

from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl
from prefect.futures import PrefectFuture

from storage.cohort import Cohort
from storage.schema import Selection
from storage.store.cohorts import listed_repos
from storage.store.store import Store
from storage.workspace import Workspace
from tasks.runtime.result import Result
from tasks.runtime.stage import stage

_TABLES = [table.name for table in fields(Selection)]


def select_history(
    workspace: Workspace,
    cohort: Cohort,
    before: datetime,
    chosen_before: datetime | None = None,
    seed: int = 0,
    profiles_before: datetime | None = None,
) -> Result:
    """Return the cohort's history before a moment, as `Store.select` gives it, cached."""
    return history(**_request(workspace, cohort, before, chosen_before, seed, profiles_before))


def submit_history(
    workspace: Workspace, cohort: Cohort, before: datetime, chosen_before: datetime, seed: int
) -> PrefectFuture[Result]:
    """Start selecting the cohort's history before a moment, and return its future."""
    return history.submit(**_request(workspace, cohort, before, chosen_before, seed, None))


def data_end(workspace: Workspace, cohort: Cohort, seed: int) -> datetime:
    """Return the end of the last whole day that is covered for the cohort, cached."""
    found = find_end(**_cohort_in_store(workspace, cohort, seed))
    return datetime.fromisoformat((found / "end.txt").read_text())


def _request(
    workspace: Workspace,
    cohort: Cohort,
    before: datetime,
    chosen_before: datetime | None,
    seed: int,
    profiles_before: datetime | None,
) -> dict[str, Any]:
    """Return the stage's arguments, in one form for all requests that mean the same."""
    return _cohort_in_store(workspace, cohort, seed) | {
        "before": before,
        "chosen_before": chosen_before or before,
        "profiles_before": profiles_before or before,
    }


def _cohort_in_store(workspace: Workspace, cohort: Cohort, seed: int) -> dict[str, Any]:
    contents = [Store(workspace).version(), *listed_repos(workspace, cohort)]
    if cohort.repos_file:
        cohort = cohort.model_copy(update={"repos_file": workspace.resolve(cohort.repos_file)})
    seed = seed if cohort.sample else 0
    return {"workspace": workspace, "cohort": cohort, "seed": seed, "contents": contents}


@stage(name="end of the data", in_worker=False)
def find_end(
    out: Path, workspace: Workspace, cohort: Cohort, seed: int, contents: list[str]
) -> None:
    """Find where the cohort's data ends, which takes a search for its gaps."""
    (out / "end.txt").write_text(Store(workspace).end(cohort, seed).isoformat())


@stage(name="history {before:%Y-%m-%d}", in_worker=False)
def history(
    out: Path,
    workspace: Workspace,
    cohort: Cohort,
    before: datetime,
    chosen_before: datetime,
    profiles_before: datetime,
    seed: int,
    contents: list[str],
) -> None:
    """Select the cohort's events, coverage and profiles from the store.

    `contents` stands for the store and the cohort's lists in the cache key. So any add to the store
    selects again, but the same rows leave the later stages cached.
    """
    selection = Store(workspace).select(
        cohort, before, chosen_before=chosen_before, profiles_before=profiles_before, seed=seed
    )
    save_selection(selection, out)


def save_selection(selection: Selection, folder: Path) -> None:
    """Write each table of a selection to a Parquet file in the folder."""
    for name in _TABLES:
        # Row groups follow chunks, so one chunk makes the bytes depend on the rows alone.
        getattr(selection, name).rechunk().write_parquet(folder / f"{name}.parquet")


def load_selection(result: Result) -> Selection:
    """Return the selection that `save_selection` wrote."""
    return Selection(*(pl.read_parquet(result / f"{name}.parquet", glob=False) for name in _TABLES))
