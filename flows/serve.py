"""Runs the Prefect server, its UI and the deployments until it is stopped."""

import asyncio
import os
from contextlib import ExitStack

from flows.cli.outcome import Outcome
from flows.server.connection import (
    API,
    QUIET,
    check_connection,
    in_empty_folder,
    point_at,
    sole_server,
)
from flows.server.guard import is_loopback
from flows.server.process import NO_TELEMETRY, PASSWORD, Server, server_process
from flows.settings.serve import ServeSettings
from storage.errors import InputError


def serve(settings: ServeSettings) -> Outcome:
    """Serve the Prefect UI, and run what is started from it, until interrupted."""
    workspace = settings.space
    # Runs inherit this. Safe paths and an empty folder keep a stray `models.py` from their imports.
    defaults = QUIET | {"PYTHONWARNINGS": "ignore"}
    os.environ.update(defaults | dict(os.environ) | NO_TELEMETRY | {"PYTHONSAFEPATH": "1"})
    with ExitStack() as stack:
        announce = stack.enter_context(sole_server(workspace))
        server = None if os.environ.get(API) else _own_server(settings, stack)
        stack.enter_context(in_empty_folder())

        from flows.server.runner import run_deployments

        if server:
            server.wait()
            announce(server.api)
        else:
            check_connection()
        asyncio.run(run_deployments(workspace, settings.runs, server))
    return Outcome(["Stopped. Schedules and history are kept."])


def _own_server(settings: ServeSettings, stack: ExitStack) -> Server:
    password = os.environ.get(PASSWORD)
    if not password and not is_loopback(settings.host):
        raise InputError(
            f"On {settings.host}, anyone who reaches the server could run commands on this "
            f"machine. Set {PASSWORD} to USER:PASSWORD, or leave out --host."
        )
    server = stack.enter_context(
        server_process(
            settings.space.prefect,
            temporary=False,
            host=settings.host,
            port=settings.port,
            password=password,
        )
    )
    point_at(settings.space, server.api, password)
    return server
