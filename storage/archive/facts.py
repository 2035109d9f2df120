"""What payloads say about repositories and users, dated by the event that carried it."""

from typing import Any

import polars as pl

from storage.archive.builder import Builder
from storage.archive.records import Event, Profile, TimelineEvent, User
from storage.archive.timeline import Converted, repo_in_url

# The values of a row of one of the tables below; none, where there is nothing to say.
Row = tuple[Any, ...]

_REPO_ROW = pl.Schema(
    {
        "observed_at": pl.String,
        "repo_id": pl.Int64,
        "repo": pl.String,
        "description": pl.String,
        "language": pl.String,
        "owner_type": pl.String,
        "creator": pl.String,
        "stars": pl.Int64,
        "forks": pl.Int64,
    }
)
_USER_ROW = pl.Schema(
    {"observed_at": pl.String, "actor_id": pl.Int64, "actor": pl.String, "user_type": pl.String}
)


class Facts:
    """Gathers rows from events. Times stay text, for the caller to parse in one go."""

    def __init__(self) -> None:
        self._repos, self._users = Builder(_REPO_ROW), Builder(_USER_ROW)

    def add(self, events: list[Event]) -> None:
        """Gather what these events' payloads say."""
        repos: list[Any] = []
        users: list[Any] = []
        for event in events:
            payload = event.payload
            if payload.pull_request:
                for branch in (payload.pull_request.base, payload.pull_request.head):
                    if branch:
                        repos += _profile_row(event, branch.repo, None)
            elif event.type == "CreateEvent":
                repos += _creation_row(event)
            elif payload.forkee and isinstance(payload.forkee, Profile):
                repos += _profile_row(event, payload.forkee, event.actor.login)
            if payload.comment:
                users += user_row(event, payload.comment.user)
            if type(event) is Converted and event.original:
                repos += _timeline_rows(event, event.original)
                users += user_row(event, event.original.actor_attributes)
        self._repos.add_rows(repos)
        self._users.add_rows(users)

    def repos(self) -> pl.DataFrame:
        """Return the rows gathered about repositories."""
        return self._repos.build().with_columns(pl.col("language").replace("", None))

    def users(self) -> pl.DataFrame:
        """Return the rows gathered about users."""
        return self._users.build()


def first_sightings(facts: pl.DataFrame) -> pl.DataFrame:
    """Return each distinct row once, with the earliest time it was seen."""
    content = [name for name in facts.columns if name != "observed_at"]
    return facts.group_by(content, maintain_order=True).agg(pl.col("observed_at").min())


def _profile_row(event: Event, repo: Profile | None, creator: str | None) -> Row:
    if repo is None or not repo.full_name:
        return ()
    return (
        event.created_at,
        repo.id,
        repo.full_name,
        repo.description,
        repo.language,
        repo.owner.type if repo.owner else None,
        creator,
        repo.stargazers_count,
        repo.forks_count,
    )


def _creation_row(event: Event) -> Row:
    payload, repo = event.payload, event.repo
    creator = event.actor.login if (payload.ref_type or payload.object) == "repository" else None
    about = (payload.description, None, None, creator, None, None)
    return (event.created_at, repo.id, repo.name, *about) if creator or payload.description else ()


def _timeline_rows(event: Event, record: TimelineEvent) -> Row:
    repo = record.repository
    about = (repo.description, repo.language, None)
    row = (event.created_at, repo.id, event.repo.name, *about, None, repo.watchers, repo.forks)
    if record.type != "ForkEvent":
        return row
    return (*row, event.created_at, None, repo_in_url(record.url), *about, record.actor, None, None)


def user_row(event: Event, user: User | None) -> Row:
    """Return the facts about an account, if its type is not plain from its login."""
    # Nearly every account is a User, and most bots say so in their login.
    if user and user.type in ("Bot", "Organization") and not (user.login or "").endswith("[bot]"):
        return (event.created_at, user.id, user.login, user.type) if user.login else ()
    return ()
