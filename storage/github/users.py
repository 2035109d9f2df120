"""Users' profiles through GraphQL, many to a request."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

import msgspec
import polars as pl

from storage.errors import InputError
from storage.github.answers import Outage, Problem
from storage.github.client import PAGE_SIZE, Client
from storage.github.countries import country_of
from storage.github.state import PREFIX
from storage.schema import USER_FACTS, Batch
from storage.store.store import Store

USERS_A_REQUEST = 25
FRESH_FOR = timedelta(days=30)

_SOURCE_PREFIX = PREFIX + "users/"
# Repositories come in no order, since ordering times out for large accounts. So sums need them all.
_MAX_REPOS = 10_000
# Fields of organisations would need a token with the read:org scope.
_FIELDS = """
    __typename
    ... on User { databaseId location followers { totalCount } following { totalCount } }
    repositories(first: %d, after: $after%d, ownerAffiliations: OWNER, isFork: false,
                 privacy: PUBLIC) {
      totalCount pageInfo { hasNextPage endCursor } nodes { stargazerCount forkCount }
    }
"""


class _Camel(msgspec.Struct, rename="camel"):
    pass


class _Count(_Camel):
    total_count: int


class _PageInfo(_Camel):
    has_next_page: bool
    end_cursor: str | None


class _Node(_Camel):
    stargazer_count: int
    fork_count: int


class _Repositories(_Count):
    page_info: _PageInfo
    nodes: list[_Node | None] | None


class _Owner(_Camel):
    repositories: _Repositories
    type: str = msgspec.field(name="__typename")
    database_id: int | None = None
    location: str | None = None
    followers: _Count | None = None
    following: _Count | None = None


class _Answer(_Camel):
    data: dict[str, _Owner | None] | None = None
    errors: list[Problem] = []


class Profiles(msgspec.Struct):
    """The profiles that were read, and the logins for which there is none."""

    facts: list[dict[str, object]] = []
    missing: list[str] = []  # deleted or renamed
    failed: dict[str, str] = {}  # with the reason


def gh_impact(stars: list[int]) -> int:
    """Return the largest n such that n repositories have n stars or more."""
    return sum(count >= rank for rank, count in enumerate(sorted(stars, reverse=True), 1))


def most_active(events: pl.DataFrame) -> list[str]:
    """Return the actors of these events, the most active first."""
    counts = events["actor"].drop_nulls().value_counts()
    return counts.sort("count", "actor", descending=[True, False])["actor"].to_list()


def recently_asked(store: Store, now: datetime) -> set[str]:
    """Return the logins whose profiles are too fresh to ask for again."""
    return {
        login
        for source in store.sources(_SOURCE_PREFIX).values()
        if not source.lost and now - datetime.fromisoformat(source.notes["at"]) < FRESH_FOR
        for login in source.notes["logins"].splitlines()
    }


def give_up_lost_profiles(store: Store) -> None:
    """Stop waiting for fetched profiles whose file is damaged, so that they are fetched again."""
    for source in store.sources(_SOURCE_PREFIX).values():
        if source.lost and "lost" not in source.notes:
            store.add(Batch(source.name, "api", notes={"lost": "yes"}))


def fetch_profiles(client: Client, store: Store, logins: list[str]) -> Profiles:
    """Read and store these users' profiles. What was read is stored even after an interruption."""
    profiles = Profiles()
    try:
        for start in range(0, len(logins), USERS_A_REQUEST):
            _read(client, logins[start : start + USERS_A_REQUEST], profiles)
    finally:
        if profiles.facts or profiles.missing:
            _store(store, profiles, client)
    return profiles


def _store(store: Store, profiles: Profiles, client: Client) -> None:
    logins = [str(facts["actor"]) for facts in profiles.facts] + profiles.missing
    notes = {"api": client.address, "at": client.now().isoformat(), "logins": "\n".join(logins)}
    facts = pl.DataFrame(profiles.facts, USER_FACTS)
    store.add(Batch(_SOURCE_PREFIX + uuid.uuid4().hex, "api", user_facts=facts, notes=notes))


def _read(client: Client, logins: list[str], profiles: Profiles) -> None:
    owners: dict[str, _Owner] = {}
    repos: dict[str, list[_Node]] = defaultdict(list)
    # An app is no account, so GitHub would not find it.
    bots = [login for login in logins if login.endswith("[bot]")]
    cursors: dict[str, str | None] = dict.fromkeys(sorted(set(logins) - set(bots)))
    while cursors:
        asking, cursors = cursors, {}
        for login, answer in _ask(client, asking):
            if not isinstance(answer, _Owner):
                owners.pop(login, None)
                if answer is None:
                    profiles.missing.append(login)
                else:
                    profiles.failed[login] = answer.message
                continue
            owners[login], listing = answer, answer.repositories
            repos[login] += filter(None, listing.nodes or [])
            after = listing.page_info.end_cursor
            is_next = listing.page_info.has_next_page and after != asking[login]
            if is_next and listing.total_count <= _MAX_REPOS:
                cursors[login] = after
    known = {"observed_at": client.now(), "timeless": True}
    profiles.facts += [known | {"actor": login, "user_type": "Bot"} for login in bots]
    profiles.facts += [
        known | {"actor": login} | _facts(owner, repos[login]) for login, owner in owners.items()
    ]


def _ask(
    client: Client, cursors: dict[str, str | None]
) -> Iterator[tuple[str, _Owner | Problem | None]]:
    """Yield each login's answer, halving a request that GitHub cannot answer in time."""
    if not cursors:
        return
    logins = list(cursors)
    variables: dict[str, str | None] = {}
    for n, login in enumerate(logins):
        variables |= {f"login{n}": login, f"after{n}": cursors[login]}
    try:
        retries = 1 if len(logins) > 1 else 3
        answer = client.graphql(_query(len(logins)), variables, _Answer, retries)
    except Outage as outage:
        answer = _Answer(errors=[Problem(message=str(outage))])
    for error in answer.errors:
        if error.type == "INSUFFICIENT_SCOPES":
            raise InputError(f"The token cannot read profiles. GitHub says: {error.message}")
    errors = {e.path[0]: e for e in answer.errors if e.path and e.type != "NOT_FOUND"}
    if len(logins) > 1 and (answer.data is None or errors):
        for half in (logins[: len(logins) // 2], logins[len(logins) // 2 :]):
            yield from _ask(client, {login: cursors[login] for login in half})
    elif answer.data is None:
        yield logins[0], answer.errors[0] if answer.errors else Problem()
    else:
        for n, login in enumerate(logins):
            yield login, errors.get(f"u{n}") or answer.data.get(f"u{n}")


def _query(size: int) -> str:
    """Logins travel as variables, so no text from the store becomes part of the query."""
    parameters = ", ".join(f"$login{n}: String!, $after{n}: String" for n in range(size))
    lookups = "\n".join(
        f"u{n}: repositoryOwner(login: $login{n}) {{{_FIELDS % (PAGE_SIZE, n)}}}"
        for n in range(size)
    )
    return f"query({parameters}) {{\n{lookups}\n}}"


def _facts(owner: _Owner, repos: list[_Node]) -> dict[str, object]:
    listing = owner.repositories
    facts: dict[str, object] = {
        "actor_id": owner.database_id,
        "user_type": owner.type,
        "country": country_of(owner.location),
        "followers": owner.followers and owner.followers.total_count,
        "following": owner.following and owner.following.total_count,
        "repos": listing.total_count,
    }
    if listing.nodes is None or listing.page_info.has_next_page:
        return facts
    stars, forks = [repo.stargazer_count for repo in repos], [repo.fork_count for repo in repos]
    return facts | {"stars": sum(stars), "forks": sum(forks), "impact": gh_impact(stars)}
