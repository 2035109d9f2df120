"""Keeps web pages away from a server that has no password.

Loopback is no barrier to a page open in the user's browser, and whoever can call Prefect's API
can run commands. Browsers name the calling page in `Origin` and the address they used in `Host`.
"""

import ipaddress
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

Application = Callable[[Any, Any, Any], Awaitable[None]]


def is_loopback(host: str) -> bool:
    """Return whether a host name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def only_own_pages(app: Application) -> Application:
    """Wrap the server so that it refuses the requests of other sites' pages."""
    from starlette.responses import PlainTextResponse

    refusal = PlainTextResponse(
        "Open this server as localhost, or set PREFECT_SERVER_API_AUTH_STRING.", status_code=403
    )

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        allowed = scope["type"] == "lifespan" or _is_own(dict(scope["headers"]))
        await (app if allowed else refusal)(scope, receive, send)

    return guarded


def _is_own(headers: dict[bytes, bytes]) -> bool:
    host = headers.get(b"host", b"").decode("latin-1")
    origin = headers.get(b"origin", f"http://{host}".encode("latin-1")).decode("latin-1")
    return is_loopback(urlsplit(f"//{host}").hostname or "") and origin == f"http://{host}"
