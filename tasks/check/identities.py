"""Tells which names stand for the same repository, as its names before and after a move do."""

from collections.abc import Iterable

from storage.store.identity import Wanted, find
from storage.store.intervals import LATEST
from storage.store.snapshot import opened
from storage.store.store import Store


def store_keys(store: Store, names: Iterable[str]) -> dict[str, str]:
    """Map these repositories' names, past and present and in lower case, to their keys."""
    with opened(store.root) as snapshot:
        seen = find(snapshot, Wanted(names=frozenset(map(str.lower, names))), LATEST).sightings
    return dict(seen.sort("last", "key").select("name", "key").rows())
