"""Creates and upgrades the database of a workspace's Prefect server."""

import asyncio
import importlib.metadata
from pathlib import Path

from filelock import FileLock

NAME = "prefect.db"


def prepare(home: Path) -> None:
    """Apply Prefect's migrations: once for each of its versions, and in one process at a time."""
    upgraded = home / f"upgraded-to-{importlib.metadata.version('prefect')}"
    with FileLock(home / "database.lock"):
        if not (upgraded.exists() and (home / NAME).exists()):
            from prefect.server.database import provide_database_interface

            upgraded.unlink(missing_ok=True)
            asyncio.run(provide_database_interface().create_db())
            upgraded.touch()
