"""What the tasks of one command share: the cache, the workers and the record of what ran."""

import contextvars
import os
import threading
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from filelock import Timeout

from storage.workspace import Workspace
from tasks.runtime.cache import Cache
from tasks.runtime.cluster import Cluster
from tasks.runtime.pool import PATIENT_THREADS, Job, Pool
from tasks.runtime.progress import say

# Steps that wait on the network rather than compute.
WAITING_THREADS = 8
SECONDS_TO_STOP = 5
# Held by the stage whose body runs in this process.
_this_process = threading.RLock()


@dataclass
class Ledger:
    """The names of the task runs that were computed, and of those taken from the cache."""

    computed: list[str] = field(default_factory=list)
    cached: list[str] = field(default_factory=list)


_ledgers: contextvars.ContextVar[tuple[Ledger, ...]] = contextvars.ContextVar("ledgers", default=())


@contextmanager
def recording() -> Iterator[Ledger]:
    ledger = Ledger()
    token = _ledgers.set((*_ledgers.get(), ledger))
    try:
        yield ledger
    finally:
        _ledgers.reset(token)


def record(name: str, cached: bool) -> None:
    for ledger in _ledgers.get():
        (ledger.cached if cached else ledger.computed).append(name)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Run:
    def __init__(
        self, workspace: Workspace, force: Collection[str], cluster: str | None, workers: int | None
    ) -> None:
        self.cache = Cache(workspace.cache)
        self.force = force
        self.pool = Pool()
        self._side_pool = Pool(PATIENT_THREADS)
        self.names: dict[Future[Any], str] = {}
        self.stopping = threading.Event()
        self._cluster = Cluster(cluster, workspace.cache) if cluster else None
        self.workers = workers or (self._cluster.threads if self._cluster else usable_cores())
        self._shards = ThreadPoolExecutor(self.workers, "shard")
        self._waiting = ThreadPoolExecutor(WAITING_THREADS, "step")

    def submit(self, name: str, call: Callable[[], Any], shard: bool) -> Future[Any]:
        threads = self._shards if shard else self._waiting
        future = threads.submit(contextvars.copy_context().run, call)
        self.names[future] = name
        return future

    @contextmanager
    def alone(self, key: str, doing: str) -> Iterator[None]:
        """Of two runs that need the same thing, one makes it and the other then finds it made."""
        lock, waited = self.cache.lock(key), 0
        while not lock.is_locked:
            if self.stopping.is_set():
                raise CancelledError
            if waited == 2:
                say(f"Waiting for another run, which is {doing}")
            with suppress(Timeout):
                lock.acquire(timeout=1)
            waited += 1
        try:
            yield
        finally:
            lock.release()

    def run_shard(self, job: Job, module: str) -> Any:
        """In a single-threaded process, here or on the cluster. `module` has the job's code."""
        return self._cluster.run(job, module) if self._cluster else self.pool.run(job)

    def run_stage(self, job: Job) -> Any:
        """Stages seed global generators: two in one process would change each other's results."""
        if not _this_process.acquire(blocking=False):
            return self._side_pool.run(job)
        try:
            return job()
        finally:
            _this_process.release()

    def close(self, interrupted: bool) -> None:
        """After an interruption, stop at once. After a failure, let started shards be cached."""
        try:
            for threads in (self._shards, self._waiting):
                threads.shutdown(wait=False, cancel_futures=True)
            if not interrupted:
                self._waiting.shutdown()
                self._shards.shutdown()
        finally:
            self.stopping.set()
            self.pool.close()
            self._side_pool.close()
            if self._cluster:
                self._cluster.close()
        # Long enough for stopped tasks to report their state.
        wait([future for future in list(self.names) if future.running()], SECONDS_TO_STOP)


_current: contextvars.ContextVar[Run | None] = contextvars.ContextVar("run", default=None)


def in_run() -> bool:
    return _current.get() is not None


def current_run() -> Run:
    if run := _current.get():
        return run
    raise RuntimeError("Call stages and steps from a @command_flow, or inside `running(...)`.")


@contextmanager
def running(
    workspace: Workspace,
    force: Collection[str] = (),
    cluster: str | None = None,
    workers: int | None = None,
) -> Iterator[Run]:
    with Cache(workspace.cache).in_use():
        run = Run(workspace, force, cluster, workers)
        token = _current.set(run)
        interrupted = False
        try:
            yield run
        except BaseException as error:
            interrupted = not isinstance(error, Exception)
            raise
        finally:
            _current.reset(token)
            run.close(interrupted)
