"""A folder for files between download and parsing, of which nothing outlives the next run."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from storage.workspace import Workspace


@contextmanager
def scratch_folder(workspace: Workspace) -> Iterator[Path]:
    """Yield a folder for this run's downloads, after removing those of runs that have died.

    It is in the workspace, since the system's temporary folder may be held in memory.
    """
    downloads = workspace.root / "downloads"
    downloads.mkdir(parents=True, exist_ok=True)
    with FileLock(downloads / "lock"):
        for other in downloads.glob("run-*"):
            with suppress(Timeout, FileNotFoundError), FileLock(other / "lock", timeout=0):
                shutil.rmtree(other)
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=downloads))
        in_use = FileLock(folder / "lock")
        in_use.acquire()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        in_use.release()
