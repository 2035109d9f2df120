"""Starts and stops the Prefect server that keeps its history in a workspace."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from storage.errors import InputError

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
SECONDS_TO_START = 300
SECONDS_TO_STOP = 30


@dataclass(frozen=True)
class Server:
    address: str
    log: Path

    @property
    def api(self) -> str:
        return f"{self.address}/api"

    def wait(self) -> None:
        """The port is open from the start, so one request waits until the server can answer."""
        if not answers(self.api, SECONDS_TO_START):
            last_words = self.log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"The Prefect server did not start: {last_words} See {self.log}.")


def answers(api: str, seconds: float) -> bool:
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
    environment: dict[str, str] | None = None,
) -> Iterator[Server]:
    """Yield at once; `Server.wait` blocks. A temporary server has no UI and runs no schedules."""
    home.mkdir(parents=True, exist_ok=True)
    log = home / "server.log"
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener, log.open("ab") as output:
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        name = f"[{reachable}]" if ":" in reachable else reachable
        server = Server(f"http://{name}:{listener.getsockname()[1]}", log)
        kind = "temporary" if temporary else "full"
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "flows.server.app", str(listener.fileno()), kind],
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=home,
            env=os.environ | _settings(home, server) | (environment or {}),
            # Ctrl-C must not stop it before the run has recorded that it was interrupted.
            start_new_session=True,
        )
    try:
        yield server
    finally:
        try:
            process.communicate(timeout=SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _settings(home: Path, server: Server) -> dict[str, str]:
    return NO_TELEMETRY | {
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": server.api,
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
        "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
        "PREFECT_SERVER_DATABASE_CONNECTION_TIMEOUT": "60",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # By default Prefect writes the UI into its own installation, which may be read-only.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
    }
