"""Which task runs were computed and which were cached, read from Prefect's own log."""

import logging
from contextlib import contextmanager


class TaskLog(logging.Handler):
    def __init__(self):
        super().__init__()
        self.computed, self.cached = [], []

    def emit(self, record):
        for state, names in (("Completed", self.computed), ("Cached", self.cached)):
            if record.getMessage().startswith(f"Finished in state {state}"):
                names.append(record.task_run_name)


@contextmanager
def recording():
    import prefect.task_engine  # noqa: F401  # Importing Prefect replaces its loggers' handlers.

    log, logger = TaskLog(), logging.getLogger("prefect.task_runs")
    logger.addHandler(log)
    try:
        yield log
    finally:
        logger.removeHandler(log)
