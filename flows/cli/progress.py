"""Shows messages and progress on standard error."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from flows.cli.outcome import printable
from tasks.runtime.progress import Bar, logger


class TerminalHandler(logging.Handler):
    """Draws live bars on a terminal. In a log, it writes one line for each piece of work."""

    def __init__(self, display: bars.Progress) -> None:
        super().__init__()
        self._display = display
        self._shown: dict[str, bars.TaskID] = {}

    def emit(self, record: logging.LogRecord) -> None:
        bar: Bar | None = getattr(record, "bar", None)
        if bar is None:
            self._print(record.getMessage())
        elif bar.id not in self._shown:
            self._shown[bar.id] = self._display.add_task(printable(bar.title), total=bar.total)
            if self._display.disable:
                self._print(f"{bar.title} ...")
        elif bar.ended:
            self._display.remove_task(self._shown.pop(bar.id))
        else:
            self._display.update(self._shown[bar.id], completed=bar.done)

    def _print(self, text: str) -> None:
        self._display.console.print(printable(text), soft_wrap=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show what is said and how far work has come, while the block runs."""
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    handler = TerminalHandler(display)
    logger.addHandler(handler)
    display.start()
    try:
        yield
    finally:
        logger.removeHandler(handler)
        display.live.stop()
