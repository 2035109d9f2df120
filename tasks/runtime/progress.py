"""Progress and messages, from a flow, a task or a worker process, to the terminal and the UI."""

import contextvars
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Protocol
from uuid import UUID

from tasks.runtime.outcome import printable

if TYPE_CHECKING:
    from rich.progress import Progress

Advance = Callable[..., None]
# Work that ends sooner than this gets no progress artifact.
SECONDS_BETWEEN_REPORTS = 3


class Audience(Protocol):
    def say(self, text: str) -> None: ...

    def progress(self, title: str, total: float | None) -> AbstractContextManager[Advance]: ...


class Terminal:
    """Standard error: live bars on a terminal, one line for each piece of work in a log."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bars: Progress | None = None

    def say(self, text: str) -> None:
        from rich.console import Console

        console = self._bars.console if self._bars else Console(stderr=True)
        console.print(printable(text), markup=False, emoji=False, highlight=False, soft_wrap=True)

    @contextmanager
    def progress(self, title: str, total: float | None) -> Iterator[Advance]:
        with self._lock:
            bars = self._bars = self._bars or _new_bars()
            if not bars.disable:
                bars.start()
            bar = bars.add_task(printable(title), total=total)
        if bars.disable:
            self.say(f"{title} ...")
        try:
            yield lambda amount=1: bars.advance(bar, amount) if bar in bars.task_ids else None
        finally:
            with self._lock:
                bars.remove_task(bar)
                if not bars.task_ids:
                    bars.live.stop()
                    self._bars = None


def _new_bars() -> "Progress":
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    return bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )


class _ProgressArtifact:
    """A bar on the page of the Prefect run that was current when the work began."""

    def __init__(self, title: str, total: float) -> None:
        self._title, self._total, self._done = title, total, 0.0
        self._context = contextvars.copy_context()
        self._lock = threading.Lock()
        self._reported = time.monotonic()
        self._id: UUID | None = None

    def advance(self, amount: float) -> None:
        with self._lock:
            self._done += amount
            due = time.monotonic() - self._reported >= SECONDS_BETWEEN_REPORTS
            if due and self._done < self._total:
                self._context.run(self._report)

    def finish(self) -> None:
        with self._lock:
            self._done = self._total
            if self._id:
                self._context.run(self._report)

    def _report(self) -> None:
        from httpx import HTTPError
        from prefect.artifacts import create_progress_artifact, update_progress_artifact

        from tasks.runtime.markdown import literal

        percent = min(100.0, round(100 * self._done / self._total, 1))
        try:
            if self._id:
                update_progress_artifact(self._id, percent)
            else:
                self._id = create_progress_artifact(  # type: ignore[assignment]
                    percent, description=literal(self._title)
                )
        except HTTPError:
            pass  # A busy server is no reason to lose hours of work.
        self._reported = time.monotonic()


# A worker process replaces this with its line to the parent.
audience: Audience = Terminal()
in_prefect_run = contextvars.ContextVar("in_prefect_run", default=False)


def say(text: str) -> None:
    """One line for the user. It is shown as written, and kept in the run's log."""
    audience.say(text)
    if in_prefect_run.get():
        from prefect.logging import get_run_logger

        get_run_logger().info("%s", text)


@contextmanager
def progress(title: str, total: float | None = None) -> Iterator[Advance]:
    """Yield `advance(amount=1)`, which any thread may call."""
    artifact = _ProgressArtifact(title, total) if total and in_prefect_run.get() else None
    with audience.progress(title, total) as advance_bar:

        def advance(amount: float = 1) -> None:
            advance_bar(amount)
            if artifact:
                artifact.advance(amount)

        yield advance
    if artifact:
        artifact.finish()
