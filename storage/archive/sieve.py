"""Spares a filtered backfill the work of making table rows of the events that it will drop."""

import polars as pl

from storage.archive.builder import Builder
from storage.archive.facts import user_row
from storage.archive.filter import Filter
from storage.archive.records import Event, Payload, Profile

_DROPPED = pl.Schema({"type": pl.String, "created_at": pl.String})


class Sieve:
    """Lets through all that `Filter.apply` could keep, and whatever is unusual."""

    def __init__(self, only: Filter) -> None:
        self._only = only
        self._ids: set[int | None] = set(only.ids)
        self._dropped_ids: list[int | None] = []
        self._dropped = Builder(_DROPPED)

    @property
    def late_ids(self) -> frozenset[int]:
        """The repositories that took a wanted name only after some of their events were dropped."""
        late = self._ids.intersection(self._dropped_ids)
        return frozenset(id_ for id_ in late if id_ is not None)

    def sift(self, events: list[Event]) -> list[Event]:
        """Return the events that need a closer look, and note only the type and time of others."""
        if self._only.keeps_all:
            return events
        kept, types, times = [], [], []
        # This loop runs for every record, so it calls as little as it can.
        repos, owners, ids = self._only.repos, self._only.owners, self._ids
        for event in events:
            repo, payload = event.repo, event.payload
            name = (repo.name or "").lower()
            owner, _, rest = name.partition("/")
            if owner in owners or (repos and name in repos):
                ids.add(repo.id)
                kept.append(event)
            elif (
                repo.id in ids
                or not (owner and rest)
                or "/" in rest
                or event.id < 0  # a Timeline record, which has facts of its own kind
                or ((payload.pull_request or payload.forkee) and self._describes_wanted(payload))
                or (payload.comment and user_row(event, payload.comment.user))
            ):
                kept.append(event)
            else:
                types.append(event.type)
                times.append(event.created_at)
                self._dropped_ids.append(repo.id)
        self._dropped.add_columns({"type": types, "created_at": times})
        return kept

    def take_dropped(self) -> pl.DataFrame:
        """Return type and created_at (as text) of the events dropped since the last call."""
        dropped, self._dropped = self._dropped, Builder(_DROPPED)
        return dropped.build()

    def _describes_wanted(self, payload: Payload) -> bool:
        """Return whether the payload has facts about a wanted repository, such as a new fork."""
        pull = payload.pull_request
        branches = (pull.base, pull.head) if pull else ()
        for profile in (payload.forkee, *[branch.repo for branch in branches if branch]):
            if isinstance(profile, Profile):
                name = (profile.full_name or "").lower()
                is_named = name in self._only.repos or name.partition("/")[0] in self._only.owners
                if is_named or profile.id in self._ids:
                    return True
        return False
