"""Starts and stops the Prefect server that keeps its history in a workspace."""

import errno
import os
import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from flows.server import database
from storage.errors import InputError

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
PASSWORD = "PREFECT_SERVER_API_AUTH_STRING"
LEAST_FREE_BYTES = 2**20
SECONDS_TO_START = 300
SECONDS_TO_STOP = 30


@dataclass(frozen=True)
class Server:
    """A Prefect server that this process has started, and the file of its log."""

    address: str
    log: Path
    process: subprocess.Popen[bytes]

    @property
    def api(self) -> str:
        """The address of the server's API."""
        return f"{self.address}/api"

    def alive(self) -> bool:
        """Return whether the server's process is still running."""
        return self.process.poll() is None

    def wait(self) -> None:
        """Wait until the server answers. Its port is open from the start, so one request does."""
        if not answers(self.api, SECONDS_TO_START):
            require_free_space(self.log.parent)
            last_words = self.log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"The Prefect server has stopped: {last_words} See {self.log}.")


def require_free_space(folder: Path) -> None:
    """Raise if the disk is nearly full, since a server could not even log that."""
    if folder.exists() and shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def answers(api: str, seconds: float) -> bool:
    """Return whether a healthy server answers at `api` within this time."""
    import httpx

    try:
        return httpx.get(f"{api}/health", timeout=seconds, trust_env=False, verify=False).is_success
    except httpx.HTTPError:
        return False


@contextmanager
def server_process(
    home: Path,
    *,
    temporary: bool,
    host: str = "127.0.0.1",
    port: int = 0,
    password: str | None = None,
) -> Iterator[Server]:
    """Yield at once; `Server.wait` blocks. A temporary server has no UI and runs no schedules."""
    home.mkdir(parents=True, exist_ok=True)
    log = home / "server.log"
    with _listen(host, port) as listener, log.open("ab") as output:
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        name = f"[{reachable}]" if ":" in reachable else reachable
        address = f"http://{name}:{listener.getsockname()[1]}"
        kind = "temporary" if temporary else "full"
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "flows.server.app", str(listener.fileno()), kind],
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=home,
            env=_environment(home, address, password, temporary),
            # Ctrl-C must not stop it before the run has recorded that it was interrupted.
            start_new_session=True,
        )
    try:
        yield Server(address, log, process)
    finally:
        try:
            process.communicate(timeout=SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another --host or --port."
        ) from None


def _environment(home: Path, address: str, password: str | None, temporary: bool) -> dict[str, str]:
    # A database or password set up for another Prefect server is not this one's.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not re.match("PREFECT_.*(DATABASE|AUTH_STRING)", name)
    }
    secured = {PASSWORD: password, "PREFECT_API_AUTH_STRING": password} if password else {}
    own = {
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": f"{address}/api",
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database.NAME}",
        "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "15",
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
        "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
        "PREFECT_SERVER_DATABASE_CONNECTION_TIMEOUT": "60",
        # The UI offers the types of block, such as a secret for the GitHub token.
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": str(not temporary),
        # One at a time, task states queue up behind the database, and a stop loses the queue.
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # By default Prefect writes the UI into its own installation, which may be read-only.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
    }
    return inherited | own | secured | NO_TELEMETRY
