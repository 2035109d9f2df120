"""Messages and progress bars, sent as log records to whichever handlers listen.

The terminal, the Prefect UI and the parent of a worker process each have a handler. With none,
nothing is printed.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

Advance = Callable[..., None]
SECONDS_BETWEEN_UPDATES = 0.1

logger = logging.getLogger("gitevolve.progress")
logger.setLevel(logging.DEBUG)
logger.propagate = False


@dataclass(frozen=True)
class Bar:
    """How far one piece of work has come. A progress record has it as its attribute `bar`."""

    id: str
    title: str
    total: float | None
    done: float = 0
    ended: bool = False


def say(text: str) -> None:
    """Show one line to the user as it is written, and keep it in the run's log."""
    logger.info("%s", text)


@contextmanager
def progress(title: str, total: float | None = None) -> Iterator[Advance]:
    """Show a progress bar, and yield `advance(amount=1)`, which any thread may call."""
    bar, lock, updated = Bar(uuid.uuid4().hex, title, total), threading.Lock(), 0.0

    def advance(amount: float = 1) -> None:
        nonlocal bar, updated
        with lock:
            bar = replace(bar, done=bar.done + amount)
            if not bar.ended and time.monotonic() - updated >= SECONDS_BETWEEN_UPDATES:
                updated = time.monotonic()
                _report(bar)

    _report(bar)
    try:
        yield advance
        # Training may stop early, and is then complete all the same.
        bar = replace(bar, done=total or bar.done)
    finally:
        with lock:
            bar = replace(bar, ended=True)
            _report(bar)


def _report(bar: Bar) -> None:
    logger.debug("%s", bar.title, extra={"bar": bar})
