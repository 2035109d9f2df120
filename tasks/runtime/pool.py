"""Worker processes, started when needed and reused.

Unlike in a `ProcessPoolExecutor`, a worker that dies fails only its own job, a running job can
be stopped, and jobs report their progress.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import ExitStack
from multiprocessing import Pipe
from typing import Any

from tasks.runtime.progress import Advance, progress, say

# A function with its arguments, which pickle can carry.
Job = Callable[[], Any]

ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "MKL_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "POLARS_MAX_THREADS",
    ),
    "1",
)
# As many as the parent has, but they sleep rather than spin while it holds the cores.
PATIENT_THREADS = {"OMP_WAIT_POLICY": "PASSIVE"}


class WorkerDied(Exception):
    """A worker process ended in the middle of a job."""


class Worker:
    def __init__(self, threads: dict[str, str]) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tasks.runtime.worker", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env={"PYTHONWARNINGS": "ignore", **os.environ, **threads}
                | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, job: Job) -> Any:
        self._connection.send(job)
        bars: dict[int, tuple[ExitStack, Advance]] = {}
        with ExitStack() as open_bars:
            while True:
                match self._receive():
                    case "return", value:
                        return value
                    case "raise", error:
                        raise error
                    case "say", text:
                        say(text)
                    case "open", bar, title, total:
                        stack = open_bars.enter_context(ExitStack())
                        bars[bar] = stack, stack.enter_context(progress(title, total))
                    case "advance", bar, amount if bar in bars:
                        bars[bar][1](amount)
                    case "close", bar if bar in bars:
                        bars.pop(bar)[0].close()

    def _receive(self) -> tuple[Any, ...]:
        try:
            return self._connection.recv()
        except (EOFError, ConnectionError):
            raise WorkerDied(
                f"A worker process ended with status {self._process.wait()}. The usual cause is "
                "too little memory: try fewer workers (--workers)."
            ) from None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


class Pool:
    """Has as many workers as there have been callers of `run` at one time."""

    def __init__(self, threads: dict[str, str] = ONE_THREAD) -> None:
        self._threads = threads
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._all: list[Worker] = []
        self._closed = False

    def run(self, job: Job) -> Any:
        with self._lock:
            if self._closed:
                raise CancelledError
            self._idle = [worker for worker in self._idle if worker.alive]
            if not self._idle:
                self._all.append(Worker(self._threads))
                self._idle.append(self._all[-1])
            worker = self._idle.pop()
        try:
            return worker.run(job)
        except WorkerDied:
            if self._closed:
                raise CancelledError from None
            raise
        finally:
            with self._lock:
                self._idle.append(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._all:
            worker.kill()
