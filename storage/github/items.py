"""The entries of GitHub's lists, and the archive events that each one stands for.

`position` is the time by which an entry's list is ordered.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec

from storage.github.repos import Account


class Event(NamedTuple):
    identity: object  # tells apart events of one repository, type, action and second
    type: str
    created_at: datetime
    actor: Account | None
    action: str | None = None
    ref_type: str | None = None


class _PullRequest(msgspec.Struct):
    merged_at: datetime | None = None


class Issue(msgspec.Struct):
    """An issue or a pull request. Only its last closing is listed."""

    number: int
    created_at: datetime
    position: datetime = msgspec.field(name="updated_at")
    user: Account | None = None
    closed_at: datetime | None = None
    closed_by: Account | None = None
    pull_request: _PullRequest | None = None

    def events(self) -> Iterator[Event]:
        type_ = "PullRequestEvent" if self.pull_request else "IssuesEvent"
        yield Event(self.number, type_, self.created_at, self.user, "opened")
        if self.pull_request and self.pull_request.merged_at:
            yield Event(self.number, type_, self.pull_request.merged_at, self.closed_by, "merged")
        elif self.closed_at:
            yield Event(self.number, type_, self.closed_at, self.closed_by, "closed")


class Comment(msgspec.Struct):
    id: int
    created_at: datetime
    position: datetime = msgspec.field(name="updated_at")
    user: Account | None = None

    def events(self) -> Iterator[Event]:
        yield Event(self.id, "IssueCommentEvent", self.created_at, self.user, "created")


class ReviewComment(Comment):
    def events(self) -> Iterator[Event]:
        yield Event(self.id, "PullRequestReviewCommentEvent", self.created_at, self.user, "created")


class Fork(msgspec.Struct):
    id: int
    position: datetime = msgspec.field(name="created_at")
    owner: Account | None = None

    def events(self) -> Iterator[Event]:
        yield Event(self.id, "ForkEvent", self.position, self.owner)


_PUSHES = ("push", "force_push", "pr_merge", "merge_queue_merge")
_BRANCH_CHANGES = {"branch_creation": "CreateEvent", "branch_deletion": "DeleteEvent"}


class Activity(msgspec.Struct):
    id: int
    activity_type: str
    position: datetime = msgspec.field(name="timestamp")
    ref: str = ""
    actor: Account | None = None

    def events(self) -> Iterator[Event]:
        if self.activity_type in _PUSHES:
            yield Event(self.id, "PushEvent", self.position, self.actor)
        elif type_ := _BRANCH_CHANGES.get(self.activity_type):
            yield Event(self.id, type_, self.position, self.actor, ref_type="branch")


class _Signature(msgspec.Struct):
    date: datetime


class _GitCommit(msgspec.Struct):
    committer: _Signature


class Commit(msgspec.Struct):
    commit: _GitCommit
    author: Account | None = None

    @property
    def position(self) -> datetime:
        return self.commit.committer.date

    def events(self) -> Iterator[Event]:
        # Commits of one second come from a rebase and were pushed together, so they are one event.
        yield Event("commit", "PushEvent", self.position, self.author)
