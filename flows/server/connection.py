"""Finds the Prefect server for a command: the user's, that of `serve`, or a temporary one."""

import json
import os
import secrets
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from flows.server.guard import is_loopback
from flows.server.process import NO_TELEMETRY, PASSWORD, require_free_space, server_process
from flows.server.proxies import reach_directly, spell_out_socks
from storage.atomic import replacing
from storage.errors import InputError
from storage.workspace import Workspace

API = "PREFECT_API_URL"
CLIENT_PASSWORD = "PREFECT_API_AUTH_STRING"
# Prefect reads these when it is imported. Its log still goes to the UI, tracebacks included.
QUIET = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}


@contextmanager
def connected(workspace: Workspace) -> Iterator[Callable[[], None]]:
    """Point Prefect, which must not be imported yet, at a server. Yields a wait for it."""
    os.environ.update(QUIET | dict(os.environ) | NO_TELEMETRY)
    with ExitStack() as stack:
        stack.enter_context(in_empty_folder())
        wait = check_connection
        if named := os.environ.get(API):
            spell_out_socks()
            if is_loopback(urlsplit(named).hostname or ""):
                reach_directly(named)
        elif api := _served(workspace):
            point_at(workspace, api)
        else:
            password = f"gitevolve:{secrets.token_hex()}"
            server = stack.enter_context(
                server_process(workspace.prefect, temporary=True, password=password)
            )
            point_at(workspace, server.api, password)
            stack.callback(send_what_is_queued)
            wait = server.wait
        try:
            yield wait
        except Exception as error:
            from tasks.runtime.failure import explain

            if not explain(error):
                # The likely causes of an error from deep inside Prefect.
                require_free_space(workspace.root)
                wait()
            raise


@contextmanager
def in_empty_folder() -> Iterator[None]:
    """Leave the user's folder, whose `.env`, `pyproject.toml` and modules Prefect would read."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield


def point_at(workspace: Workspace, api: str, password: str | None = None) -> None:
    """Set the environment so that Prefect uses the workspace's server at `api`."""
    os.environ.update({"PREFECT_HOME": str(workspace.prefect), API: api})
    if password:
        os.environ[CLIENT_PASSWORD] = password
    reach_directly(api)
    spell_out_socks()


def check_connection() -> None:
    """Raise an InputError if the configured Prefect server cannot be used."""
    from httpx import HTTPError
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.hello()
    except HTTPError as error:
        refused = getattr(getattr(error, "response", None), "status_code", None) in (401, 403)
        host = urlsplit(os.environ[API]).netloc.rpartition("@")[2] or API
        raise InputError(
            f"The Prefect server at {host} refuses this command. Set {CLIENT_PASSWORD}."
            if refused
            else f"The Prefect server at {host} does not answer. Start it, or run the command "
            f"again without {API} to use the workspace's own."
        ) from None


def send_what_is_queued() -> None:
    """Wait until Prefect has sent the events and logs that it holds back."""
    if "prefect" in sys.modules:
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        EventsWorker.drain_all()
        APILogWorker.drain_all()


@contextmanager
def sole_server(workspace: Workspace) -> Iterator[Callable[[str], None]]:
    """Hold the right to serve the workspace. Yields a way to tell other commands the address."""
    notice = workspace.prefect / "serving.json"

    def announce(api: str) -> None:
        locked = bool(os.environ.get(PASSWORD))
        details = {"api": api, "machine": socket.gethostname(), "locked": locked}
        with replacing(notice) as draft:
            draft.write_text(json.dumps(details))

    try:
        held = _serving_lock(workspace).acquire(timeout=2)
    except Timeout:
        raise InputError(f"`gitevolve serve` is already running on {workspace.root}.") from None
    with held:
        notice.unlink(missing_ok=True)
        try:
            yield announce
        finally:
            notice.unlink(missing_ok=True)


def _serving_lock(workspace: Workspace) -> FileLock:
    return FileLock(workspace.prefect / "serving.lock")


def _served(workspace: Workspace) -> str | None:
    """Return the address of a running `serve`, if this command may use it.

    One that may not starts its own server on the same database, so the UI still sees the run.
    """
    try:
        notice = json.loads((workspace.prefect / "serving.json").read_text())
        with _serving_lock(workspace).acquire(blocking=False):
            return None
    except FileNotFoundError:
        return None
    except Timeout:
        admitted = not notice["locked"] or CLIENT_PASSWORD in os.environ
        return notice["api"] if admitted and notice["machine"] == socket.gethostname() else None
