"""Downloads several hours at a time while others are parsed."""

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

from storage.archive.backfill.mirrors import File, FolderMirror, NoFile, Transient, WebMirror
from storage.archive.backfill.plan import Hour
from storage.archive.backfill.scratch import scratch_folder
from storage.archive.backfill.storing import Followed, record_missing, store_hour
from storage.errors import InputError
from storage.store.store import Store

# After three whole days of failures, the trouble is the source's and not those days'.
MOST_FAILURES_IN_A_ROW = 72

# Runs a picklable job, perhaps in another process, and returns its value.
Runner = Callable[[Callable[[], Any]], Any]


@dataclass
class Progress:
    """What became of some hours.

    `counts` has hours (fetched, unchanged, already_stored) and the fields of the store's tally.
    """

    counts: Counter[str] = field(default_factory=Counter)
    missing: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    may_pass: bool = False  # whether another attempt could mend one of the failures

    def __add__(self, other: "Progress") -> "Progress":
        return Progress(
            self.counts + other.counts,
            self.missing + other.missing,
            self.failures + other.failures,
            self.may_pass or other.may_pass,
        )


@dataclass
class Fetcher:
    """Fetches hours into the store, and remembers them, so that a retry asks only for the rest."""

    store: Store
    mirror: FolderMirror | WebMirror
    retries: int
    run: Runner
    scratch: Path
    threads: ThreadPool
    parsers: threading.Semaphore
    stopping: threading.Event
    followed: Followed = field(default_factory=set)
    _settled: dict[str, Progress] = field(default_factory=dict)
    _attempts: Counter[str] = field(default_factory=Counter)
    _failures_in_a_row: int = 0

    def fetch(self, hours: list[Hour], advance: Callable[[], None] = lambda: None) -> Progress:
        """Try once each hour that is not settled, and return what has become of them all."""
        known, unreachable = frozenset(self.followed), threading.Event()
        results = {
            hour.name: self.threads.apply_async(self._hour, [_following(hour, known), unreachable])
            for hour in hours
            if hour.name not in self._settled
        }
        for name, result in results.items():
            while not result.ready():
                if self.stopping.is_set():
                    raise CancelledError
                result.wait(0.1)
            if not result.get().may_pass:
                self._settled[name] = result.get()
                advance()
        outcomes = (self._settled.get(hour.name) or results[hour.name].get() for hour in hours)
        return sum(outcomes, Progress())

    def _hour(self, hour: Hour, unreachable: threading.Event) -> Progress:
        self._attempts[hour.name] += 1
        can_retry = self._attempts[hour.name] <= self.retries
        not_asked = [f"{self.mirror.label} keeps failing, so it was not asked for more."]
        if self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
            return Progress(failures=not_asked)
        if unreachable.is_set():
            return Progress(failures=not_asked, may_pass=can_retry)
        try:
            progress = self._attempt(hour)
        except InputError as error:
            may_pass = can_retry and isinstance(error, Transient)
            if isinstance(self.mirror, WebMirror):
                if not self.mirror.has_answered:
                    unreachable.set()
                if not may_pass:
                    self._failures_in_a_row += MOST_FAILURES_IN_A_ROW if unreachable.is_set() else 1
            return Progress(failures=[str(error)], may_pass=may_pass)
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


@contextmanager
def fetching(
    store: Store,
    source: str | Path,
    connections: int,
    retries: int,
    workers: int,
    run: Runner,
) -> Iterator[Fetcher]:
    """Yield a fetcher for an address or a folder, and stop its downloads afterwards."""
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
