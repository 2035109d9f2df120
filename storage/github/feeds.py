"""How each of a repository's lists is paged, and which period a page proves to be observed."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Protocol
from urllib.parse import parse_qs, urlencode, urlsplit

import msgspec

from storage.days import midnight
from storage.github.client import PAGE_SIZE, Client, Refused
from storage.github.items import Activity, Comment, Commit, Event, Fork, Issue, ReviewComment
from storage.github.ledger import Window
from storage.github.repos import Repo

SECOND = timedelta(seconds=1)
DAY = timedelta(days=1)
WEEKS_A_PAGE = 30

# GitHub does not promise UTC days for stars, and they are reported to follow US Pacific time.
_STAR_DAY_LAG = timedelta(hours=8)


@dataclass
class Step:
    """What one request gave. The feed is now observed from `reached` to the window's end."""

    events: list[Event] = field(default_factory=list)
    stars: dict[date, int] = field(default_factory=dict)
    reached: datetime | None = None
    next: str | None = None


class Feed(Protocol):
    @property
    def types(self) -> tuple[str, ...]: ...

    def read(self, client: Client, repo: Repo, window: Window) -> Step: ...


@dataclass(frozen=True)
class UpdatedSince:
    """A list that can be asked for whatever changed after a moment.

    Each request starts from the last change seen, rather than from a page number. So an entry that
    is edited or deleted meanwhile hides no other, and no cap on a list's depth is met. An entry
    can change long after it was made, so no period is whole until the list ends.
    """

    path: str
    item: type[Issue | Comment]
    types: tuple[str, ...]
    filters: tuple[tuple[str, str], ...] = ()

    def read(self, client: Client, repo: Repo, window: Window) -> Step:
        path = window.cursor or self._since(repo, window.start)
        page = client.get(path, list[self.item])  # type: ignore[name-defined]
        events = [event for item in page.items for event in item.events()]
        following = page.next
        if page.items and (page.next or len(page.items) == PAGE_SIZE):
            asked = datetime.fromisoformat(parse_qs(urlsplit(path).query)["since"][0])
            # A bulk edit can fill a page with one second; only the link gets past that.
            if page.items[-1].position - SECOND > asked:
                following = self._since(repo, page.items[-1].position)
        return Step(events, reached=None if following else window.start, next=following)

    def _since(self, repo: Repo, moment: datetime) -> str:
        # A second earlier, since the documentation leaves open whether `since` is inclusive.
        since = f"{moment - SECOND:%FT%TZ}"
        query = {"since": since, "sort": "updated", "direction": "asc", "per_page": PAGE_SIZE}
        return f"{repo.path}/{self.path}?{urlencode(query | dict(self.filters))}"


class NewestFirst:
    """A list read backwards in time until it passes the window's start, or gives out."""

    item: type[Fork | Activity | Commit]
    types: tuple[str, ...]

    def first_path(self, repo: Repo, window: Window) -> str:
        raise NotImplementedError

    def ends_with_history(self, repo: Repo, window: Window, last_page: list) -> bool:
        """Whether the list ended because nothing came before. A cap ends it on a full page."""
        return len(last_page) < PAGE_SIZE

    def passed(self, window: Window, oldest: datetime) -> bool:
        return oldest < window.start

    def read(self, client: Client, repo: Repo, window: Window) -> Step:
        path = window.cursor or self.first_path(repo, window)
        page = client.get(path, list[self.item])  # type: ignore[name-defined]
        events = [event for item in page.items for event in item.events()]
        oldest = page.items[-1].position if page.items else None
        if oldest and self.passed(window, oldest):
            return Step(events, reached=window.start)
        if not page.next and self.ends_with_history(repo, window, page.items):
            return Step(events, reached=window.start)
        # The next page may hold more of the oldest second.
        return Step(events, reached=oldest and oldest + SECOND, next=page.next)


class Forks(NewestFirst):
    item = Fork
    types = ("ForkEvent",)

    def first_path(self, repo: Repo, window: Window) -> str:
        return f"{repo.path}/forks?sort=newest&per_page={PAGE_SIZE}"

    def ends_with_history(self, repo: Repo, window: Window, last_page: list) -> bool:
        if not last_page:
            # An empty page after full ones is a cap.
            return window.cursor is None
        query = parse_qs(urlsplit(window.cursor or "").query)
        listed = (int(query.get("page", ["1"])[0]) - 1) * PAGE_SIZE + len(last_page)
        return len(last_page) < PAGE_SIZE or listed == repo.forks_count


class Activities(NewestFirst):
    item = Activity
    types = ("PushEvent", "CreateEvent", "DeleteEvent")

    def first_path(self, repo: Repo, window: Window) -> str:
        return f"{repo.path}/activity?direction=desc&per_page={PAGE_SIZE}"

    def ends_with_history(self, repo: Repo, window: Window, last_page: list) -> bool:
        """GitHub does not say how far back this log goes, so its end needs other evidence."""
        if not last_page:
            # An empty repository and an untouched fork have no push later than their creation.
            untouched = max(window.start, repo.created_at + 5 * SECOND)
            return repo.pushed_at is None or repo.pushed_at < untouched
        first = last_page[-1]
        return first.position < repo.created_at + DAY or (
            first.activity_type == "branch_creation"
            and first.ref == f"refs/heads/{repo.default_branch}"
        )


class Commits(NewestFirst):
    item = Commit
    types = ("PushEvent",)

    def first_path(self, repo: Repo, window: Window) -> str:
        # A fork or an import holds commits that were never pushed to this repository.
        start = max(window.start, repo.created_at)
        query = {"since": f"{start - SECOND:%FT%TZ}", "until": f"{window.end:%FT%TZ}"}
        return f"{repo.path}/commits?{urlencode(query)}&per_page={PAGE_SIZE}"

    def ends_with_history(self, repo: Repo, window: Window, last_page: list) -> bool:
        return True

    def passed(self, window: Window, oldest: datetime) -> bool:
        return False

    def read(self, client: Client, repo: Repo, window: Window) -> Step:
        try:
            return super().read(client, repo, window)
        except Refused as refusal:
            if refusal.status != 409:  # the repository is empty
                raise
            return Step(reached=window.start)


class _Week(msgspec.Struct):
    week: int
    days: list[int]

    @property
    def sunday(self) -> date:
        # Half a day later is the same date whichever zone's midnight `week` is.
        return datetime.fromtimestamp(self.week + 12 * 3600, UTC).date()


class StarHistory:
    """Daily counts. They cover no event type: the stars' times and actors are not known."""

    types = ()

    def read(self, client: Client, repo: Repo, window: Window) -> Step:
        path = window.cursor or f"{repo.path}/stargazers/history?per_page={WEEKS_A_PAGE}"
        page = client.get(path, list[_Week], {"X-GitHub-Api-Version": "2026-03-10"})
        if not page.items and window.cursor is None:
            raise Refused(200, "the list is empty")
        first, end = window.start.date(), window.end.date()
        stars = {
            week.sunday + offset * DAY: count
            for week in page.items
            for offset, count in enumerate(week.days)
        }
        if min(stars, default=end) <= repo.created_at.date():
            # The list begins in the week of creation, and there were no stars before that.
            unborn = range((min(stars, default=end) - first).days)
            stars |= {first + n * DAY: 0 for n in unborn}
        oldest = max(min(stars, default=end), first)
        return Step(
            stars={day: count for day, count in stars.items() if first <= day < end},
            reached=midnight(oldest),
            next=page.next if oldest > first else None,
        )


def whole_star_days_end(now: datetime) -> datetime:
    return midnight((now - _STAR_DAY_LAG).date())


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
    "activity": Activities(),
    "commits": Commits(),
}
