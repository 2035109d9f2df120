"""The store's interface. Any number of processes may use one store at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import polars as pl

from storage.cohort import Cohort
from storage.errors import InputError
from storage.names import parse_repo, some_names
from storage.schema import Batch, Selection
from storage.store import adding, catalog, compaction, daily, export, roll, selection
from storage.store.adding import Tally
from storage.store.cohorts import Chooser, listed_repos
from storage.store.identity import Directory
from storage.store.intervals import LATEST, micros, moment
from storage.store.snapshot import Snapshot, opened, when_empty
from storage.store.sources import Source, read_sources
from storage.store.summary import Summary, summarise
from storage.workspace import Workspace


class Store:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.root = workspace.store

    def exists(self) -> bool:
        return (self.root / catalog.FILE).exists()

    @property
    def when_empty(self) -> str:
        return when_empty(self.root)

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
        with self._chosen(cohort, LATEST, None, seed) as found:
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
        with self._chosen(cohort, limit, chosen_before, seed) as found:
            return selection.select(*found, limit)

    def daily_counts(
        self,
        cohort: Cohort,
        before: datetime | None = None,
        seed: int = 0,
        chosen_before: datetime | None = None,
    ) -> pl.DataFrame:
        """repo, day, stars, forks. A null or a missing row is a day that was not observed.

        Here `top` ranks by stars and forks alone.
        """
        limit = micros(before) if before else LATEST
        with self._chosen(cohort, limit, chosen_before, seed, list(daily.SIGNALS)) as found:
            return daily.daily_counts(*found, limit)

    def missing(self, cohort: Cohort) -> list[str]:
        """A note for the user, if the cohort's file or saved list names unknown repositories."""
        if not (cohort.repos_file or cohort.saved):
            return []
        with opened(self.root) as snapshot:
            names = Chooser(self.workspace, snapshot, cohort).missing()
        if not names:
            return []
        return [f"Listed but not in the store, and so left out: {some_names(names)}."]

    def absent(self, cohort: Cohort, before: datetime) -> list[str]:
        """The repositories that the cohort names, and that have no event before a moment."""
        limit, named = micros(before), [parse_repo(text) for text in cohort.repo]
        listed = listed_repos(self.workspace, cohort)
        with opened(self.root) as snapshot:
            # As in a selection, only `repo` finds a repository by a name that it took later.
            lacking = roll.without_events(snapshot, named, limit, LATEST)
            lacking += roll.without_events(snapshot, listed, limit, limit)
        return sorted({name.lower(): name for name in lacking}.values())

    def held(self, cohort: Cohort) -> Cohort:
        """Without each `repo` that has no event at all, unless that would leave nothing chosen."""
        lacking = set(map(str.lower, self.absent(Cohort(repo=cohort.repo), moment(LATEST))))
        kept = [text for text in cohort.repo if parse_repo(text).lower() not in lacking]
        if kept or cohort.owner or cohort.repos_file or cohort.saved:
            return cohort.model_copy(update={"repo": kept})
        return cohort

    def closed(self, keys: pl.Series, before: datetime, latest: bool) -> dict[str, str]:
        """Which keys or lower-case names are archived or gone, at `before` or at the latest."""
        with opened(self.root) as snapshot:
            return roll.closed(snapshot, keys, micros(before), LATEST if latest else micros(before))

    def summary(self) -> Summary:
        with opened(self.root) as snapshot:
            return summarise(snapshot)

    def export(self, cohort: Cohort, path: Path, seed: int = 0) -> int:
        """Write the cohort's events, or with no choice made all events. Returns their number."""
        target = path.resolve()
        if target.is_relative_to(self.root.resolve()):
            raise InputError(f"{path} is inside the store. Export to another folder.")
        if target.exists() and str(target) in self.sources(str(target)):
            raise InputError(f"{path} was ingested, and would be overwritten. Choose another name.")
        with opened(self.root) as snapshot:
            chooser = Chooser(self.workspace, snapshot, cohort)
            if cohort == Cohort():
                return export.export(snapshot, None, path)
            directory = chooser.directory(LATEST, LATEST, seed)
            selection.known_repos(directory, LATEST, "events")
            return export.export(snapshot, directory, path)

    @contextmanager
    def _chosen(
        self,
        cohort: Cohort,
        before: int,
        chosen_before: datetime | None,
        seed: int,
        ranked_by: list[str] | None = None,
    ) -> Iterator[tuple[Snapshot, Directory]]:
        decided = min(before, micros(chosen_before)) if chosen_before else before
        with opened(self.root) as snapshot:
            chooser = Chooser(self.workspace, snapshot, cohort, ranked_by)
            yield snapshot, chooser.directory(before, decided, seed)
