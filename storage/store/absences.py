"""Which of the repositories asked for the store lacks, which have closed, and which break off."""

from datetime import datetime

import polars as pl

from storage.store.coverage import cover
from storage.store.identity import NAME, Wanted, find
from storage.store.intervals import DAY_MICROS, LATEST
from storage.store.profiles import repo_profiles
from storage.store.snapshot import Snapshot

_IS_CLOSED = pl.col("state").is_in(["archived", "gone"])


def without_events(snapshot: Snapshot, names: list[str], before: int, as_of: int) -> list[str]:
    """Return the names whose repository, as known at `as_of`, had no event before `before`."""
    if not names:
        return []
    spelled = {name.lower(): name for name in names}
    seen = find(snapshot, Wanted(names=frozenset(spelled)), as_of).sightings
    early = (pl.col("seen_in") == "events") & (pl.col("first").to_physical() < before)
    held = set(seen.filter(early.any().over("key"))["name"])
    return [spelled[name] for name in sorted(spelled.keys() - held)]


def closed(snapshot: Snapshot, keys: pl.Series, before: int, as_of: int) -> dict[str, str]:
    """Map archived or deleted repositories to their state at `as_of`, by their keys at `before`.

    A name in lower case stands for the key, as a repository without events is in no selection.
    """
    facts = snapshot.facts("repo_facts", as_of).filter(_IS_CLOSED).select("repo_id", NAME).collect()
    if facts.is_empty():
        return {}
    wanted = Wanted(frozenset(facts["repo_id"].drop_nulls()), frozenset(facts["repo"].drop_nulls()))
    directory = find(snapshot, wanted, before)
    states = repo_profiles(snapshot, directory, as_of).filter(_IS_CLOSED).select("key", "state")
    named = states.join(directory.repos("repo_facts"), on="key").select(NAME.alias("key"), "state")
    asked = pl.concat([states, named]).filter(pl.col("key").is_in(keys.implode()))
    return dict(asked.sort("key").rows())


def abrupt_ends(snapshot: Snapshot, keys: pl.Series, end: int) -> dict[str, datetime]:
    """Map keys to the times at which their data ends abruptly, as only rows after `end` show."""
    later = end + DAY_MICROS  # the day after the last whole one may be there in part
    if not any(
        entry.kind == "table" and entry.overlaps(later, LATEST) for entry in snapshot.entries
    ):
        return {}
    plans = cover(snapshot, find(snapshot, Wanted.of_keys(keys), LATEST), LATEST).plans
    return dict(plans.select("key", "data_ends_at").drop_nulls().sort("key").rows())
