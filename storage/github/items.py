"""The entries of GitHub's lists, and the archive events that each one stands for."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec

from storage.github.repos import Account


class Event(NamedTuple):
    """An event as the archive would have it, without its repository."""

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
    updated_at: datetime
    user: Account | None = None
    closed_at: datetime | None = None
    closed_by: Account | None = None
    pull_request: _PullRequest | None = None

    def events(self) -> Iterator[Event]:
        """Yield the opening, and the closing or merge if there was one."""
        type_ = "PullRequestEvent" if self.pull_request else "IssuesEvent"
        yield Event(self.number, type_, self.created_at, self.user, "opened")
        if self.pull_request and self.pull_request.merged_at:
            yield Event(self.number, type_, self.pull_request.merged_at, self.closed_by, "merged")
        elif self.closed_at:
            yield Event(self.number, type_, self.closed_at, self.closed_by, "closed")


class Comment(msgspec.Struct):
    """A comment on an issue or a pull request."""

    id: int
    created_at: datetime
    updated_at: datetime
    user: Account | None = None

    def events(self) -> Iterator[Event]:
        """Yield the writing of the comment."""
        yield Event(self.id, "IssueCommentEvent", self.created_at, self.user, "created")


class ReviewComment(Comment):
    """A comment on a line of a pull request. It is dated by its draft."""

    def events(self) -> Iterator[Event]:
        """Yield the writing of the comment."""
        yield Event(self.id, "PullRequestReviewCommentEvent", self.created_at, self.user, "created")


class Fork(msgspec.Struct):
    """A fork of the repository."""

    id: int
    time: datetime | None = msgspec.field(name="created_at", default=None)
    owner: Account | None = None

    def events(self) -> Iterator[Event]:
        """Yield the forking, unless GitHub gives it no date."""
        if self.time:
            yield Event(self.id, "ForkEvent", self.time, self.owner)


_PUSHES = ("push", "force_push", "pr_merge", "merge_queue_merge")
_BRANCH_CHANGES = {"branch_creation": "CreateEvent", "branch_deletion": "DeleteEvent"}


class RefChange(msgspec.Struct):
    """An entry of the activity log."""

    id: int
    activity_type: str
    time: datetime = msgspec.field(name="timestamp")
    ref: str = ""
    actor: Account | None = None

    def events(self) -> Iterator[Event]:
        """Yield a push, or the creation or deletion of a branch."""
        if self.activity_type in _PUSHES:
            yield Event(self.id, "PushEvent", self.time, self.actor)
        elif type_ := _BRANCH_CHANGES.get(self.activity_type):
            yield Event(self.id, type_, self.time, self.actor, ref_type="branch")


class _Signature(msgspec.Struct):
    date: datetime | None = None


class _GitCommit(msgspec.Struct):
    committer: _Signature | None = None
    author: _Signature | None = None


class Commit(msgspec.Struct):
    """A commit of the default branch."""

    commit: _GitCommit
    author: Account | None = None

    @property
    def time(self) -> datetime | None:
        """The committer's date, or else the author's."""
        signatures = (self.commit.committer, self.commit.author)
        return next((each.date for each in signatures if each and each.date), None)

    def events(self) -> Iterator[Event]:
        """Yield a push. Commits of one second come from a rebase, and so are one event."""
        if self.time:
            yield Event("commit", "PushEvent", self.time, self.author)
