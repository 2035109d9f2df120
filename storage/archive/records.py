"""The fields that are read from a record. The decoder skips all others without building them,
so commit messages, comments and e-mail addresses never become Python objects.
"""

from typing import Annotated

from msgspec import Meta, Raw, Struct

Number = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]


class Account(Struct, gc=False, frozen=True):
    """The actor of an event."""

    id: Number | None = None
    login: str | None = None


class User(Struct, gc=False):
    """An account as payloads describe it, with its type."""

    id: Number | None = None
    login: str | None = None
    type: str | None = None


class Organization(Struct, gc=False):
    """Only its presence matters: it tells an organization's repository from a person's."""


class Repo(Struct, gc=False, frozen=True):
    """The repository of an event."""

    id: Number | None = None
    name: str | None = None


class Profile(Struct, gc=False):
    """A repository as pull requests and forks describe it."""

    id: Number | None = None
    full_name: str | None = None
    owner: User | None = None
    description: str | None = None
    language: str | None = None
    stargazers_count: Number | None = None
    forks_count: Number | None = None


class Branch(Struct, gc=False):
    """The head or the base of a pull request."""

    repo: Profile | None = None


class PullRequest(Struct, gc=False):
    """A pull request: whether it was merged, and its two repositories."""

    merged: bool | None = None
    head: Branch | None = None
    base: Branch | None = None


class Comment(Struct, gc=False):
    """A comment, of which only the author is read."""

    user: User | None = None


class Payload(Struct, gc=False, frozen=True):
    """The fields that are read from the payload of any type of event."""

    action: str | None = None
    ref_type: str | None = None
    description: str | None = None
    pull_request: PullRequest | None = None
    comment: Comment | None = None
    forkee: Profile | int | None = None  # a bare id in 2011
    # Only in 2011:
    repo: str | None = None
    actor: str | None = None
    object: str | None = None


class Event(Struct, gc=False):
    """A record of the early, Events API and trimmed eras, which share one envelope."""

    id: Number
    type: str
    created_at: str
    actor: Account = Account()
    repo: Repo = Repo()
    payload: Payload = Payload()
    org: Organization | None = None


class TimelineRepo(Struct, gc=False, frozen=True):
    """A repository as every Timeline record describes it."""

    id: Number | None = None
    name: str | None = None
    owner: str | None = None
    organization: str | None = None
    url: str | None = None
    description: str | None = None
    language: str | None = None
    watchers: Number | None = None  # stars, under their name of the time
    forks: Number | None = None


class TimelineEvent(Struct, gc=False):
    """A record of March 2012 to December 2014: no id, and a login in place of the actor."""

    type: str
    created_at: str
    url: str | None = None
    actor: str | None = None
    actor_attributes: User | None = None
    repository: TimelineRepo = TimelineRepo()
    payload: Raw = Raw(b"{}")
