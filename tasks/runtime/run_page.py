"""Shows messages and progress bars on the page of the current run in the Prefect UI."""

import contextvars
import logging
import time
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID

from httpx import HTTPError
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.context import FlowRunContext
from prefect.logging import get_run_logger

from tasks.runtime.markdown import literal
from tasks.runtime.progress import Bar

# Work that ends sooner than this gets no progress artifact.
SECONDS_BETWEEN_REPORTS = 3


@dataclass
class ProgressArtifact:
    """A bar on the page of the run that was current when the work began."""

    context: contextvars.Context = field(default_factory=contextvars.copy_context)
    reported: float = field(default_factory=time.monotonic)
    id: UUID | None = None

    def update(self, bar: Bar) -> None:
        """Send the bar's state, unless that was done a moment ago."""
        is_due = time.monotonic() - self.reported >= SECONDS_BETWEEN_REPORTS
        if bar.total and (self.id if bar.ended else is_due):
            # A busy server is no reason to lose hours of work.
            with suppress(HTTPError):
                self.context.run(self._send, bar.title, min(100, 100 * bar.done / bar.total))
            self.reported = time.monotonic()

    def _send(self, title: str, percent: float) -> None:
        if self.id:
            update_progress_artifact(self.id, round(percent, 1))
        else:
            self.id = create_progress_artifact(  # type: ignore[assignment]
                round(percent, 1), description=literal(title)
            )


class RunPageHandler(logging.Handler):
    """Passes messages to the run's log, and turns progress bars into artifacts."""

    def __init__(self) -> None:
        super().__init__()
        self._artifacts: dict[str, ProgressArtifact] = {}

    def emit(self, record: logging.LogRecord) -> None:
        bar: Bar | None = getattr(record, "bar", None)
        if bar and bar.id in self._artifacts:
            (self._artifacts.pop(bar.id) if bar.ended else self._artifacts[bar.id]).update(bar)
        elif bar and FlowRunContext.get():
            self._artifacts[bar.id] = ProgressArtifact()
        elif FlowRunContext.get():
            get_run_logger().info("%s", record.getMessage())
