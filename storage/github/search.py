"""Repository search past GitHub's cap on results, by halving the range of creation times."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import msgspec

from storage.days import GITHUB_FOUNDED
from storage.errors import InputError
from storage.github.answers import Refused
from storage.github.client import PAGE_SIZE, Client
from storage.github.repos import Repo

RESULT_CAP = 1000
MAX_MATCHES = 100_000

_SECOND = timedelta(seconds=1)
_CREATED = re.compile(r"(?<!\S)created:(\S+)")


class _Results(msgspec.Struct):
    total_count: int
    items: list[Repo]
    incomplete_results: bool = False


def search(client: Client, query: str, say: Callable[[str], None]) -> list[Repo]:
    """Return every repository that matches, by name and description unless the query says."""
    words, first, last = _without_created(query, client.now() + timedelta(days=1))
    if not re.search(r"(?<!\S)in:", words):
        words += " in:name,description"
    found: dict[int, Repo] = {}
    ranges = [(first, last)]
    while ranges:
        first, last = ranges.pop()
        terms = f"{words} created:{first:%FT%TZ}..{last:%FT%TZ}"
        try:
            repos, whole = _read(client, terms, divisible=first < last)
        except Refused as refusal:
            raise InputError(f"The search for {query!r} failed. {refusal}") from None
        found |= {repo.id: repo for repo in repos}
        if not whole and first < last:
            middle = first + (last - first) // _SECOND // 2 * _SECOND
            ranges += [(middle + _SECOND, last), (first, middle)]
        elif not whole:
            say(f"GitHub lists only some of the matches created at {first:%F %T} UTC.")
    return list(found.values())


def _read(client: Client, terms: str, divisible: bool) -> tuple[list[Repo], bool]:
    """Return the matches that could be listed, and whether they are all of them."""
    repos: dict[int, Repo] = {}
    path = "/search/repositories?" + urlencode({"q": terms, "per_page": PAGE_SIZE})
    for page in client.pages(path, _Results):
        if page.total_count > MAX_MATCHES:
            raise InputError(
                f"The search matches {page.total_count:,} repositories, and the limit is "
                f"{MAX_MATCHES:,}. Narrow it, for example with created:>=2026-01-01 or stars:>=5."
            )
        repos |= {repo.id: repo for repo in page.items}
        if divisible and (page.total_count > RESULT_CAP or page.incomplete_results):
            return list(repos.values()), False
    # Ranking can shift between pages and hide a match. One page has nothing to shift.
    whole = len(repos) >= page.total_count or page.total_count <= PAGE_SIZE
    return list(repos.values()), whole and not page.incomplete_results


def _without_created(query: str, last: datetime) -> tuple[str, datetime, datetime]:
    """Take the user's own bounds out of the query, since GitHub would not intersect two ranges."""
    first = GITHUB_FOUNDED
    for bounds in _CREATED.findall(query):
        low, high = _parse_range(bounds)
        first, last = max(first, low or first), min(last, high or last)
    if first > last:
        raise InputError(f"No repository can have been created when {query!r} asks.")
    return _CREATED.sub("", query).strip(), first, last


def _parse_range(text: str) -> tuple[datetime | None, datetime | None]:
    if ".." in text:
        low, _, high = text.partition("..")
        return None if low == "*" else _span(low)[0], None if high == "*" else _span(high)[1]
    value = text.lstrip("<>=")
    first, last = _span(value)
    return {
        ">": (last + _SECOND, None),
        ">=": (first, None),
        "<": (None, first - _SECOND),
        "<=": (None, last),
    }.get(text.removesuffix(value), (first, last))


def _span(text: str) -> tuple[datetime, datetime]:
    """Return the first and last second of a date, or of a moment."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"created:{text} in the search is not a date. Write YYYY-MM-DD.") from None
    moment = moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)
    return moment, moment if "T" in text else moment + timedelta(days=1) - _SECOND
