"""What a user stated about a table's coverage, which no search for gaps may contradict."""

import json
from collections.abc import Mapping
from typing import NamedTuple

_NOTE = "stated"


class Statement(NamedTuple):
    """It is kept in the notes of the table's batch."""

    keys: frozenset[str] = frozenset()  # repositories in `--coverage`: ids, or lower-case names
    edges: frozenset[int] = frozenset()  # the times of `--first-day` and `--last-day`

    @classmethod
    def of(cls, notes: Mapping[str, str]) -> "Statement":
        """Read the statement from a batch's notes. Without one it is empty."""
        return cls(*map(frozenset, json.loads(notes.get(_NOTE, "[]"))))

    def notes(self) -> dict[str, str]:
        """Return the notes to keep with the batch."""
        return {_NOTE: json.dumps([sorted(self.keys), sorted(self.edges)])} if any(self) else {}
