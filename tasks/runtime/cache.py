"""The files behind cached stages.

records/KEY      Prefect's record of a finished call; its value is the digest of a result
results/DIGEST/  the files of a result, named by their content and so never rewritten
drafts/KEY/      a call in progress, or one that was interrupted
locks/, active/  held by calls and by runs; the system frees them if a process dies
"""

import json
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from tasks.runtime.result import Result

SCRATCH = "scratch"
# Keys, digests and runs. A workspace may be a project that keeps files of its own in `cache`.
OWN_NAME = re.compile(r"(\w+-)?[0-9a-f]{32}")


@dataclass(frozen=True)
class Cache:
    root: Path

    @property
    def records(self) -> Path:
        return self.root / "records"

    def draft(self, key: str) -> Path:
        return self.root / "drafts" / key

    def result(self, digest: str) -> Result:
        return Result(self.root / "results" / digest, digest)

    def lock(self, name: str) -> FileLock:
        return FileLock(self.root / "locks" / name)

    def holds(self, key: str) -> bool:
        """Whether the call has a record, and files that still match it. Marks both as used."""
        try:
            result = self.result(json.loads((self.records / key).read_bytes())["result"].strip('"'))
            os.utime(self.records / key)
            os.utime(result.folder)
            return Result.of(result.folder) == result
        except (FileNotFoundError, ValueError, LookupError):
            return False

    def publish(self, draft: Path) -> Result:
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


def prepare_draft(draft: Path, resumable: bool) -> None:
    """Empty the folder of an earlier attempt's files, but for the scratch that it may resume."""
    draft.mkdir(parents=True, exist_ok=True)
    for entry in draft.iterdir():
        if not (resumable and entry.name == SCRATCH):
            _remove(entry)
    if resumable:
        (draft / SCRATCH).mkdir(exist_ok=True)
