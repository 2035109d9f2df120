"""The files behind cached stages.

records/KEY      Prefect's record of a finished call; its value refers to a result
results/DIGEST/  the files of a result, named by their content and so never rewritten
drafts/KEY/      a call in progress, or one that was interrupted
locks/, active/  held by calls and by runs; the system frees them if a process dies
"""

import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tasks.runtime.result import Result

SCRATCH = "scratch"
# Keys, digests and runs. A workspace may be a project that keeps files of its own in `cache`.
OWN_NAME = re.compile(r"(\w+-)?[0-9a-f]{32}")


@dataclass(frozen=True)
class Cache:
    """The folder `cache` of a workspace."""

    root: Path

    @property
    def records(self) -> Path:
        """The folder in which Prefect keeps the record of each finished call."""
        return self.root / "records"

    def draft(self, key: str) -> Path:
        """Return the folder into which the call with this key writes."""
        return self.root / "drafts" / key

    def result(self, digest: str) -> Result:
        """Return a reference to the files with this hash."""
        return Result(self.root / "results" / digest, digest)

    def lock(self, name: str) -> FileLock:
        """Return the lock of this name, not yet acquired."""
        return FileLock(self.root / "locks" / name)

    def holds(self, key: str, result: Result) -> bool:
        """Return whether the files of a recorded result are here and whole. Marks both as used."""
        try:
            os.utime(self.records / key)
            os.utime(result.folder)
            is_here = result.folder == self.result(result.digest).folder
            return is_here and Result.of(result.folder) == result
        except FileNotFoundError:
            return False

    def publish(self, draft: Path) -> Result:
        """Move the files of a finished draft to the folder that is named by their hash."""
        shutil.rmtree(draft / SCRATCH, ignore_errors=True)
        result = self.result(Result.of(draft).digest)
        with self.lock(result.digest):
            if result.folder.exists() and Result.of(result.folder) == result:
                shutil.rmtree(draft)
            else:
                shutil.rmtree(result.folder, ignore_errors=True)
                result.folder.parent.mkdir(exist_ok=True)
                draft.rename(result.folder)
            os.utime(result.folder)
        return result

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep `clean` away from whatever is used while the block runs."""
        run = FileLock(self.root / "active" / f"{time.time():.0f}-{uuid.uuid4().hex}")
        with self._cleaning():
            run.acquire()
        try:
            yield
        finally:
            run.release()
            Path(run.lock_file).unlink(missing_ok=True)

    def clean(self, unused_since: float) -> tuple[int, int]:
        """Remove what was last used before that time. Returns the results and bytes freed."""
        results = freed = 0
        with self._cleaning():
            starts = list(self._starts_of_active_runs())
            limit = min([unused_since, *starts])
            # Records go first, so that an interruption leaves none without its files.
            for kind in ("records", "results", "drafts"):
                for entry in self._entries(kind):
                    if entry.stat().st_mtime >= limit or (starts and kind == "drafts"):
                        continue
                    results += kind == "results"
                    freed += _remove(entry)
            if not starts:
                for lock in self._entries("locks"):
                    lock.unlink()
        return results, freed

    def _entries(self, kind: str) -> list[Path]:
        return [path for path in self.root.glob(f"{kind}/*") if OWN_NAME.fullmatch(path.name)]

    def _cleaning(self) -> FileLock:
        return FileLock(self.root / "clean.lock")

    def _starts_of_active_runs(self) -> Iterator[float]:
        for path in self._entries("active"):
            try:
                with FileLock(path, blocking=False):
                    path.unlink(missing_ok=True)
            except Timeout:
                # The margin is for coarse file times, and for the clock of a file server.
                yield float(path.name.partition("-")[0]) - 60


def _remove(entry: Path) -> int:
    size = sum(path.stat().st_size for path in [entry, *entry.rglob("*")] if path.is_file())
    if entry.is_dir():
        shutil.rmtree(entry)
    else:
        entry.unlink()
    return size


def fill_draft(
    draft: Path, resumable: bool, write: Callable[..., None], inputs: dict[str, Any]
) -> None:
    """Let `write` fill the draft. Of an earlier attempt, only scratch to resume from is kept."""
    draft.mkdir(parents=True, exist_ok=True)
    for entry in draft.iterdir():
        if not (resumable and entry.name == SCRATCH):
            _remove(entry)
    if resumable:
        (draft / SCRATCH).mkdir(exist_ok=True)
    write(draft, **inputs)
