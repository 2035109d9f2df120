"""GitHub's clock, and its rules for waiting at a rate limit."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from storage.errors import InputError

_MAX_WAITS = 6


@dataclass(frozen=True)
class Allowance:
    """How many requests GitHub allows in the current period, and when that ends."""

    limit: int
    remaining: int
    reset: float  # epoch seconds


class RateLimits:
    """The allowance of each resource, such as `core` or `search`, as the last answer stated it."""

    def __init__(self, say: Callable[[str], None], sleep: Callable[[float], None]) -> None:
        self.allowances: dict[str, Allowance] = {}
        self._say, self._sleep = say, sleep
        self._server_time = (time.time(), time.monotonic())

    def now(self) -> datetime:
        """Return the time by GitHub's clock. A fast local one would claim to cover the future."""
        stated, received = self._server_time
        return datetime.fromtimestamp(int(stated + time.monotonic() - received), UTC)

    def record(self, response: httpx.Response, resource: str) -> None:
        """Take the time and the allowance from an answer's headers."""
        headers = response.headers
        if "date" in headers:
            stated = parsedate_to_datetime(headers["date"]).timestamp()
            self._server_time = (stated, time.monotonic())
        values = [headers.get(f"x-ratelimit-{name}") for name in ("limit", "remaining", "reset")]
        if values[1] and values[2]:
            self.allowances[resource] = Allowance(*(int(value or 0) for value in values))

    def wait_for_allowance(self, resource: str) -> None:
        """Wait for the next period if this one's requests are used up."""
        allowance = self.allowances.get(resource)
        if allowance and allowance.remaining == 0:
            del self.allowances[resource]
            # The extra second covers the rounding of both clocks.
            self._wait(max(allowance.reset - self.now().timestamp(), 0) + 1)

    def back_off(self, response: httpx.Response, resource: str, attempt: int) -> None:
        """Wait as long as a limited answer asks, or else a minute, doubled at each attempt."""
        if attempt > _MAX_WAITS:
            raise InputError(
                f"GitHub still refuses after {_MAX_WAITS} waits for its rate limit. What was "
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
