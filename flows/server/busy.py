"""Repeats a request that Prefect turned away because its SQLite database was busy.

Prefect's Python client repeats such a request by itself, but its UI shows the error.
"""

import asyncio
import logging
from collections.abc import Iterator
from typing import Any

from flows.server.guard import Application

BUSY = 503
SECONDS_TO_PAUSE = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)


def repeating_when_busy(app: Application) -> Application:
    """Wrap the server so that a request gets 503 only after several attempts."""
    from starlette.requests import Request

    async def patient(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http" or scope["method"] == "GET":
            await app(scope, receive, send)
            return
        body = await Request(scope, receive).body()
        for pause in (*SECONDS_TO_PAUSE, None):
            answer = await _attempt(app, dict(scope), body, receive)
            if pause is None or answer[0]["status"] != BUSY:
                break
            await asyncio.sleep(pause)
        for message in answer:
            await send(message)

    return patient


async def _attempt(app: Application, scope: Any, body: bytes, receive: Any) -> list[Any]:
    """Return the messages of the server's answer to one copy of the request."""
    request: Iterator[Any] = iter([{"type": "http.request", "body": body}])
    answer: list[Any] = []

    async def replay() -> Any:
        return next(request, None) or await receive()

    async def keep(message: Any) -> None:
        answer.append(message)

    try:
        await app(scope, replay, keep)
    except Exception:
        # Starlette raises the error again after it has answered.
        if not answer:
            raise
        if answer[0]["status"] != BUSY:
            logging.getLogger("uvicorn.error").exception("A request failed.")
    return answer
