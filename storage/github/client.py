"""Serial requests to one API host, with GitHub's rules for waiting and retrying."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Self, TypeVar

import httpx
import msgspec

from storage.errors import InputError
from storage.github.address import graphql_address, is_private_channel

T = TypeVar("T")

PAGE_SIZE = 100
_MAX_REDIRECTS = 5
_MAX_LIMITED = 6
# After this many requests in a row have failed every try, the service itself is down.
_MAX_OUTAGES = 8
_RETRY_PAUSES = (1, 2, 4, 8, 16)


class Refused(InputError):
    """GitHub answered, and will not give this resource."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status = status

    def __str__(self) -> str:
        return f"GitHub answered {self.status}: {self.args[1]}"


class Outage(InputError):
    """One request got no usable answer. Others may, and so may this one later."""


@dataclass(frozen=True)
class Allowance:
    limit: int
    remaining: int
    reset: float  # epoch seconds


@dataclass(frozen=True)
class Page:
    """`next` is a path below the API's address, so that it can be stored and used later."""

    items: Any
    next: str | None


class _Problem(msgspec.Struct):
    type: str = ""
    message: str = ""


class _Envelope(msgspec.Struct):
    message: str = ""
    errors: list[_Problem | str] = []


class Client:
    def __init__(
        self,
        address: str,
        token: str | None,
        say: Callable[[str], None] = lambda text: None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        headers = {"Accept": "application/vnd.github+json", "User-Agent": "gitevolve"}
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
        self.allowances: dict[str, Allowance] = {}
        self.on_request: Callable[[], None] = lambda: None
        self._root = httpx.URL(address + "/")
        self._http = httpx.Client(headers=headers, timeout=30)
        self._outages = 0
        self._say = say
        self._sleep = sleep
        self._server_time = (time.time(), time.monotonic())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.close()

    def now(self) -> datetime:
        """GitHub's clock, since a fast local one would claim coverage of the future."""
        stated, received = self._server_time
        return datetime.fromtimestamp(int(stated + time.monotonic() - received), UTC)

    def get(self, path: str, shape: Any, headers: Mapping[str, str] | None = None) -> Page:
        resource = "search" if path.startswith("/search/") else "core"
        url = httpx.URL(self.address + path)
        for _ in range(_MAX_REDIRECTS):
            request = self._http.build_request("GET", url, headers=headers)
            response = self._send(request, resource, _RETRY_PAUSES)
            if not response.has_redirect_location:
                link = response.links.get("next")
                following = self._path(url.join(link["url"])) if link else None
                return Page(_decode(response, shape), following)
            url = httpx.URL(self.address + self._path(url.join(response.headers["location"])))
        raise Outage(f"{self.address}{path} redirects without end.")

    def pages(self, path: str | None, shape: Any) -> Iterator[Any]:
        while path:
            page = self.get(path, shape)
            yield page.items
            path = page.next

    def graphql(self, query: str, variables: dict[str, Any], shape: type[T], retries: int) -> T:
        body = {"query": query, "variables": variables}
        request = self._http.build_request("POST", graphql_address(self.address), json=body)
        return _decode(self._send(request, "graphql", _RETRY_PAUSES[:retries]), shape)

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
        failures = limited = 0
        while True:
            self._await_allowance(resource)
            self.requests += 1
            self.on_request()
            try:
                response = self._http.send(request)
            except httpx.RequestError as error:
                cause = f"{type(error).__name__}: {error}"
                unreachable = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            else:
                self._note_limits(response, resource)
                if _is_limited(response, resource):
                    limited += 1
                    self._back_off(response, resource, limited)
                    continue
                if not response.is_server_error:
                    self._outages = 0
                    return _accepted(response)
                cause, unreachable = f"HTTP {response.status_code}", False
            if failures == len(pauses):
                self._outages += 1
                raise (InputError if unreachable or self._outages >= _MAX_OUTAGES else Outage)(
                    f"No answer from {request.url.copy_with(query=None)} in {failures + 1} tries "
                    f"({cause}). Run the command again to carry on."
                )
            self._sleep(pauses[failures])
            failures += 1

    def _note_limits(self, response: httpx.Response, resource: str) -> None:
        headers = response.headers
        if "date" in headers:
            stated = parsedate_to_datetime(headers["date"]).timestamp()
            self._server_time = (stated, time.monotonic())
        values = [headers.get(f"x-ratelimit-{name}") for name in ("limit", "remaining", "reset")]
        if values[1] and values[2]:
            self.allowances[resource] = Allowance(*(int(value or 0) for value in values))

    def _await_allowance(self, resource: str) -> None:
        allowance = self.allowances.get(resource)
        if allowance and allowance.remaining == 0:
            del self.allowances[resource]
            # The extra second covers the rounding of both clocks.
            self._wait(max(allowance.reset - self.now().timestamp(), 0) + 1)

    def _back_off(self, response: httpx.Response, resource: str, attempt: int) -> None:
        if attempt > _MAX_LIMITED:
            raise InputError(
                f"GitHub still refuses after {_MAX_LIMITED} waits for its rate limit. What was "
                "fetched is stored. Run the command again later to carry on."
            )
        if "retry-after" in response.headers:
            self._wait(int(response.headers["retry-after"]))
        elif resource not in self.allowances or self.allowances[resource].remaining:
            self._wait(60 * 2 ** (attempt - 1))

    def _wait(self, seconds: float) -> None:
        until = datetime.fromtimestamp(self.now().timestamp() + seconds, UTC)
        self._say(f"GitHub's rate limit is reached. Waiting until {until:%H:%M:%S} UTC.")
        self._sleep(seconds)


def _decode(response: httpx.Response, shape: Any) -> Any:
    try:
        return msgspec.json.decode(response.content, type=shape)
    except msgspec.DecodeError as error:
        raise Outage(
            f"{response.url.copy_with(query=None)} did not answer as GitHub's API does ({error}). "
            "Check --api-url."
        ) from None


def _envelope(response: httpx.Response) -> _Envelope:
    try:
        return msgspec.json.decode(response.content, type=_Envelope)
    except msgspec.DecodeError:
        return _Envelope(message=response.reason_phrase)


def _is_limited(response: httpx.Response, resource: str) -> bool:
    if response.status_code == 403:
        return (
            "retry-after" in response.headers
            or response.headers.get("x-ratelimit-remaining") == "0"
            or "rate limit" in _envelope(response).message.lower()
        )
    if response.status_code == 200 and resource == "graphql":
        problems = [error for error in _envelope(response).errors if isinstance(error, _Problem)]
        return any(
            problem.type.startswith("RATE_LIMIT") or "rate limit" in problem.message.lower()
            for problem in problems
        )
    return response.status_code == 429


def _accepted(response: httpx.Response) -> httpx.Response:
    if response.status_code == 401:
        sent = "authorization" in response.request.headers
        fault = "rejected the token, which may have expired" if sent else "needs a token"
        raise InputError(f"GitHub {fault}. Put a valid one in GITHUB_TOKEN.")
    if response.is_client_error:
        envelope = _envelope(response)
        details = [error if isinstance(error, str) else error.message for error in envelope.errors]
        raise Refused(response.status_code, ". ".join(filter(None, [envelope.message, *details])))
    return response
