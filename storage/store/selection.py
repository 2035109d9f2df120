"""A cohort's events, coverage and profiles before a moment."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from storage.actions import IS_ACTIVITY
from storage.actors import standard_login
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
    keys = pl.Enum(repos["key"])
    pieces, sightings = [], []
    for piece in _observed_pieces(snapshot, directory, coverage, before):
        sightings.append(piece.group_by("actor_id", "actor").agg(pl.col("created_at").min()))
        # Numbers in place of the repeated strings halve the memory, and are quicker to sort.
        pieces.append(piece.cast({"key": keys, "type": pl.Categorical, "action": pl.Categorical}))
    actors = _actors(pl.concat(sightings))
    renamed = actors.filter(pl.col("actor").ne_missing(pl.col("known_as")))
    return Selection(
        repos=repos.with_columns(owner=owner_of(pl.col("repo")))
        .join(scopes, on="key")
        .join(repo_profiles(snapshot, directory, before), on="key", how="left")
        .sort("key"),
        events=_in_order(pieces, renamed.with_columns(is_renamed=True)),
        coverage=intervals,
        users=user_profiles(snapshot, actors, before),
    )


def _in_order(pieces: list[pl.DataFrame], renamed: pl.DataFrame) -> pl.DataFrame:
    """`pieces` follow each other in time. The list is emptied, so that each is held only once."""
    ordered = []
    while pieces:
        known = pieces.pop(0).join(renamed, ["actor_id", "actor"], "left", nulls_equal=True)
        actor = pl.when("is_renamed").then("known_as").otherwise("actor")
        known = known.with_columns(actor=actor).select(_COLUMNS)
        ordered.append(known.sort("created_at", "type", "action", "actor"))
    events = pl.concat(ordered)
    ordered.clear()
    order = np.argsort(events["key"].to_physical().to_numpy(), kind="stable")
    for name in _COLUMNS:
        events = events.with_columns(events[name].rechunk().gather(order))
    return events.cast(dict.fromkeys(["key", "type", "action"], pl.String))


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
    return pl.concat(_observed_pieces(snapshot, directory, coverage, before, types))


def _observed_pieces(
    snapshot: Snapshot,
    directory: Directory,
    coverage: Coverage,
    before: int,
    types: list[str] | None = None,
) -> Iterator[pl.DataFrame]:
    if directory.sightings.filter(seen_in="events")["rows"].sum() > cohorts.MAX_EVENTS:
        raise InputError(
            f"The cohort has over {cohorts.MAX_EVENTS:,} stored events, too many to hold in "
            f"memory. Choose fewer repositories with {cohorts.CHOOSE}."
        )
    for rows in snapshot.event_slices(before):
        wanted = rows.filter(pl.col("type").is_in(types)) if types else rows
        keyed = directory.rows_of(wanted, pl.col("created_at"))
        yield distinct(coverage.observed(keyed)).filter(IS_ACTIVITY).select(*_COLUMNS, "actor_id")


def _actors(events: pl.DataFrame) -> pl.DataFrame:
    """actor_id, actor, known_as. The first login is used since no later event can change it."""
    seen = events.group_by("actor_id", "actor").agg(pl.col("created_at").min())
    named = seen.drop_nulls(["actor_id", "actor"])
    firsts = named.filter(pl.col("actor_id").is_duplicated()).sort("created_at", "actor")
    firsts = pl.concat([firsts, named]).unique("actor_id", keep="first")
    return seen.join(firsts.select("actor_id", first="actor"), on="actor_id", how="left").select(
        "actor_id", "actor", known_as=standard_login(pl.coalesce("first", "actor"))
    )
