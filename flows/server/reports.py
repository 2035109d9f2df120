"""Serves the workspace's reports beside the UI, since a browser follows no link to a local file."""

import base64
import hmac
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from flows.server.guard import Application
from storage.workspace import REPORT

PREFIX = "/reports/"
# The page gets an origin of its own, so it can use neither the API nor the UI's saved password.
HEADERS = {"Content-Security-Policy": "sandbox allow-scripts", "Cache-Control": "no-store"}


def report_address(root: Path, file: Path) -> str | None:
    """Return where the server of the workspace `root` has this file, if it is a report in it."""
    root, file = root.resolve(), file.resolve()
    if file.name == REPORT and file.is_relative_to(root) and file.is_file():
        return PREFIX + quote(bytes(file.relative_to(root)))
    return None


def with_reports(app: Application, root: Path, password: str | None) -> Application:
    """Wrap the server so that it also serves the reports of the workspace `root`."""
    from starlette.responses import FileResponse, PlainTextResponse, Response

    def answer(path: str, authorization: bytes) -> Response:
        if password and not hmac.compare_digest(
            authorization, b"Basic " + base64.b64encode(password.encode())
        ):
            # A link carries no password, so the browser has to ask for it.
            challenge = {"WWW-Authenticate": 'Basic realm="GitEvolve reports", charset="UTF-8"'}
            return PlainTextResponse("Give the server's user and password.", 401, challenge)
        with suppress(OSError, ValueError):  # from a name that no file can have
            if report_address(root, root / path):
                return FileResponse(root / path, headers=HEADERS)
        return PlainTextResponse("This workspace has no such report. Run the command again.", 404)

    async def routed(scope: Any, receive: Any, send: Any) -> None:
        handler: Application = app
        if scope["type"] == "http" and scope["path"].startswith(PREFIX):
            authorization = dict(scope["headers"]).get(b"authorization", b"")
            handler = answer(scope["path"].removeprefix(PREFIX), authorization)
        await handler(scope, receive, send)

    return routed
