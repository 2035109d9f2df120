"""Tasks that read users' files into the store, and the shards in which they run."""

import heapq
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from storage.archive.reader import is_archive
from storage.errors import InputError
from storage.git.local import is_clone
from storage.store.claims import claims
from storage.store.intervals import LATEST
from storage.store.snapshot import opened
from storage.store.store import Store
from storage.store.summary import Stretch, stretches
from storage.tables.columns import EVENT_TABLE
from storage.tables.events import has_event_ids
from storage.tables.folders import is_machine_shard, list_files, shard_pattern
from storage.tables.formats.pieces import read_pieces
from storage.tables.options import TableOptions
from storage.workspace import Workspace
from tasks.ingesting import Ingested, Unit, store_units
from tasks.runtime.futures import submittable
from tasks.runtime.run import current_run

# Enough shards to show progress and to end together, and few enough for Prefect's database.
SHARDS_A_WORKER = 12
MOST_SHARDS = 64
SMALLEST_SHARD = 16 << 20
MOST_FILES_PROBED = 200  # in a working copy, nearest to its top


def is_clone_without_events(workspace: Path, folder: Path) -> bool:
    """Say whether to read a folder's commits. Event files kept in git are read as files."""
    if not is_clone(folder):
        return False
    if not (folder / ".git").exists():
        return True
    with suppress(InputError):  # it has no data file
        files = sorted(list_files([folder], workspace).found, key=lambda path: len(path.parts))
        return not any(map(_holds_events, files[:MOST_FILES_PROBED]))
    return True


def _holds_events(path: Path) -> bool:
    with suppress(InputError):
        return is_archive(path) or any(True for _ in read_pieces(path, EVENT_TABLE))
    return False


def split_files(files: list[Path], workers: int) -> list[list[Unit]]:
    """Return shards of about equal size, the largest first."""
    sizes = {unit: sum(path.stat().st_size for path in unit) for unit in _units(files)}
    useful = min(sum(sizes.values()) // SMALLEST_SHARD, workers * SHARDS_A_WORKER, MOST_SHARDS)
    count = min(len(sizes), max(workers, useful // workers * workers))
    shards: list[tuple[int, int, list[Unit]]] = [(0, number, []) for number in range(count)]
    for unit in sorted(sizes, key=sizes.__getitem__, reverse=True):
        size, number, units = shards[0]
        units.append(unit)
        heapq.heapreplace(shards, (size + sizes[unit] + 1, number, units))
    return [sorted(units) for _, _, units in sorted(shards, reverse=True)]


def _units(files: list[Path]) -> list[Unit]:
    """Make an export without ids one unit, or its identical rows would pass for repeats."""
    exports = defaultdict(list)
    for path in files:
        exports[shard_pattern(path) if is_machine_shard(path) and path.is_file() else path].append(
            path
        )
    units: list[Unit] = []
    for paths in exports.values():
        if len(paths) > 1 and _lacks_ids(paths[0]):
            units.append(tuple(paths))
        else:
            units += [(path,) for path in paths]
    return units


def _lacks_ids(path: Path) -> bool:
    with suppress(InputError):  # the shard that reads the file reports it
        return not is_archive(path) and not has_event_ids(path)
    return False


@task(task_run_name="ingest shard {number}", cache_policy=NO_CACHE)
@submittable
def ingest_shard(
    workspace: Workspace,
    number: int,
    units: list[Unit],
    options: TableOptions,
    label: str | None,
    replace: bool,
) -> list[Ingested]:
    """Store the units in a worker process. A bad file is reported, and the others go on.

    `label` makes the tables parts of one.
    """
    job = partial(store_units, workspace, units, options, label, replace)
    return current_run().run_in_worker(job, store_units.__module__)


@task(task_run_name="compact", cache_policy=NO_CACHE)
def compact_store(workspace: Workspace) -> None:
    """Merge the store's small files."""
    Store(workspace).compact()


@task(task_run_name="find gaps", cache_policy=NO_CACHE)
def find_gaps(workspace: Workspace, tables: set[str]) -> list[Stretch]:
    """Return the gaps of the tables that have these sources."""
    # Damage elsewhere in the store is for `status` to report. These tables are stored all the same.
    with suppress(InputError), opened(workspace.store) as snapshot:
        every = claims(snapshot, LATEST)
        return stretches(c for c in every if any(entry.source in tables for entry in c.entries))
    return []
