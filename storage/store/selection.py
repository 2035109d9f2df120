"""A cohort's events, coverage and profiles before a moment."""

import polars as pl

from storage.errors import InputError
from storage.schema import Selection
from storage.store import cohorts
from storage.store.coverage import Coverage, cover
from storage.store.duplicates import distinct
from storage.store.identity import Directory, owner_of
from storage.store.intervals import DAY, whole
from storage.store.profiles import repo_profiles, user_profiles
from storage.store.snapshot import Snapshot

_COLUMNS = ["key", "type", "action", "actor", "created_at"]


def select(snapshot: Snapshot, directory: Directory, before: int) -> Selection:
    repos = known_repos(directory, before, "events")
    coverage = cover(snapshot, directory, before)
    scopes, intervals = coverage.scopes(repos["key"])
    events = observed_events(snapshot, directory, coverage, before)
    actors = _actors(events)
    return Selection(
        repos=repos.with_columns(owner=owner_of(pl.col("repo")))
        .join(scopes, on="key")
        .join(repo_profiles(snapshot, directory, before), on="key", how="left")
        .sort("key"),
        events=events.join(actors, on=["actor_id", "actor"], how="left", nulls_equal=True)
        .with_columns(actor="known_as")
        .select(_COLUMNS)
        .sort("key", "created_at", "type", "action", "actor"),
        coverage=intervals,
        users=user_profiles(snapshot, actors, before),
    )


def last_whole_day(snapshot: Snapshot, directory: Directory, before: int) -> int:
    """The end of the last day on which some type was observed throughout for some repository."""
    repos = known_repos(directory, before, "events")
    _, intervals = cover(snapshot, directory, before).scopes(repos["key"])
    pairs = intervals.select(pl.col("start", "end").to_physical()).unique().rows()
    ends = [end for pair in pairs for _, end in whole([pair], DAY)]
    if not ends:
        raise InputError(
            "No whole day of the cohort is covered; `gitevolve status` shows what is. "
            "Add whole days with `gitevolve fetch`, `gitevolve backfill` or `gitevolve ingest`."
        )
    return max(ends) * DAY


def known_repos(directory: Directory, before: int, *seen_in: str) -> pl.DataFrame:
    repos = directory.repos(*seen_in)
    if repos.is_empty():
        raise InputError(
            f"The store has no event of the cohort{cohorts.until(before)}. "
            "`gitevolve status` shows what it holds, and `gitevolve fetch` gets more."
        )
    return repos


def observed_events(
    snapshot: Snapshot,
    directory: Directory,
    coverage: Coverage,
    before: int,
    types: list[str] | None = None,
) -> pl.DataFrame:
    if directory.sightings.filter(seen_in="events")["rows"].sum() > cohorts.MAX_EVENTS:
        raise InputError(
            f"The cohort has over {cohorts.MAX_EVENTS:,} stored events, too many to hold in "
            f"memory. Choose fewer repositories with {cohorts.CHOOSE}."
        )
    pieces = []
    for rows in snapshot.event_slices(before):
        wanted = rows.filter(pl.col("type").is_in(types)) if types else rows
        keyed = directory.rows_of(wanted, pl.col("created_at"))
        pieces.append(distinct(coverage.observed(keyed)).select(*_COLUMNS, "actor_id"))
    return pl.concat(pieces)


def _actors(events: pl.DataFrame) -> pl.DataFrame:
    """actor_id, actor, known_as. The first login is used since no later event can change it."""
    seen = events.group_by("actor_id", "actor").agg(pl.col("created_at").min())
    first = pl.col("actor").drop_nulls().first().over("actor_id")
    return seen.sort("created_at", "actor").select(
        "actor_id",
        "actor",
        known_as=pl.when(pl.col("actor_id").is_null()).then("actor").otherwise(first),
    )
