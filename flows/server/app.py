"""The process of a workspace's Prefect server. It ends when its standard input closes."""

import asyncio
import os
import socket
import sys
import threading
from pathlib import Path

from filelock import FileLock


def prepare_database(home: Path) -> None:
    """Migrate once for each version of Prefect, and never from two processes at a time."""
    import prefect

    done = home / f"migrated-{prefect.__version__}"
    with FileLock(home / "migration.lock"):
        if done.exists() and (home / "prefect.db").exists():
            return
        from prefect.server.database import provide_database_interface

        asyncio.run(provide_database_interface().create_db())
        done.touch()


def main() -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    listener = socket.socket(fileno=int(sys.argv[1]))
    prepare_database(Path(os.environ["PREFECT_HOME"]))
    app = create_app(ephemeral=sys.argv[2] == "temporary")
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3))

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    main()
