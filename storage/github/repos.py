"""Finding repositories by name or owner, and the facts that their profiles give."""

from datetime import datetime

import msgspec

from storage.days import GITHUB_FOUNDED
from storage.github.answers import Refused
from storage.github.client import PAGE_SIZE, Client

# 451 is a takedown. A 403 is left out, since it may only mean that this token lacks access.
_GONE = (404, 410, 451)


class Account(msgspec.Struct):
    """A user or an organisation. GitHub sends `null` or `{}` for one that it cannot name."""

    id: int | None = None
    login: str | None = None
    type: str | None = None


class Repo(msgspec.Struct):
    """A repository's profile."""

    id: int
    full_name: str
    owner: Account | None = None
    stated_creation: datetime | None = msgspec.field(name="created_at", default=None)
    updated_at: datetime | None = None
    pushed_at: datetime | None = None
    description: str | None = None
    language: str | None = None
    default_branch: str | None = None
    fork: bool = False
    archived: bool = False
    stargazers_count: int | None = None
    forks_count: int | None = None
    open_issues_count: int | None = None

    @property
    def created_at(self) -> datetime:
        """When it was made, or the earliest that it can have been."""
        return self.stated_creation or GITHUB_FOUNDED

    @property
    def path(self) -> str:
        """Its path below the API's address."""
        return f"/repos/{self.full_name}"


def look_up(client: Client, path: str) -> Repo | None:
    """Return a profile, or None if the repository is deleted, private or taken down."""
    try:
        return client.get(path, Repo).items
    except Refused as refusal:
        if refusal.status in _GONE:
            return None
        raise


def owned_by(client: Client, owner: str) -> list[Repo] | None:
    """Return an account's repositories, or None where there is no such account."""
    # Only the first of these lists an organisation's private repositories.
    for kind in ("orgs", "users"):
        path = f"/{kind}/{owner}/repos?per_page={PAGE_SIZE}&sort=created&direction=asc"
        try:
            return [repo for page in client.pages(path, list[Repo]) for repo in page]
        except Refused as refusal:
            if refusal.status != 404:
                raise
    return None


def state_of(repo: Repo, moved: bool) -> str:
    """Return `archived`, `moved` or `active`."""
    return "archived" if repo.archived else "moved" if moved else "active"


def repo_facts(repo: Repo, observed_at: datetime, moved: bool) -> dict[str, object]:
    """Return the profile as a row of the store's repository facts."""
    return {
        "repo_id": repo.id,
        "repo": repo.full_name,
        "observed_at": observed_at,
        "timeless": True,
        "description": repo.description,
        "language": repo.language,
        "owner_type": repo.owner and repo.owner.type,
        "state": state_of(repo, moved),
        "stars": repo.stargazers_count,
        "forks": repo.forks_count,
    }
