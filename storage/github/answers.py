"""What an answer from GitHub means: data, a rate limit or a refusal."""

from typing import Any

import httpx
import msgspec

from storage.errors import InputError


class Refused(InputError):
    """GitHub answered, and will not give this resource."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status = status

    def __str__(self) -> str:
        return f"GitHub answered {self.status}: {self.args[1]}"


class Outage(InputError):
    """One request got no usable answer. Others may, and so may this one later."""


class ServiceDown(InputError):
    """The API cannot be reached, or fails every request. That may pass."""


class Problem(msgspec.Struct):
    """One error in an answer. In GraphQL, `path` begins with the alias that it concerns."""

    type: str = ""
    message: str = ""
    path: list[str | int] = []


class _Envelope(msgspec.Struct):
    message: str = ""
    errors: list[Problem | str] = []


def decode(response: httpx.Response, shape: Any) -> Any:
    """Return the answer's JSON as the given type, or raise `Outage` if it has another shape."""
    try:
        return msgspec.json.decode(response.content, type=shape)
    except msgspec.DecodeError as error:
        raise Outage(
            f"{response.url.copy_with(query=None)} did not answer as GitHub's API does ({error}). "
            "Check --api-url."
        ) from None


def is_rate_limited(response: httpx.Response, resource: str) -> bool:
    """Return whether the answer says to wait. GraphQL says so with status 200."""
    if response.status_code == 403:
        return (
            "retry-after" in response.headers
            or response.headers.get("x-ratelimit-remaining") == "0"
            or "rate limit" in _envelope(response).message.lower()
        )
    if response.status_code == 200 and resource == "graphql":
        problems = [error for error in _envelope(response).errors if isinstance(error, Problem)]
        return any(
            problem.type.startswith("RATE_LIMIT") or "rate limit" in problem.message.lower()
            for problem in problems
        )
    return response.status_code == 429


def raise_if_refused(response: httpx.Response, has_token: bool) -> None:
    """Raise `Refused` for one resource, or `InputError` where no request can succeed."""
    if response.status_code == 401:
        if "authorization" in response.request.headers:
            raise InputError(
                "GitHub rejected the token, which may have expired. Put a new one in GITHUB_TOKEN."
            )
        if not has_token:
            raise InputError("GitHub needs a token. Put a valid one in GITHUB_TOKEN.")
    if response.is_client_error:
        envelope = _envelope(response)
        details = [error if isinstance(error, str) else error.message for error in envelope.errors]
        raise Refused(response.status_code, ". ".join(filter(None, [envelope.message, *details])))


def _envelope(response: httpx.Response) -> _Envelope:
    try:
        return msgspec.json.decode(response.content, type=_Envelope)
    except msgspec.DecodeError:
        return _Envelope(message=response.reason_phrase)
