"""A guess at the requests that a fetch will make, and at the time that they will take."""

import math
from datetime import datetime, timedelta

from storage.github.answers import Outage, Refused
from storage.github.client import PAGE_SIZE, Client
from storage.github.feeds import ONE_DAY, WEEKS_A_PAGE
from storage.github.items import Issue
from storage.github.limits import Allowance
from storage.github.repos import Repo
from storage.github.state import Window

# Rough entries in each feed for one issue or pull request.
_ENTRIES_A_NUMBER = {"issues": 1, "comments": 2, "review comments": 1, "activity": 3, "commits": 2}
_SECONDS_A_REQUEST = 0.7
_SECONDS_A_PROFILE_REQUEST = 4
_SECONDS_AN_HOUR = 3600


def estimate_requests(client: Client, repo: Repo, windows: list[Window], now: datetime) -> int:
    """Guess the requests for these windows, by spreading a repository's totals over its life."""
    life = max(now - repo.created_at, ONE_DAY)
    long = any(
        _span(repo, window) > 30 * ONE_DAY
        for window in windows
        if window.feed in _ENTRIES_A_NUMBER and not window.new_from
    )
    noticed = repo.open_issues_count or repo.forks_count or repo.stargazers_count
    numbers = _last_number(client, repo) if long and noticed else 0
    requests = 0
    for window in windows:
        if window.feed == "stars":
            requests += math.ceil(max(_span(repo, window), ONE_DAY) / (7 * ONE_DAY * WEEKS_A_PAGE))
        elif window.feed == "forks":
            if repo.forks_count != 0:
                requests += _pages((repo.forks_count or 0) * (_span(repo, window) / life))
        else:
            requests += _pages(
                numbers * _ENTRIES_A_NUMBER[window.feed] * _span(repo, window) / life
            )
    return requests


def estimate_time(requests: int, allowance: Allowance | None, now: datetime) -> timedelta:
    """Guess how long the requests will take, with the waits for the hourly allowance."""
    seconds = requests * _SECONDS_A_REQUEST
    if allowance and allowance.limit and requests > allowance.remaining:
        hours, rest = divmod(requests - allowance.remaining - 1, allowance.limit)
        waited = max(allowance.reset - now.timestamp(), 0) + hours * _SECONDS_AN_HOUR
        seconds = max(seconds, waited + (rest + 1) * _SECONDS_A_REQUEST)
    return timedelta(seconds=math.ceil(seconds))


def estimate_profile_time(requests: int) -> timedelta:
    """Guess how long profile requests will take. At this pace they meet no rate limit."""
    return timedelta(seconds=requests * _SECONDS_A_PROFILE_REQUEST)


def _span(repo: Repo, window: Window) -> timedelta:
    return max((window.reached or window.end) - max(window.start, repo.created_at), timedelta(0))


def _pages(entries: float) -> int:
    return int(entries // PAGE_SIZE) + 1


def _last_number(client: Client, repo: Repo) -> int:
    """Issues and pull requests are numbered together, so the newest one counts them."""
    try:
        newest = client.get(f"{repo.path}/issues?state=all&per_page=1", list[Issue]).items
    except (Refused, Outage):
        return 0  # The fetch itself meets the same trouble, and reports it.
    return newest[0].number if newest else 0
