"""Finds the Prefect server for a command: the user's, that of `serve`, or a temporary one."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from flows.server.process import NO_TELEMETRY, server_process
from storage.workspace import Workspace

API_VARIABLE = "PREFECT_API_URL"


@contextmanager
def connected(workspace: Workspace) -> Iterator[Callable[[], None]]:
    """Point Prefect, which must not be imported yet, at a server. Yields a wait for it."""
    os.environ.update(NO_TELEMETRY)
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    if os.environ.get(API_VARIABLE):
        yield lambda: None
        return

    password = f"gitevolve:{secrets.token_hex()}"
    secured = {"PREFECT_SERVER_API_AUTH_STRING": password}
    with server_process(workspace.prefect, temporary=True, environment=secured) as server:
        os.environ.update(
            PREFECT_HOME=str(workspace.prefect),
            PREFECT_API_URL=server.api,
            PREFECT_API_AUTH_STRING=password,
        )
        try:
            yield server.wait
        finally:
            send_what_is_queued()


def send_what_is_queued() -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all()
    APILogWorker.drain_all()
