"""A cohort's events, coverage and profiles before a moment."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from storage.actions import IS_ACTIVITY
from storage.actors import standard_login
from storage.errors import InputError
from storage.schema import PAPER_TYPES, Selection
from storage.store import cohorts
from storage.store.coverage import Coverage, cover
from storage.store.duplicates import activity_by_key, distinct
from storage.store.identity import Directory, owner_of
from storage.store.intervals import DAY_MICROS, whole
from storage.store.profiles import repo_profiles, user_profiles
from storage.store.snapshot import Snapshot

_COLUMNS = ["key", "type", "action", "actor", "created_at"]


def select(
    snapshot: Snapshot, directory: Directory, before: int, profiles_before: int
) -> Selection:
    """Return the repositories' history before a moment, with users' profiles as of another."""
    repos = known_repos(directory, before, "events")
    coverage = cover(snapshot, directory, before)
    scopes, intervals = coverage.scopes(repos["key"])
    observed = _observed_pieces(snapshot, directory, coverage, before)
    pieces, accounts = _numbered(observed, repos["key"])
    actors = _with_standard_logins(accounts)
    renamed = actors.filter(pl.col("actor").ne_missing(pl.col("known_as")))
    return Selection(
        repos=repos.with_columns(owner=owner_of(pl.col("repo")))
        .join(scopes, on="key")
        .join(repo_profiles(snapshot, directory, before), on="key", how="left")
        .sort("key"),
        events=_in_order(pieces, renamed.select("account", "known_as", is_renamed=True)),
        coverage=intervals,
        users=user_profiles(snapshot, actors, profiles_before),
    )


def _numbered(
    observed: Iterator[pl.DataFrame], keys: pl.Series
) -> tuple[list[pl.DataFrame], pl.DataFrame]:
    """Return the pieces with an `account` for each pair of id and login, and each pair's first row.

    Numbers in place of the repeated strings halve the memory, and are quicker to sort and join.
    """
    account = pl.struct("actor_id", "actor").hash()
    key, words = pl.col("key").cast(pl.Enum(keys)), pl.col("type", "action").cast(pl.Categorical)
    pieces, sightings = [], []
    for rows in observed:
        piece = rows.with_columns(key, words, account=account).sort("created_at")
        sightings.append(_first_rows(piece.select("account", "actor_id", "actor", "created_at")))
        pieces.append(piece.drop("actor_id"))
    return pieces, _first_rows(pl.concat(sightings))


def _first_rows(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("account").is_first_distinct())


def _with_standard_logins(accounts: pl.DataFrame) -> pl.DataFrame:
    """Add the login that each is `known_as`: its id's first, since no later event changes that."""
    named = accounts.drop_nulls(["actor_id", "actor"])
    ids = accounts["actor_id"].drop_nulls()
    renamed = named.filter(pl.col("actor_id").is_in(ids.filter(ids.is_duplicated()).implode()))
    firsts = renamed.sort("created_at", "actor").unique("actor_id", keep="first")
    known = accounts.join(firsts.select("actor_id", first="actor"), on="actor_id", how="left")
    return known.with_columns(known_as=standard_login(pl.coalesce("first", "actor")))


def _in_order(pieces: list[pl.DataFrame], renamed: pl.DataFrame) -> pl.DataFrame:
    """Join pieces that follow each other in time, emptying the list so that each is held once."""
    ordered = []
    while pieces:
        known = pieces.pop(0).join(renamed, "account", "left", maintain_order="left")
        actor = pl.when("is_renamed").then("known_as").otherwise("actor")
        known = known.with_columns(actor=actor).select(_COLUMNS)
        ordered.append(known.sort("created_at", "type", "action", "actor"))
    events = pl.concat(ordered)
    ordered.clear()
    # A stable sort by key. With the row in the low bits, numpy's far quicker plain sort does it.
    keys = events["key"].to_physical().to_numpy().astype(np.uint64)
    order = np.sort(keys << 32 | np.arange(len(keys), dtype=np.uint64)).astype(np.uint32)
    for name in _COLUMNS:
        events = events.with_columns(events[name].rechunk().gather(order))
    return events.cast(dict.fromkeys(["key", "type", "action"], pl.String))


def recent_events(
    snapshot: Snapshot, directory: Directory, since: int, before: int
) -> pl.DataFrame:
    """Count each repository's events of the modelled types in a period, those in gaps included."""
    rows = snapshot.events(before, since).filter(pl.col("type").is_in(PAPER_TYPES))
    counts = activity_by_key(directory.rows_of(rows, pl.col("created_at")))
    repos = known_repos(directory, before, "events").join(counts, on="key", how="left")
    return repos.select("repo", pl.col("events").fill_null(0)).sort("repo")


def last_whole_day(snapshot: Snapshot, directory: Directory, before: int) -> int:
    """Return the end of the last day on which some repository was observed throughout."""
    repos = known_repos(directory, before, "events")
    _, intervals = cover(snapshot, directory, before).scopes(repos["key"])
    pairs = intervals.select(pl.col("start", "end").to_physical()).unique().rows()
    ends = [end for pair in pairs for _, end in whole([pair], DAY_MICROS)]
    if not ends:
        raise InputError(
            "No whole day of the cohort is covered; `gitevolve status` shows what is. "
            "Add whole days with `gitevolve fetch`, `gitevolve backfill` or `gitevolve ingest`."
        )
    return max(ends) * DAY_MICROS


def known_repos(directory: Directory, before: int, *seen_in: str) -> pl.DataFrame:
    """Return key and repo of those with a row in these tables. Having none is an error."""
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
    """Return each counted event once, of these types or of all."""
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
