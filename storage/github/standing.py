"""Whether repositories are archived or have moved, and how much they are used, through GraphQL."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import msgspec

from storage.github.answers import Outage, Problem
from storage.github.client import Client

REPOS_A_REQUEST = 50
_FIELDS = "databaseId nameWithOwner isArchived stargazerCount issues(states: OPEN) { totalCount }"


class _Count(msgspec.Struct, rename="camel"):
    total_count: int


class Standing(msgspec.Struct, rename="camel"):
    """What GitHub says of a repository today."""

    name_with_owner: str
    is_archived: bool
    stargazer_count: int
    issues: _Count
    database_id: int | None = None

    def summary(self, asked_as: str) -> dict[str, Any]:
        """Return `archived`, `moved_to`, `stars` and `open_issues`."""
        return {
            "archived": self.is_archived,
            "moved_to": self.name_with_owner if self._has_moved_from(asked_as) else None,
            "stars": self.stargazer_count,
            "open_issues": self.issues.total_count,
        }

    def facts(self, asked_as: str, now: datetime) -> list[dict[str, object]]:
        """Return rows of the store's repository facts, which link a former name to the new one."""
        has_moved = self._has_moved_from(asked_as)
        state = "archived" if self.is_archived else "moved" if has_moved else "active"
        known = {"repo_id": self.database_id, "timeless": True}
        former = {"repo": asked_as, "observed_at": now - timedelta(seconds=1)}
        latest = {"repo": self.name_with_owner, "observed_at": now, "state": state}
        return [known | former] * has_moved + [known | latest | {"stars": self.stargazer_count}]

    def _has_moved_from(self, name: str) -> bool:
        return self.name_with_owner.lower() != name.lower()


class _Answer(msgspec.Struct):
    data: dict[str, Standing | None] | None = None
    errors: list[Problem] = []


def read_standings(client: Client, names: list[str]) -> Iterator[tuple[str, Standing]]:
    """Yield each name that GitHub knows, with its standing. It follows renames by itself."""
    for start in range(0, len(names), REPOS_A_REQUEST):
        part = names[start : start + REPOS_A_REQUEST]
        variables: dict[str, str] = {}
        for n, name in enumerate(part):
            variables[f"owner{n}"], variables[f"name{n}"] = name.split("/")
        answer = client.graphql(_query(len(part)), variables, _Answer, retries=2)
        if answer.data is None:
            raise Outage(
                " ".join(["GitHub gave no data.", *(e.message for e in answer.errors[:1])])
            )
        for n, name in enumerate(part):
            if standing := answer.data.get(f"r{n}"):
                yield name, standing


def _query(size: int) -> str:
    """Names travel as variables, so that no user's text becomes part of the query."""
    parameters = ", ".join(f"$owner{n}: String!, $name{n}: String!" for n in range(size))
    lookups = (
        f"r{n}: repository(owner: $owner{n}, name: $name{n}) {{ {_FIELDS} }}" for n in range(size)
    )
    return f"query({parameters}) {{ {' '.join(lookups)} }}"
