"""The stages that turn each source into a data set of daily counts."""

from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from storage.cohort import Cohort
from storage.corpus import from_selection, read_dataset
from storage.store.store import Store
from storage.workspace import Workspace
from tasks.history import load_selection
from tasks.runtime.result import Result
from tasks.runtime.stage import stage


@dataclass(frozen=True)
class DataFiles:
    """A table or a corpus folder. The cache key covers the content of `files`."""

    path: str
    name: str
    files: list[Path]

    @classmethod
    def at(cls, path: Path) -> "DataFiles":
        """List what is read at `path`."""
        return cls(
            str(path), path.name, sorted(path.glob("*.parquet")) if path.is_dir() else [path]
        )


@stage(name="read {data.name}", in_worker=False)
def read_data(out: Path, data: DataFiles, left_out: list[str], before: date | None) -> None:
    """Write the data set of a table or a corpus folder."""
    dataset = read_dataset(Path(data.path)).without(left_out)
    (dataset.before(before) if before else dataset).save(out)


@stage(name="read the store", in_worker=False)
def read_store(
    out: Path, history: Result, space: Workspace, version: str, end: datetime, left_out: list[str]
) -> None:
    """Write the data set of a selected cohort. `version` puts the store in the cache key."""
    selection = load_selection(history)
    daily = Store(space).daily_counts(Cohort(repo=selection.repos["repo"].to_list()), end)
    from_selection(selection, daily).without(left_out).save(out)
