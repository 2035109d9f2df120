"""Downloads several hours at a time while others are parsed, and retries what may yet succeed."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from storage.archive.backfill.mirrors import File, FolderMirror, NoFile, Transient, WebMirror
from storage.archive.backfill.plan import Hour
from storage.archive.backfill.scratch import scratch_folder
from storage.archive.backfill.storing import Followed, record_missing, store_hour
from storage.errors import InputError
from storage.store.store import Store

FIRST_PAUSE = 1.0
# After three whole days of failures, the trouble is the source's and not those days'.
MOST_FAILURES_IN_A_ROW = 72

# Runs a picklable job, perhaps in another process, and returns its value.
Runner = Callable[[Callable[[], Any]], Any]


@dataclass
class Progress:
    """`counts` has hours (fetched, unchanged) and the fields of the store's tally."""

    counts: Counter[str] = field(default_factory=Counter)
    missing: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def __add__(self, other: "Progress") -> "Progress":
        return Progress(
            self.counts + other.counts, self.missing + other.missing, self.failures + other.failures
        )


@dataclass
class Fetcher:
    store: Store
    mirror: FolderMirror | WebMirror
    retries: int
    run: Runner
    scratch: Path
    threads: ThreadPool
    parsers: threading.Semaphore
    stopping: threading.Event
    followed: Followed = field(default_factory=set)
    _failures_in_a_row: int = 0

    def fetch(self, hours: list[Hour], advance: Callable[[], None] = lambda: None) -> Progress:
        """Every hour is tried, whatever becomes of the others."""
        known = frozenset(self.followed)
        results = [self.threads.apply_async(self._hour, [_following(h, known)]) for h in hours]
        for result in results:
            while not result.ready():
                self._pause(0)
                result.wait(0.1)
            advance()
        return sum((result.get() for result in results), Progress())

    def _hour(self, hour: Hour) -> Progress:
        if self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
            return Progress(failures=[f"{self.mirror.label} keeps failing, so it was not asked."])
        attempts = Retrying(
            retry=retry_if_exception_type(Transient),
            stop=stop_after_attempt(1 + self.retries),
            wait=wait_exponential(multiplier=FIRST_PAUSE, max=60),
            sleep=self._pause,
            reraise=True,
        )
        try:
            progress = attempts(self._attempt, hour)
        except InputError as error:
            if isinstance(self.mirror, WebMirror):
                unreachable = not self.mirror.has_answered
                self._failures_in_a_row += MOST_FAILURES_IN_A_ROW if unreachable else 1
            return Progress(failures=[str(error)])
        self._failures_in_a_row = 0
        return progress

    def _attempt(self, hour: Hour) -> Progress:
        try:
            found = self.mirror.get(hour.name, hour.version, self.scratch)
            if isinstance(found, File):
                with self.parsers:
                    stored = self.run(partial(store_hour, self.store, hour, found))
                self.followed |= stored.followed
                return Progress(Counter(stored.tally._asdict(), fetched=1))
        finally:
            (self.scratch / f"{hour.name}.json.gz").unlink(missing_ok=True)
        if found is NoFile.UNCHANGED:
            return Progress(Counter(unchanged=1))
        if hour.state == "new":
            record_missing(self.store, hour)
        return Progress(missing=[hour.name])

    def _pause(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            raise CancelledError


@contextmanager
def fetching(
    store: Store,
    source: str | Path,
    connections: int,
    retries: int,
    workers: int,
    run: Runner,
) -> Iterator[Fetcher]:
    stopping = threading.Event()
    mirror: FolderMirror | WebMirror
    if isinstance(source, Path):
        mirror, retries = FolderMirror(source), 0
    else:
        mirror = WebMirror(source, connections, stopping)
    # A thread sees one hour through, so their number is the most raw files on disk at once.
    # Unlike an executor's, they are daemons: Ctrl-C does not wait for a stalled download.
    with (
        closing(mirror),
        scratch_folder(store.workspace) as scratch,
        ThreadPool(connections + workers) as threads,
    ):
        try:
            parsers = threading.Semaphore(workers)
            yield Fetcher(store, mirror, retries, run, scratch, threads, parsers, stopping)
        finally:
            stopping.set()


def _following(hour: Hour, followed: frozenset[tuple[int, str]]) -> Hour:
    ids = frozenset(id_ for id_, name in followed if name in hour.only.repos)
    return replace(hour, only=replace(hour.only, ids=ids))
