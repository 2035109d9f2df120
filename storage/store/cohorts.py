"""Turns a cohort's options into repositories of the store."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from storage.cohort import Cohort, load_cohort
from storage.errors import InputError
from storage.names import parse_owner, parse_repo
from storage.schema import TIME
from storage.store.duplicates import activity_by_key
from storage.store.identity import NAME, Directory, Wanted, find, owner_of
from storage.store.intervals import LATEST, moment
from storage.store.snapshot import Snapshot, when_empty
from storage.tables.repos import read_repo_list
from storage.workspace import Workspace

MAX_EVENTS = 20_000_000  # in a cohort, which is held in memory
MAX_UNCHOSEN_REPOS = 20_000

CHOOSE = "--repo, --owner, --repos-file, --description, --top, --sample or --cohort"

_TIME, _DAY = pl.col("created_at"), pl.col("day").cast(TIME)


class StoreTooLarge(InputError):
    """No cohort was chosen, and the store cannot be taken whole."""


def listed_repos(workspace: Workspace, cohort: Cohort) -> list[str]:
    """Return the names in the cohort's file and saved list."""
    from_file = read_repo_list(workspace.resolve(cohort.repos_file)) if cohort.repos_file else []
    return [*from_file, *(load_cohort(workspace, cohort.saved) if cohort.saved else [])]


def choose_among(
    repos: pl.Series, cohort: Cohort, listed: list[str], seed: int, holder: str
) -> tuple[pl.Series, list[str]]:
    """Return the cohort's repositories among plain names, and the listed names that are not there.

    This applies names, owners, lists and `sample` as the store does, to a table that is not stored.
    `holder` names that table in messages.
    """
    names = pl.DataFrame({"repo": repos.unique()}).with_columns(name=NAME).sort("name", "repo")
    required = _required(cohort)
    _refuse_unknown(_unseen(required, names), holder)
    wanted = _with_listed(required, listed)
    chosen = names.filter(wanted.matches()) if wanted != Wanted() else names
    if chosen.is_empty():
        raise InputError(f"{holder} holds none of the listed repositories. Check the list.")
    return _sample(chosen["repo"], cohort.sample, seed), sorted(_unseen(wanted, names).names)


@dataclass(frozen=True)
class Chooser:
    """Finds a cohort's repositories in a snapshot of the store."""

    workspace: Workspace
    snapshot: Snapshot
    cohort: Cohort
    ranked_by: list[str] | None = None  # the types that count towards `top`, if not all

    def __post_init__(self) -> None:
        if not any(part.table in ("events", "daily") for part in self.snapshot.parts):
            raise InputError(when_empty(self.snapshot.root))

    def missing(self) -> list[str]:
        """Return the listed names that the store has never seen, which are no error."""
        listed = frozenset(name.lower() for name in listed_repos(self.workspace, self.cohort))
        wanted = Wanted(names=listed)
        return sorted(_unseen(wanted, find(self.snapshot, wanted, LATEST).sightings).names)

    def directory(self, before: int, chosen_before: int, seed: int) -> Directory:
        """Return the cohort as known at `before`, narrowed on data from before `chosen_before`."""
        cohort = self.cohort
        if cohort.description is None and not cohort.top and not cohort.sample:
            directory = self._asked(before)
            if directory is None:
                self._refuse_large_store(before)
                directory = find(self.snapshot, None, before)
            return directory
        return find(self.snapshot, self._narrowed(chosen_before, seed), before)

    def _asked(self, before: int) -> Directory | None:
        cohort = self.cohort
        if not (cohort.repo or cohort.owner or cohort.repos_file or cohort.saved):
            return None
        required = _required(cohort)
        wanted = _with_listed(required, listed_repos(self.workspace, cohort))
        directory = find(self.snapshot, wanted, before)
        missing = _unseen(required, directory.sightings)
        if missing == Wanted():
            return directory
        # A store that ended here would refuse these, so looking later changes no result.
        later = find(self.snapshot, missing, LATEST)
        advice = ", or get the history with `gitevolve fetch`"
        _refuse_unknown(_unseen(missing, later.sightings), "The store", advice)
        ids = frozenset(later.sightings["repo_id"].drop_nulls())
        return find(self.snapshot, replace(wanted, ids=ids), before)

    def _narrowed(self, before: int, seed: int) -> Wanted:
        cohort = self.cohort
        pool = self._asked(before)
        if cohort.description is not None:
            keys = self._described(cohort.description, before)
            if pool is not None:
                keys &= set(pool.sightings["key"])
            if not keys:
                raise InputError(
                    f"No description of a stored repository matches {cohort.description!r}"
                    f"{until(before)}. `gitevolve profiles import` and `gitevolve fetch` add "
                    "descriptions."
                )
            if not (cohort.top or cohort.sample):
                return Wanted.of_keys(keys)
            pool = find(self.snapshot, Wanted.of_keys(keys), before)
        if cohort.top:
            ranked = self._activity(pool, before)
            chosen = ranked.top_k(cohort.top, by=["events", "key"], reverse=[False, True])["key"]
        else:
            chosen = self._active_keys(pool, before)
        return Wanted.of_keys(_sample(chosen.sort(), cohort.sample, seed))

    def _described(self, pattern: str, before: int) -> set[str]:
        try:
            pl.Series([""]).str.contains(pattern)
        except pl.exceptions.ComputeError as error:
            raise InputError(
                f"--description {pattern!r} is not a regular expression that can be used "
                f"(look-around and back-references are not supported): {error}"
            ) from error
        matches = pl.col("description").str.contains(f"(?i){pattern}")
        facts = self.snapshot.facts("repo_facts", before).filter(matches)
        described = facts.select("repo_id", "repo", "observed_at").collect()
        ids = frozenset(described["repo_id"].drop_nulls())
        names = described.filter(pl.col("repo_id").is_null()).select(NAME).to_series()
        found = find(self.snapshot, Wanted(ids, frozenset(names.drop_nulls())), before)
        return set(found.rows_of(described.lazy(), pl.col("observed_at"))["key"])

    def _active_keys(self, pool: Directory | None, before: int) -> pl.Series:
        """Return the keys that have any row. One row of an id shows that, so none are counted."""
        keyed = pool.rows_of if pool else self._keying(before)
        repo_id = pl.col("repo_id")
        keys = keyed(self._reported_days(before), _DAY)["key"].unique()
        for rows in self._ranked_slices(before):
            needed = rows.filter(repo_id.is_null() | repo_id.is_first_distinct())
            found = keyed(needed.select("repo_id", "repo", _TIME), _TIME)
            keys = keys.append(found["key"]).unique()
        return keys

    def _activity(self, pool: Directory | None, before: int) -> pl.DataFrame:
        """Return key and events. Sources that repeat each other do not raise a rank."""
        keyed = pool.rows_of if pool else self._keying(before)
        days = keyed(self._reported_days(before), _DAY)
        reported = days.group_by("key", "type", "day").agg(events=pl.max("count"))
        counts = [reported.group_by("key").agg(pl.sum("events"))]
        for rows in self._ranked_slices(before):
            events = keyed(rows, _TIME)
            if reported.height:  # a day's reported count stands for that day's events
                dated = events.with_columns(day=_TIME.dt.date())
                events = dated.join(reported, on=["key", "type", "day"], how="anti")
            counts.append(activity_by_key(events))
            if sum(map(len, counts[1:])) > len(counts[0]):
                counts = [pl.concat(counts).group_by("key").sum()]
        return pl.concat(counts).group_by("key").sum()

    def _reported_days(self, before: int) -> pl.LazyFrame:
        return self.snapshot.daily(before).filter(pl.col("type").is_in(self.ranked_by or []))

    def _ranked_slices(self, before: int) -> Iterator[pl.LazyFrame]:
        for rows in self.snapshot.event_slices(before):
            yield rows.filter(pl.col("type").is_in(self.ranked_by)) if self.ranked_by else rows

    def _keying(self, before: int) -> Callable[[pl.LazyFrame, pl.Expr], pl.DataFrame]:
        """Return a function that gives any rows of the store their keys."""
        rows = self.snapshot.events(before).filter(pl.col("repo_id").is_null())
        names = rows.select(NAME).unique().collect().to_series()
        directory = find(self.snapshot, Wanted(names=frozenset(names)), before)
        return lambda rows, time: directory.with_keys(rows.collect(), time)

    def _refuse_large_store(self, before: int) -> None:
        events, repos = 0, pl.DataFrame(schema={"repo": pl.String})
        if sum(part.rows for part in self.snapshot.event_parts(before)) <= MAX_UNCHOSEN_REPOS:
            return
        for rows in self.snapshot.event_slices(before):
            names = rows.select("repo").collect()
            events, repos = events + names.height, pl.concat([repos, names]).unique()
            if events > MAX_EVENTS or repos.height > MAX_UNCHOSEN_REPOS:
                raise StoreTooLarge(
                    f"The store has over {MAX_UNCHOSEN_REPOS:,} repositories or {MAX_EVENTS:,} "
                    f"events, too many to take whole. Choose some with {CHOOSE}."
                )


def until(before: int) -> str:
    """Return " before DATE" for a message, or nothing if there is no limit."""
    return "" if before == LATEST else f" before {moment(before):%Y-%m-%d}"


def _required(cohort: Cohort) -> Wanted:
    """Return the names and owners that must exist, unlike those of a list."""
    names = frozenset(parse_repo(text).lower() for text in cohort.repo)
    return Wanted(names=names, owners=frozenset(map(parse_owner, cohort.owner)))


def _with_listed(required: Wanted, listed: list[str]) -> Wanted:
    return replace(required, names=required.names | set(map(str.lower, listed)))


def _unseen(wanted: Wanted, seen: pl.DataFrame) -> Wanted:
    names = seen.select("name", owner=owner_of(pl.col("name")))
    return Wanted(
        names=wanted.names - set(names["name"]), owners=wanted.owners - set(names["owner"])
    )


def _refuse_unknown(unknown: Wanted, holder: str, advice: str = "") -> None:
    if unknown != Wanted():
        owners = [f"any repository of {owner}" for owner in sorted(unknown.owners)]
        names = ", ".join([*sorted(unknown.names), *owners])
        raise InputError(f"{holder} does not hold {names}. Check the spelling{advice}.")


def _sample(repos: pl.Series, size: int | None, seed: int) -> pl.Series:
    if not size or size >= len(repos):
        return repos
    return repos.gather(np.random.default_rng(seed).choice(len(repos), size, replace=False))
