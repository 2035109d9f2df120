"""Tasks that import facts about repositories and users."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE

from storage.errors import InputError
from storage.schema import Batch
from storage.store.store import Store
from storage.tables.ghtorrent.facts import FIRST_COLUMN, read_ghtorrent
from storage.tables.options import DateOrder
from storage.tables.profiles import read_profiles
from storage.workspace import Workspace


@dataclass
class Imported:
    """What one table, or one set of GHTorrent's dumps, added to the store."""

    name: str
    repos: int = 0
    users: int = 0
    skipped: int = 0
    most_followed: tuple[int, str] | None = None  # followers and login
    followed_first: bool | None = None  # how GHTorrent's followers were read, if they were


@task(task_run_name="import {path.name}", cache_policy=NO_CACHE)
def import_table(
    workspace: Workspace,
    path: Path,
    observed_at: datetime | None,
    date_order: DateOrder | None,
    replace: bool,
) -> Imported:
    """Store a table of facts about repositories or users."""
    batch = read_profiles(path, observed_at=observed_at, date_order=date_order)
    return _store(workspace, path.name, [batch], replace)


@task(task_run_name="import GHTorrent", cache_policy=NO_CACHE)
def import_ghtorrent(
    workspace: Workspace,
    paths: dict[str, Path],
    observed_at: datetime | None,
    swap_followers: bool | None,
) -> Imported:
    """Store the facts in GHTorrent's dumps, which `paths` gives by table."""
    batches = read_ghtorrent(
        paths, workspace.root, observed_at=observed_at, swap_followers=swap_followers
    )
    # A dump never changes, so a second import of it is a correction of the options.
    imported = _store(workspace, "GHTorrent", batches, replace=True)
    if not imported.repos + imported.users:
        raise InputError(f"{', '.join(map(str, paths.values()))}: no row could be read.")
    return imported


def _store(workspace: Workspace, name: str, batches: Iterable[Batch], replace: bool) -> Imported:
    imported = Imported(name)
    for batch in batches:
        Store(workspace).add(batch, replace)
        imported.repos += batch.repo_facts.height
        imported.users += batch.user_facts.height
        imported.skipped += batch.skipped
        if FIRST_COLUMN in batch.notes:
            imported.followed_first = batch.notes[FIRST_COLUMN] == "user_id"
        followed = batch.user_facts.filter(pl.col("followers") > 0).select("followers", "actor")
        for leader in followed.top_k(1, by="followers").rows():
            imported.most_followed = max(leader, imported.most_followed or leader)
    return imported
