"""Which of a repository's lists a fetch reads, for which periods, and which it can skip."""

from collections.abc import Collection
from datetime import datetime, timedelta

from storage.days import midnight
from storage.github.repos import Repo
from storage.github.state import FetchState, Window

# The values of `--type`, and the feeds that each needs. Issues come before comments, since an
# unchanged list of issues spares both lists of comments.
FEEDS_OF_TYPE = {
    "issues": ("issues",),
    "comments": ("comments",),
    "review-comments": ("review comments",),
    "forks": ("forks",),
    "stars": ("stars",),
    "pushes": ("activity", "commits"),
}

# An entry can reach a list some time after it was made.
_OVERLAP = timedelta(minutes=10)
# A review comment is dated by its draft and a commit by its making, days before others see them.
DRAFT_OVERLAP = timedelta(days=7)
# GitHub does not promise UTC days for stars, and they are reported to follow US Pacific time.
_STAR_DAY_LAG = timedelta(hours=8)
_LONGEST_SKIP = timedelta(days=30)


def feeds_of(types: Collection[str]) -> list[str]:
    """Return the feeds that hold the chosen types, or every feed if none is chosen."""
    chosen = (feeds for name, feeds in FEEDS_OF_TYPE.items() if name in types or not types)
    return [feed for feeds in chosen for feed in feeds]


def plan(state: FetchState, feeds: list[str], since: datetime, now: datetime) -> None:
    """Queue the periods that each feed lacks. Commits are queued only when pushes fall short."""
    for feed in feeds:
        if feed == "stars":
            state.ask(feed, since, midnight((now - _STAR_DAY_LAG).date()), timedelta(0))
        elif feed == "review comments":
            state.ask(feed, since, now, DRAFT_OVERLAP)
        elif feed == "activity" and state.commits_until and feed in state.asked:
            # A push and its commit have different ids, so the two must never overlap.
            since_commits = max(state.asked[feed][1] - state.commits_until, timedelta(0))
            state.ask(feed, since, now, min(_OVERLAP, since_commits))
        elif feed != "commits":
            state.ask(feed, since, now, _OVERLAP)


def total_of(repo: Repo, feed: str) -> int | None:
    """Return the profile's count of a feed's entries, where it has one."""
    return {"forks": repo.forks_count, "stars": repo.stargazers_count}.get(feed)


def is_unchanged(
    repo: Repo, state: FetchState, window: Window, no_issue_changed_since: datetime | None = None
) -> bool:
    """Return whether a feed has nothing new since the last fetch, without reading it.

    The signs can mislead, as when one fork is made and another deleted. So the next real reading
    goes back over the time that was skipped, and is put off for 30 days at most.
    """
    skipped_since = state.skipped_since.get(window.feed)
    if not window.new_from or window.cursor:
        return False
    if skipped_since and window.end - skipped_since > _LONGEST_SKIP:
        return False
    total = total_of(repo, window.feed)
    same_total = total is not None and total == state.totals.get(window.feed)
    match window.feed:
        case "forks":
            return same_total
        case "stars":
            # A star changes `updated_at`. The total alone would miss those of an unfinished day.
            return same_total and bool(repo.updated_at and repo.updated_at < window.start)
        case "activity":
            return bool(repo.pushed_at and repo.pushed_at < window.start)
        case "comments" | "review comments":
            # A comment also updates its issue or pull request.
            return bool(no_issue_changed_since and no_issue_changed_since <= window.new_from)
    return False
