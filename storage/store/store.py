"""The store's interface. Any number of processes may use one store at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import polars as pl

from storage.cohort import Cohort
from storage.schema import Batch, Selection
from storage.store import adding, catalog, compaction, daily, selection
from storage.store.adding import Tally
from storage.store.cohorts import Chooser
from storage.store.identity import Directory
from storage.store.intervals import LATEST, micros, moment
from storage.store.snapshot import Snapshot, opened
from storage.store.sources import Source, read_sources
from storage.workspace import Workspace


class Store:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.root = workspace.store

    def add(self, batch: Batch, replace: bool = False) -> Tally:
        """Store a batch whole or not at all, adding to its source or else replacing it.

        `batch.events` is consumed first, so a generator may fill in the coverage, volume, counts,
        facts and notes as it goes.
        """
        return adding.add(self.root, batch, replace)

    def compact(self) -> None:
        """Make reading quicker and free space. What is read does not change."""
        compaction.compact(self.root)

    def sources(self, prefix: str = "") -> dict[str, Source]:
        with catalog.reading(self.root) as db:
            return read_sources(db, prefix)

    def version(self) -> str:
        """Changes with every add."""
        with catalog.reading(self.root) as db:
            return str(db.execute("SELECT token FROM version").fetchone()[0])

    def end(self, cohort: Cohort, seed: int = 0) -> datetime:
        """The end of the last whole day covered for the cohort."""
        with self._chosen(cohort, LATEST, LATEST, seed) as found:
            return moment(selection.last_whole_day(*found, LATEST))

    def select(
        self,
        cohort: Cohort,
        before: datetime,
        *,
        chosen_before: datetime | None = None,
        seed: int = 0,
    ) -> Selection:
        """Nothing from `before` on has any effect on the result.

        Description, top and sample are decided on data before `chosen_before`, if that is earlier.
        """
        limit = micros(before)
        with self._chosen(
            cohort, limit, min(limit, micros(chosen_before or before)), seed
        ) as found:
            return selection.select(*found, limit)

    def daily_counts(
        self, cohort: Cohort, before: datetime | None = None, seed: int = 0
    ) -> pl.DataFrame:
        """repo, day, stars, forks. A null or a missing row is a day that was not observed."""
        limit = micros(before) if before else LATEST
        with self._chosen(cohort, limit, limit, seed) as found:
            return daily.daily_counts(*found, limit)

    @contextmanager
    def _chosen(
        self, cohort: Cohort, before: int, chosen_before: int, seed: int
    ) -> Iterator[tuple[Snapshot, Directory]]:
        with opened(self.root) as snapshot:
            chooser = Chooser(self.workspace, snapshot, cohort)
            yield snapshot, chooser.directory(before, chosen_before, seed)
