"""What the tasks of one command share: the cache, the worker processes and the signal to stop."""

import contextvars
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from filelock import Timeout
from loky import cpu_count

from storage.workspace import Workspace, default_root
from tasks.runtime.cache import Cache
from tasks.runtime.cluster import Cluster
from tasks.runtime.failure import Failure
from tasks.runtime.progress import say
from tasks.runtime.workers import Job, Workers


class Run:
    """One command's resources. At most `workers` of its jobs compute at a time."""

    def __init__(
        self,
        workspace: Workspace,
        force: Collection[str] = (),
        cluster: str | None = None,
        workers: int | None = None,
    ) -> None:
        self.cache = Cache(workspace.cache)
        self.force = force
        self.stopping = threading.Event()
        # By the id of the task run, since a Prefect future does not know its name.
        self.failures: dict[str, Failure] = {}
        self._processes = Cluster(cluster, workspace.cache) if cluster else Workers()
        threads = self._processes.threads if isinstance(self._processes, Cluster) else cpu_count()
        self.workers = workers or threads
        self._slots = threading.Semaphore(self.workers)

    def run_here(self, job: Job) -> Any:
        """Run the job in this process, as soon as it is its turn."""
        with self._slots:
            if self.stopping.is_set():
                raise CancelledError
            return job()

    def run_in_worker(self, job: Job, module: str) -> Any:
        """Run the job in a worker process, here or on the cluster. `module` has its code."""
        if isinstance(processes := self._processes, Cluster):
            return self.run_here(lambda: processes.run(job, module))
        return self.run_here(lambda: processes.run(job))

    @contextmanager
    def alone(self, key: str, doing: str) -> Iterator[None]:
        """Hold a lock on `key` that other runs respect. The system frees it if a process dies."""
        lock, seconds = self.cache.lock(key), 0
        while not lock.is_locked:
            if self.stopping.is_set():
                raise CancelledError
            if seconds == 2:
                say(f"Waiting for another run, which is {doing}")
            with suppress(Timeout):
                lock.acquire(timeout=1)
            seconds += 1
        try:
            yield
        finally:
            lock.release()

    def finish(self) -> None:
        """Start no more jobs, and wait for those that have started, so that they get cached."""
        self.stopping.set()
        for _ in range(self.workers):
            self._slots.acquire()
        self._slots.release(self.workers)

    def stop(self) -> None:
        """End every job at once."""
        self.stopping.set()
        self._processes.close()


_current: contextvars.ContextVar[Run | None] = contextvars.ContextVar("run", default=None)
_default_run = cache(Run)


def in_run() -> bool:
    """Return whether the caller is inside `running`."""
    return _current.get() is not None


def current_run() -> Run:
    """Return the run that `running` began, or else one on the default workspace."""
    return _current.get() or _default_run(Workspace(default_root().expanduser().absolute()))


@contextmanager
def stopping_at_interruption() -> Iterator[None]:
    """Stop the run on Ctrl-C or Cancel in the block, before anything outside it waits for tasks."""
    try:
        yield
    except BaseException as error:
        if not isinstance(error, Exception):
            current_run().stop()
        raise


@contextmanager
def running(
    workspace: Workspace,
    force: Collection[str] = (),
    cluster: str | None = None,
    workers: int | None = None,
) -> Iterator[Run]:
    """Make the stages in the block use this workspace's cache, and these workers."""
    with Cache(workspace.cache).in_use():
        run = Run(workspace, force, cluster, workers)
        token = _current.set(run)
        try:
            yield run
        except Exception:
            run.finish()
            raise
        finally:
            _current.reset(token)
            run.stop()
