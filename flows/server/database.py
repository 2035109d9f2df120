"""Creates and upgrades the database of a workspace's Prefect server.

Prefect builds a new database by replaying every migration it has ever had, which takes longer
than most commands. `empty.sql` is a dump of the outcome; Prefect applies only what came later.
`python -m flows.server.database` writes it anew.
"""

import asyncio
import importlib.metadata
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from storage.atomic import replacing

NAME = "prefect.db"
EMPTY = Path(__file__).with_name("empty.sql")


def prepare(home: Path) -> None:
    """Once for each version of Prefect, and never from two processes at a time."""
    upgraded = home / f"upgraded-to-{importlib.metadata.version('prefect')}"
    with FileLock(home / "database.lock"):
        if not (home / NAME).exists():
            upgraded.unlink(missing_ok=True)
            for leftover in home.glob(f"{NAME}-*"):
                leftover.unlink()
            with replacing(home / NAME) as draft, closing(sqlite3.connect(draft)) as database:
                database.executescript(EMPTY.read_text())
        if not upgraded.exists():
            _migrate()
            upgraded.touch()


def dump(path: Path) -> str:
    with closing(sqlite3.connect(path)) as database:
        return "\n".join(database.iterdump()) + "\n"


def _migrate() -> None:
    from prefect.server.database import provide_database_interface

    asyncio.run(provide_database_interface().create_db())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = (
            f"sqlite+aiosqlite:///{folder}/{NAME}"
        )
        _migrate()
        header = (
            "-- The schema of Prefect (Apache-2.0), written by `python -m flows.server.database`."
        )
        EMPTY.write_text(f"{header}\n{dump(Path(folder, NAME))}")
