"""What payloads say about repositories and users, dated by the event that carried it."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from storage.archive.records import Event, Profile, User
from storage.archive.timeline import Converted, repo_in_url

MAX_DESCRIPTION = 1000
_EMAIL = r"[\w.+%-]+@[\w-]+(\.[\w-]+)+"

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
        self._repos: list[tuple[Any, ...]] = []
        self._users: list[tuple[Any, ...]] = []

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            payload = event.payload
            if isinstance(event, Converted):
                self._add_timeline(event)
            if event.type == "CreateEvent":
                is_new = (payload.ref_type or payload.object) == "repository"
                creator = event.actor.login if is_new else None
                if creator or payload.description:
                    about = (payload.description, None, None, creator, None, None)
                    self._repos.append((event.created_at, event.repo.id, event.repo.name, *about))
            elif request := payload.pull_request:
                self._add_profile(event, request.base and request.base.repo)
                self._add_profile(event, request.head and request.head.repo)
                self._add_user(event, request.user)
            elif isinstance(payload.forkee, Profile):
                self._add_profile(event, payload.forkee, creator=event.actor.login)
            if payload.comment:
                self._add_user(event, payload.comment.user)

    def repos(self) -> pl.DataFrame:
        description = pl.col("description").str.replace_all(_EMAIL, "").str.head(MAX_DESCRIPTION)
        return _frame(self._repos, _REPO_ROW).with_columns(
            description.str.strip_chars().replace("", None), pl.col("language").replace("", None)
        )

    def users(self) -> pl.DataFrame:
        return _frame(self._users, _USER_ROW)

    def _add_profile(self, event: Event, repo: Any, creator: str | None = None) -> None:
        if repo and repo.full_name:
            owner_type = repo.owner.type if repo.owner else None
            about = (repo.description, repo.language, owner_type, creator)
            counts = (repo.stargazers_count, repo.forks_count)
            self._repos.append((event.created_at, repo.id, repo.full_name, *about, *counts))

    def _add_user(self, event: Event, user: User | None) -> None:
        # Nearly every account is a User, and most bots say so in their login.
        is_news = user and user.type in ("Bot", "Organization")
        if user and is_news and user.login and not user.login.endswith("[bot]"):
            self._users.append((event.created_at, user.id, user.login, user.type))

    def _add_timeline(self, event: Converted) -> None:
        if (record := event.original) is None:
            return
        repo = record.repository
        about = (repo.description, repo.language, None, None, repo.watchers, repo.forks)
        if repo.name:
            self._repos.append((event.created_at, repo.id, event.repo.name, *about))
        if record.type == "ForkEvent":
            copy = (repo.description, repo.language, None, record.actor, None, None)
            self._repos.append((event.created_at, None, repo_in_url(record.url), *copy))
        self._add_user(event, record.actor_attributes)


def first_sightings(facts: pl.DataFrame) -> pl.DataFrame:
    """Each distinct row once, with the earliest time it was seen."""
    content = [name for name in facts.columns if name != "observed_at"]
    return facts.group_by(content, maintain_order=True).agg(pl.col("observed_at").min())


def _frame(rows: list[tuple[Any, ...]], schema: pl.Schema) -> pl.DataFrame:
    # Polars builds from columns several times faster than from rows.
    columns = zip(*rows, strict=True) if rows else ([] for _ in schema)
    return pl.DataFrame(dict(zip(schema, columns, strict=True)), schema=schema)
