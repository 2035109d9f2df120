"""A worker process: runs the jobs that its parent sends, and dies when the parent does.

It imports neither Prefect nor the parent's main module, so it starts in a moment.
"""

import gc
import itertools
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

from tasks.runtime import progress


class Parent:
    """The audience of a worker: the parent shows whatever it is sent."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._bars = itertools.count()

    def send(self, *message: Any) -> None:
        with self._lock:
            self._connection.send(message)

    def say(self, text: str) -> None:
        self.send("say", text)

    @contextmanager
    def progress(self, title: str, total: float | None) -> Iterator[progress.Advance]:
        bar = next(self._bars)
        self.send("open", bar, title, total)
        yield lambda amount=1: self.send("advance", bar, amount)
        self.send("close", bar)


def _receive(connection: Connection, jobs: "queue.SimpleQueue[bytes]") -> None:
    try:
        while True:
            jobs.put(connection.recv_bytes())
    finally:
        os._exit(0)


def _portable(error: BaseException) -> Exception:
    details = "In the worker process:\n" + "".join(traceback.format_exception(error))
    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = None
    # A panic in Polars is no Exception, and many library errors cannot be rebuilt from a pickle.
    if not isinstance(copy, Exception):
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note(details)
    return copy


def main() -> None:
    # Ctrl-C reaches the whole process group; the parent decides what stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)  # importing torch makes many lasting objects
    connection = Connection(int(sys.argv[1]))
    parent = progress.audience = Parent(connection)
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(connection, jobs), daemon=True).start()
    while True:
        job = jobs.get()
        try:
            parent.send("return", pickle.loads(job)())
        except BaseException as error:
            parent.send("raise", _portable(error))


if __name__ == "__main__":
    main()
