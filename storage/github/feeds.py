"""How each of a repository's lists is paged, and which period a page proves to be observed."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import ClassVar, Protocol
from urllib.parse import parse_qs, urlencode, urlsplit

import msgspec

from storage.days import midnight
from storage.github.answers import Refused
from storage.github.client import PAGE_SIZE, Client, Page
from storage.github.items import Comment, Commit, Event, Fork, Issue, RefChange, ReviewComment
from storage.github.repos import Repo
from storage.github.state import Window

ONE_SECOND = timedelta(seconds=1)
ONE_DAY = timedelta(days=1)
WEEKS_A_PAGE = 30
TOO_DEEP = 422  # the status with which GitHub refuses to page deeper
_STAR_HISTORY_VERSION = "2026-03-10"


@dataclass
class Step:
    """What one request gave. The feed is now observed from `reached` to the window's end."""

    events: list[Event] = field(default_factory=list)
    stars: dict[date, int] = field(default_factory=dict)
    reached: datetime | None = None
    next: str | None = None


class Feed(Protocol):
    """One of a repository's lists."""

    lists_late: ClassVar[bool]  # it may give an entry that is older than the window

    @property
    def types(self) -> tuple[str, ...]:
        """The types of event that the list covers."""

    def read(self, client: Client, repo: Repo, window: Window) -> Step:
        """Request the page at the window's cursor, or else its first page."""


@dataclass(frozen=True)
class UpdatedSince:
    """A list that can be asked for whatever changed after a moment.

    Each request starts from the last change seen, rather than from a page number. So an entry that
    is edited or deleted meanwhile hides no other, and no cap on a list's depth is met. An entry
    can change long after it was made, so no period is whole until the list ends.
    """

    lists_late: ClassVar[bool] = True

    path: str
    item: type[Issue | Comment]
    types: tuple[str, ...]
    filters: tuple[tuple[str, str], ...] = ()

    def read(self, client: Client, repo: Repo, window: Window) -> Step:
        """Request the next page. A list that comes out of order is read again by its links."""
        path = window.cursor or self._since(repo, window.start, PAGE_SIZE)
        page = client.get(path, list[self.item])  # type: ignore[name-defined]
        events = [event for item in page.items for event in item.events()]
        times = [item.updated_at for item in page.items]
        asked = datetime.fromisoformat(parse_qs(urlsplit(path).query)["since"][0])
        following, is_full = page.next, len(times) == page.size
        if not window.unordered and times != sorted(times):
            window.unordered = True
            if asked >= window.start:
                return Step(events, next=self._since(repo, window.start, page.size))
        if window.unordered:
            if is_full and not page.next and page.number > 1:
                raise Refused(TOO_DEEP, "the list is out of order, and may have been cut short")
        # A bulk edit can fill a page with one second; only the link gets past that.
        elif times and (page.next or is_full) and times[-1] - ONE_SECOND > asked:
            following = self._since(repo, times[-1], page.size)
        return Step(events, reached=None if following else window.start, next=following)

    def _since(self, repo: Repo, moment: datetime, size: int) -> str:
        # A second earlier, since the documentation leaves open whether `since` is inclusive.
        since = f"{moment - ONE_SECOND:%FT%TZ}"
        query = {"since": since, "sort": "updated", "direction": "asc", "per_page": size}
        return f"{repo.path}/{self.path}?{urlencode(query | dict(self.filters))}"


class NewestFirst:
    """A list read backwards in time until it passes the window's start, or gives out."""

    lists_late: ClassVar[bool] = False
    item: type[Fork | RefChange | Commit]
    types: tuple[str, ...]

    def read(self, client: Client, repo: Repo, window: Window) -> Step:
        """Request the next page, which extends the observed period back to its oldest entry."""
        path = window.cursor or self._first_path(repo, window)
        page = client.get(path, list[self.item])  # type: ignore[name-defined]
        events = [event for item in page.items for event in item.events()]
        oldest = next((item.time for item in reversed(page.items) if item.time), None)
        if oldest and self._has_passed(window, oldest):
            return Step(events, reached=window.start)
        if not page.next and self._is_whole(repo, window, page):
            return Step(events, reached=window.start)
        # The next page may hold more of the oldest second.
        return Step(events, reached=oldest and oldest + ONE_SECOND, next=page.next)

    def _first_path(self, repo: Repo, window: Window) -> str:
        raise NotImplementedError

    def _is_whole(self, repo: Repo, window: Window, last: Page) -> bool:
        """Return whether the list ended because nothing came before, and not at a cap."""
        return True

    def _has_passed(self, window: Window, oldest: datetime) -> bool:
        return oldest < window.start


class Forks(NewestFirst):
    """The forks that still exist."""

    item = Fork
    types = ("ForkEvent",)

    def _first_path(self, repo: Repo, window: Window) -> str:
        return f"{repo.path}/forks?sort=newest&per_page={PAGE_SIZE}"

    def _is_whole(self, repo: Repo, window: Window, last: Page) -> bool:
        """A cap ends the list on a full page, or on an empty one after full ones."""
        if not last.items:
            return window.cursor is None
        listed = (last.number - 1) * last.size + len(last.items)
        return len(last.items) < last.size or listed == repo.forks_count


class ActivityLog(NewestFirst):
    """Pushes, merges, and branches made or deleted."""

    item = RefChange
    types = ("PushEvent", "CreateEvent", "DeleteEvent")

    def _first_path(self, repo: Repo, window: Window) -> str:
        return f"{repo.path}/activity?direction=desc&per_page={PAGE_SIZE}"

    def _is_whole(self, repo: Repo, window: Window, last: Page) -> bool:
        """GitHub does not say how far back this log goes, so its end needs other evidence."""
        if not last.items:
            # An empty repository and an untouched fork have no push later than their creation.
            untouched = max(window.start, repo.created_at + 5 * ONE_SECOND)
            return repo.pushed_at is None or repo.pushed_at < untouched
        first = last.items[-1]
        return first.time < repo.created_at + ONE_DAY or (
            first.activity_type == "branch_creation"
            and first.ref == f"refs/heads/{repo.default_branch}"
        )


class Commits(NewestFirst):
    """The default branch's commits, which stand in for pushes that the log does not give."""

    item = Commit
    types = ("PushEvent",)

    def read(self, client: Client, repo: Repo, window: Window) -> Step:
        """Request the next page. An empty repository is observed, and has no commit."""
        try:
            return super().read(client, repo, window)
        except Refused as refusal:
            if refusal.status != 409:
                raise
            return Step(reached=window.start)

    def _first_path(self, repo: Repo, window: Window) -> str:
        # A fork or an import holds commits that were never pushed to this repository.
        start = max(window.start, repo.created_at)
        query = {"since": f"{start - ONE_SECOND:%FT%TZ}", "until": f"{window.end:%FT%TZ}"}
        return f"{repo.path}/commits?{urlencode(query)}&per_page={PAGE_SIZE}"

    def _has_passed(self, window: Window, oldest: datetime) -> bool:
        return False


class _Week(msgspec.Struct):
    week: int
    days: list[int]

    @property
    def sunday(self) -> date:
        # Half a day later is the same date whichever zone's midnight `week` is.
        return datetime.fromtimestamp(self.week + 12 * 3600, UTC).date()


class StarHistory:
    """Daily counts. They cover no event type: the stars' times and actors are not known."""

    lists_late: ClassVar[bool] = False
    types = ()

    def read(self, client: Client, repo: Repo, window: Window) -> Step:
        """Request the next weeks, newest first."""
        path = window.cursor or f"{repo.path}/stargazers/history?per_page={WEEKS_A_PAGE}"
        page = client.get(path, list[_Week], _STAR_HISTORY_VERSION)
        if not page.items and window.cursor is None:
            raise Refused(200, "the list is empty")
        first, end = window.start.date(), window.end.date()
        stars = {
            week.sunday + offset * ONE_DAY: count
            for week in page.items
            for offset, count in enumerate(week.days)
        }
        if min(stars, default=end) <= repo.created_at.date():
            # The list begins in the week of creation, and there were no stars before that.
            unborn = range((min(stars, default=end) - first).days)
            stars |= {first + n * ONE_DAY: 0 for n in unborn}
        oldest = max(min(stars, default=end), first)
        return Step(
            stars={day: count for day, count in stars.items() if first <= day < end},
            reached=midnight(oldest),
            next=page.next if oldest > first else None,
        )


FEEDS: dict[str, Feed] = {
    "issues": UpdatedSince(
        "issues", Issue, ("IssuesEvent", "PullRequestEvent"), (("state", "all"),)
    ),
    "comments": UpdatedSince("issues/comments", Comment, ("IssueCommentEvent",)),
    "review comments": UpdatedSince(
        "pulls/comments", ReviewComment, ("PullRequestReviewCommentEvent",)
    ),
    "forks": Forks(),
    "stars": StarHistory(),
    "activity": ActivityLog(),
    "commits": Commits(),
}
