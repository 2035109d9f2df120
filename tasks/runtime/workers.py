"""Single-threaded worker processes, started when they are needed and then reused."""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, wait
from logging.handlers import QueueHandler
from multiprocessing.queues import SimpleQueue
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor
from loky.backend import get_context
from loky.process_executor import TerminatedWorkerError

from tasks.runtime.failure import WorkerDied
from tasks.runtime.progress import SECONDS_BETWEEN_UPDATES, logger

# A function with its arguments, which cloudpickle can carry.
Job = Callable[[], Any]

# With one thread each, a result does not depend on the number of cores or workers.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    # Loky would take the import of torch for a leak, and restart the process.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
    "PYTHONSAFEPATH": "1",
    "PYTHONWARNINGS": os.environ.get("PYTHONWARNINGS", "ignore"),
}


class Worker:
    """An executor with one process. In a shared pool, one crash would fail every running job."""

    def __init__(self) -> None:
        self.is_usable = True
        self._records = get_context().SimpleQueue()
        self._executor = ProcessPoolExecutor(
            1, initializer=_start_worker, initargs=(self._records, os.getpid()), env=ENVIRONMENT
        )

    def run(self, job: Job) -> Any:
        """Return the job's value. Its log records are handled here, as those of the caller."""
        finished = False
        try:
            future = self._executor.submit(job)
            while not finished:
                finished = bool(wait([future], SECONDS_BETWEEN_UPDATES).done) or future.done()
                while not self._records.empty():
                    logger.handle(self._records.get())
            return future.result()
        except TerminatedWorkerError as error:
            self.kill()
            raise WorkerDied(
                "A worker process died. The usual cause is too little memory: try fewer workers "
                "(--workers)."
            ) from error
        except BaseException as error:
            # After Ctrl-C or a timeout, the job must not go on writing without its caller's lock.
            if not finished or isinstance(error, BrokenProcessPool):
                self.kill()
            raise

    def kill(self) -> None:
        """End the process at once, with any job that it is running."""
        self.is_usable = False
        self._executor.shutdown(kill_workers=True)


class Workers:
    """Keeps as many processes as there have been callers of `run` at one time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._all: list[Worker] = []
        self._closed = False

    def run(self, job: Job) -> Any:
        """Run the job in a process of its own, and return its value."""
        with self._lock:
            if self._closed:
                raise CancelledError
            if not self._idle:
                self._all.append(Worker())
                self._idle.append(self._all[-1])
            worker = self._idle.pop()
        try:
            return worker.run(job)
        finally:
            if worker.is_usable:
                self._idle.append(worker)

    def close(self) -> None:
        """End every process at once, with any job that it is running."""
        with self._lock:
            self._closed = True
        for worker in self._all:
            worker.kill()


class _ToParent(QueueHandler):
    def enqueue(self, record: Any) -> None:
        self.queue.put(record)  # type: ignore[attr-defined]


def _start_worker(records: "SimpleQueue[Any]", parent: int) -> None:
    # Ctrl-C reaches the whole process group, and the parent decides what stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Importing torch makes many lasting objects, so look for garbage less often.
    gc.set_threshold(50_000)
    logger.addHandler(_ToParent(records))  # type: ignore[arg-type]
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
