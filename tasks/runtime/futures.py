"""Waits for tasks, and says which of them failed and why."""

import functools
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any, ParamSpec, TypeVar

from prefect.futures import PrefectFuture, as_completed
from prefect.runtime import flow_run, task_run
from prefect.states import Cancelled

from storage.errors import InputError
from tasks.runtime.failure import Failure, explain
from tasks.runtime.progress import logger, progress
from tasks.runtime.run import current_run
from tasks.runtime.run_page import RunPageHandler

P = ParamSpec("P")
T = TypeVar("T")
MOST_FAILURES_SHOWN = 5

logger.addHandler(RunPageHandler())


class TasksFailed(Exception):
    """Names the tasks that failed for a reason other than their input."""


def submittable(body: Callable[P, T]) -> Callable[P, T]:
    """Let `gather` name this task when it fails, and show it as Cancelled when its run stops."""

    @functools.wraps(body)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> Any:
        run = current_run()
        run.failures.pop(task_run.id, None)
        try:
            return body(*args, **kwargs)
        except Exception as error:
            if run.stopping.is_set():
                return Cancelled(message="The run was stopped.")
            run.failures[task_run.id] = Failure(flow_run.id, task_run.name, error)
            raise

    return guarded


def gather(futures: Iterable[PrefectFuture[T]], title: str | None = None) -> list[T]:
    """Return the results in order, with a progress bar if there is a title.

    Every task gets to finish before a failure is raised, so that a retry has the least to do.
    """
    futures = list(futures)
    with progress(title, len(futures)) if title else nullcontext(lambda: None) as advance:
        for future in as_completed(futures):
            future.wait()
            advance()
    if unfinished := [future for future in futures if not future.state.is_completed()]:
        known = current_run().failures
        ids = [str(future.task_run_id) for future in unfinished]
        failures = [known[id_] for id_ in ids if id_ in known]
        if not failures and not any(future.state.is_failed() for future in unfinished):
            # Tasks that never started are explained by those before them.
            failures = [each for each in list(known.values()) if each.flow_run == flow_run.id]
        if failures:
            raise _naming(failures) from failures[0].error
    return [future.result() for future in futures]


def _naming(failures: list[Failure]) -> Exception:
    names_by_reason: dict[str, list[str]] = {}
    for _, name, error in failures[:MOST_FAILURES_SHOWN]:
        reason = explain(error) or f"{type(error).__name__}: {error}"
        names_by_reason.setdefault(reason, []).append(name)
    lines = [f"{', '.join(names)} failed: {reason}" for reason, names in names_by_reason.items()]
    if len(failures) > MOST_FAILURES_SHOWN:
        lines.append(f"{len(failures) - MOST_FAILURES_SHOWN} more tasks failed.")
    expected = all(explain(failure.error) for failure in failures)
    return (InputError if expected else TasksFailed)("\n".join(lines))
