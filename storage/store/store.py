"""The store's interface. Any number of processes may use one store at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from itertools import chain
from pathlib import Path

import polars as pl

from storage.cohort import Cohort
from storage.errors import InputError
from storage.names import parse_repo, some_names
from storage.schema import Batch, Selection
from storage.store import absences, adding, catalog, compaction, daily, export, selection
from storage.store.adding import Tally
from storage.store.cohorts import Chooser, listed_repos
from storage.store.damage import lacking_sources
from storage.store.faults import keeping_files
from storage.store.identity import Directory, Wanted, find
from storage.store.inspection import inspect, refuse_strays
from storage.store.intervals import LATEST, micros, moment
from storage.store.parts import Part
from storage.store.repair import Repair, repair
from storage.store.snapshot import Snapshot, exists, opened, when_empty
from storage.store.sources import Source, read_sources
from storage.store.summary import Summary, summarise
from storage.workspace import Workspace


class Store:
    """A workspace's events, coverage and profiles. Make a new one for each command."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.root = workspace.store

    def exists(self) -> bool:
        """Return whether anything was ever stored here."""
        return exists(self.root)

    @property
    def when_empty(self) -> str:
        """The message for a store that holds no events."""
        return when_empty(self.root)

    @cached_property
    def _damaged(self) -> list[Part]:
        """The damaged files, looked for only once since a backfill adds thousands of batches."""
        if not self.exists():
            return []
        with keeping_files(self.root):
            findings = inspect(self.root)
        refuse_strays(self.root, findings)
        return findings.damaged

    def add(self, batch: Batch, replace: bool = False, *, wary: bool = False) -> Tally:
        """Store a batch whole or not at all, adding to its source or else replacing it.

        `batch.events` is consumed first, so a generator may fill in the coverage, volume, counts,
        facts and notes as it goes. A `wary` add refuses to replace a source with far less.
        """
        return adding.add(self.root, batch, replace, damaged=self._damaged, wary=wary)

    def compact(self) -> None:
        """Make reading quicker and free space. What is read does not change."""
        compaction.compact(self.root)

    def repair(self) -> Repair:
        """Recover the files that the catalog does not list, and give up those that are damaged."""
        if not self.exists():
            raise InputError(self.when_empty)
        return repair(self.root)

    def sources(self, prefix: str = "") -> dict[str, Source]:
        """Return the sources whose names begin with `prefix`, by name."""
        lacking = lacking_sources(self.root, self._damaged).values()
        with catalog.reading(self.root) as db:
            sources = read_sources(db, prefix)
        for name in sources.keys() & chain(*lacking):
            sources[name].lost = True
        return sources

    def version(self) -> str:
        """Return a token that changes with every add."""
        with catalog.reading(self.root) as db:
            return str(db.execute("SELECT token FROM version").fetchone()[0])

    def end(self, cohort: Cohort, seed: int = 0) -> datetime:
        """Return the end of the last whole day covered for the cohort."""
        with self._chosen(cohort, LATEST, None, seed) as found:
            return moment(selection.last_whole_day(*found, LATEST))

    def select(
        self,
        cohort: Cohort,
        before: datetime,
        *,
        chosen_before: datetime | None = None,
        profiles_before: datetime | None = None,
        seed: int = 0,
    ) -> Selection:
        """Return the cohort's history. Nothing from `before` on has any effect on it.

        Description, top and sample are decided on data before `chosen_before`, if that is earlier.
        Users' profiles are those known at `profiles_before`, if that is earlier.
        """
        limit = micros(before)
        with self._chosen(cohort, limit, chosen_before, seed) as found:
            return selection.select(*found, limit, min(limit, micros(profiles_before or before)))

    def recent_events(
        self,
        cohort: Cohort,
        since: datetime,
        before: datetime,
        chosen_before: datetime | None = None,
        seed: int = 0,
    ) -> pl.DataFrame:
        """Return repo and events: a count over a short period, far quicker than a selection."""
        with self._chosen(cohort, micros(before), chosen_before, seed) as found:
            return selection.recent_events(*found, micros(since), micros(before))

    def daily_counts(
        self,
        cohort: Cohort,
        before: datetime | None = None,
        seed: int = 0,
        chosen_before: datetime | None = None,
    ) -> pl.DataFrame:
        """Return repo, day, stars and forks. A null or a missing row is an unobserved day.

        Here `top` ranks by stars and forks alone.
        """
        limit = micros(before) if before else LATEST
        with self._chosen(cohort, limit, chosen_before, seed, list(daily.SIGNALS)) as found:
            return daily.daily_counts(*found, limit)

    def known_totals(self, repos: list[str], before: datetime | None = None) -> pl.DataFrame:
        """Return repo, type (stars or forks), observed_at and the last total seen."""
        limit = micros(before) if before else LATEST
        with opened(self.root) as snapshot:
            directory = find(snapshot, Wanted(names=frozenset(map(str.lower, repos))), limit)
            return daily.known_totals(snapshot, directory, limit)

    def missing(self, cohort: Cohort) -> list[str]:
        """Return a note if the cohort's file or saved list names unknown repositories."""
        if not (cohort.repos_file or cohort.saved):
            return []
        with opened(self.root) as snapshot:
            names = Chooser(self.workspace, snapshot, cohort).missing()
        if not names:
            return []
        return [f"Listed but not in the store, and so left out: {some_names(names)}."]

    def absent(self, cohort: Cohort, before: datetime) -> list[str]:
        """Return the repositories that the cohort names and that have no event before a moment."""
        limit, named = micros(before), [parse_repo(text) for text in cohort.repo]
        listed = listed_repos(self.workspace, cohort)
        with opened(self.root) as snapshot:
            # As in a selection, only `repo` finds a repository by a name that it took later.
            lacking = absences.without_events(snapshot, named, limit, LATEST)
            lacking += absences.without_events(snapshot, listed, limit, limit)
        return sorted({name.lower(): name for name in lacking}.values())

    def drop_unknown_repos(self, cohort: Cohort) -> Cohort:
        """Return the cohort without each `repo` that has no event, unless nothing would be left."""
        lacking = set(map(str.lower, self.absent(Cohort(repo=cohort.repo), moment(LATEST))))
        kept = [text for text in cohort.repo if parse_repo(text).lower() not in lacking]
        if kept or cohort.owner or cohort.repos_file or cohort.saved:
            return cohort.model_copy(update={"repo": kept})
        return cohort

    def closed(self, keys: pl.Series, before: datetime, latest: bool) -> dict[str, str]:
        """Map archived or gone repositories to their state, at `before` or else at the latest.

        A repository is given by its key, or by its name in lower case.
        """
        with opened(self.root) as snapshot:
            return absences.closed(
                snapshot, keys, micros(before), LATEST if latest else micros(before)
            )

    def abrupt_ends(self, keys: pl.Series, end: datetime) -> dict[str, datetime]:
        """Map the keys of a cohort whose data stops at `end` to the times of their abrupt ends.

        A selection at `end` cannot show those, since its table only goes on afterwards.
        """
        with opened(self.root) as snapshot:
            return absences.abrupt_ends(snapshot, keys, micros(end))

    def summary(self) -> Summary:
        """Return what the store holds and where its gaps are."""
        with opened(self.root) as snapshot:
            return summarise(snapshot)

    def export(self, cohort: Cohort, path: Path, seed: int = 0) -> int:
        """Write the cohort's events, or all if nothing is chosen, and return their number."""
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
