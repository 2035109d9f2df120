"""Requests to one API host, one at a time, with paging and retries."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self, TypeVar

import httpx

from storage.errors import InputError
from storage.github.address import graphql_address, is_private_channel
from storage.github.answers import (
    Outage,
    Refused,
    ServiceDown,
    decode,
    is_rate_limited,
    raise_if_refused,
)
from storage.github.limits import RateLimits

T = TypeVar("T")

API_VERSION = "2022-11-28"
PAGE_SIZE = 100
_MAX_REDIRECTS = 5
# After this many requests in a row have failed every try, the service itself is down.
_MAX_OUTAGES = 8
_RETRY_PAUSES = (1, 2, 4, 8, 16)
# A page that fails twice is split into this many.
_PAGE_SPLIT = 5
_REPO_PATH = re.compile(r"/repos/[^/?]+/[^/?]+|/repositories/\d+")


@dataclass(frozen=True)
class Page:
    """One answer, and for a list its place in that list."""

    items: Any
    next: str | None  # a path below the API's address, so that it can be stored and used later
    size: int  # the entries asked for, which is fewer after a list has failed
    number: int


class Client:
    """A connection to GitHub's REST and GraphQL APIs. Close it by using it in `with`."""

    def __init__(
        self,
        address: str,
        token: str | None,
        say: Callable[[str], None] = lambda text: None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": "gitevolve",
            "X-GitHub-Api-Version": API_VERSION,
        }
        if token:
            # The HTTP library would quote a malformed header in its own error.
            if not re.fullmatch(r"[!-~]+", token):
                raise InputError("The GitHub token holds spaces or odd characters. Copy it again.")
            if not is_private_channel(address):
                raise InputError(f"{address} would get the token unencrypted. Use https.")
            headers["Authorization"] = f"Bearer {token}"
        self.address = address
        self.anonymous = not token
        self.requests = 0
        self.limits = RateLimits(say, sleep)
        self.on_request: Callable[[], None] = lambda: None
        self._refusing: set[str] = set()
        self._root = httpx.URL(address + "/")
        self._http = httpx.Client(headers=headers, timeout=30)
        self._outages = 0
        self._sleep = sleep

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.close()

    def now(self) -> datetime:
        """Return the time by GitHub's clock."""
        return self.limits.now()

    def get(self, path: str, shape: Any, version: str = API_VERSION) -> Page:
        """Return one page, decoded as the type `shape`.

        An organisation may refuse a token even for its public repositories, because of where the
        request comes from or how long the token lives. Those are then read without it.
        """
        repo = match[0] if (match := _REPO_PATH.match(path)) else None
        if repo and self.refuses_token(repo):
            return self._get(path, shape, version, with_token=False)
        try:
            return self._get(path, shape, version)
        except Refused as refusal:
            if refusal.status != 403 or self.anonymous:
                raise
            if repo and repo != path:
                # Anonymous requests are few, so none is spent where only one list is refused.
                self.get(repo, dict)
                if not self.refuses_token(repo):
                    raise
            try:
                page = self._get(path, shape, version, with_token=False)
            except Refused:
                raise refusal from None  # a private repository is not one that is gone
        if repo:
            self._refusing.add(repo.lower())
        return page

    def refuses_token(self, repo_path: str) -> bool:
        """Return whether a repository was found to be readable only without the token."""
        return repo_path.lower() in self._refusing

    def pages(self, path: str | None, shape: Any) -> Iterator[Any]:
        """Yield the content of each page of a list."""
        while path:
            page = self.get(path, shape)
            yield page.items
            path = page.next

    def graphql(self, query: str, variables: dict[str, Any], shape: type[T], retries: int) -> T:
        """Return the answer to a GraphQL query, decoded as the type `shape`."""
        body = {"query": query, "variables": variables}
        request = self._http.build_request("POST", graphql_address(self.address), json=body)
        return decode(self._send(request, "graphql", _RETRY_PAUSES[:retries]), shape)

    def _get(self, path: str, shape: Any, version: str, with_token: bool = True) -> Page:
        resource = "search" if path.startswith("/search/") else "core"
        url = httpx.URL(self.address + path)
        for _ in range(_MAX_REDIRECTS):
            request = self._http.build_request(
                "GET", url, headers={"X-GitHub-Api-Version": version}
            )
            if not with_token:
                del request.headers["Authorization"]
            response = self._send(request, resource if with_token else "anonymous", _RETRY_PAUSES)
            if not response.has_redirect_location:
                link = response.links.get("next")
                following = self._path(url.join(link["url"])) if link else None
                return Page(decode(response, shape), following, *_size_and_number(request.url))
            url = httpx.URL(self.address + self._path(url.join(response.headers["location"])))
        raise Outage(f"{self.address}{path} redirects without end.")

    def _path(self, url: httpx.URL) -> str:
        root = self._root
        inside = (url.scheme, url.host, url.port) == (root.scheme, root.host, root.port)
        if not inside or not url.raw_path.startswith(root.raw_path):
            raise Outage(
                f"{self.address} pointed to {url.scheme}://{url.netloc.decode()}{url.path}, which "
                "is outside the API. It was not followed. Check --api-url."
            )
        return "/" + url.raw_path.removeprefix(root.raw_path).decode()

    def _send(
        self, request: httpx.Request, resource: str, pauses: tuple[int, ...]
    ) -> httpx.Response:
        """Send until there is an answer. This may change `request` to ask for a smaller page."""
        failures = limited = 0
        while True:
            self.limits.wait_for_allowance(resource)
            self.requests += 1
            self.on_request()
            try:
                response = self._http.send(request)
            except httpx.RequestError as error:
                cause = f"{type(error).__name__}: {error}"
                unreachable = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            else:
                self.limits.record(response, resource)
                if is_rate_limited(response, resource):
                    limited += 1
                    self.limits.back_off(response, resource, limited)
                    continue
                if not response.is_server_error:
                    self._outages = 0
                    raise_if_refused(response, has_token=not self.anonymous)
                    return response
                cause, unreachable = f"HTTP {response.status_code}", False
            if failures == len(pauses):
                self._outages += 1
                raise (ServiceDown if unreachable or self._outages >= _MAX_OUTAGES else Outage)(
                    f"No answer from {request.url.copy_with(query=None)} in {failures + 1} tries "
                    f"({cause}). Run the command again to carry on."
                )
            self._sleep(pauses[failures])
            failures += 1
            if failures % 2 == 0 and not unreachable:
                request.url = _with_smaller_page(request.url)


def _size_and_number(url: httpx.URL) -> tuple[int, int]:
    return int(url.params.get("per_page", 1)), int(url.params.get("page", 1))


def _with_smaller_page(url: httpx.URL) -> httpx.URL:
    """Return the address of a smaller page that begins with the same entry, if there is one."""
    size, number = _size_and_number(url)
    if size % _PAGE_SPLIT:
        return url
    url = url.copy_set_param("per_page", size // _PAGE_SPLIT)
    return url if number == 1 else url.copy_set_param("page", (number - 1) * _PAGE_SPLIT + 1)
