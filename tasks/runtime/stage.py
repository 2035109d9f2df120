"""The decorators that make Prefect tasks of plain functions.

A stage turns inputs into files and is cached. A step changes the store, which is its own cache.
Worker processes import this module, so Prefect is imported only when a task is called.
"""

import functools
import inspect
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from storage.errors import InputError
from tasks.runtime.progress import progress
from tasks.runtime.result import Result

__all__ = ["AlreadyDone", "Result", "TasksFailed", "gather", "stage", "step"]

T = TypeVar("T")
MOST_FAILURES_SHOWN = 5


@dataclass(frozen=True)
class AlreadyDone(Generic[T]):
    """A step returns this when the store has its work. The caller gets `value`; the UI, Cached."""

    value: T


class TasksFailed(Exception):
    """Names the shards that failed for a reason other than their input."""


class Work(Generic[T]):
    """A decorated function. `fn` is the plain one, which needs no Prefect."""

    def __init__(self, fn: Callable[..., Any], name: str | None, process: bool) -> None:
        functools.update_wrapper(self, fn)
        self.fn = fn
        self.process = process
        self._name = name or fn.__name__.replace("_", " ")
        self._signature = inspect.signature(fn)

    def __call__(self, *args: Any, **kwargs: Any) -> T:
        return self._call(args, kwargs, submitted=False)[1]()

    def submit(self, *args: Any, **kwargs: Any) -> Future[T]:
        from tasks.runtime.run import current_run

        name, call = self._call(args, kwargs, submitted=True)
        return current_run().submit(name, call, shard=self.is_shard)

    @property
    def is_shard(self) -> bool:
        """Whether `submit` sends the body to a worker process or the cluster."""
        return self.process

    def execute(self, out: Path | None, arguments: dict[str, Any]) -> Any:
        return self.fn(**arguments)

    def _call(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], submitted: bool
    ) -> tuple[str, Callable[[], T]]:
        from tasks.runtime.engine import Call

        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        name = self._name.format(**bound.arguments)
        return name, Call(self, name, dict(bound.arguments), submitted)

    def __reduce__(self) -> str:
        # Pickled as a function is: by name, which the worker imports.
        return self.fn.__qualname__


class Stage(Work[Result]):
    def __init__(
        self, fn: Callable[..., None], name: str | None, process: bool, resumable: bool
    ) -> None:
        super().__init__(fn, name, process)
        self.resumable = resumable
        _out, *others = self._signature.parameters.values()
        self._signature = self._signature.replace(parameters=others)
        stage_names.add(fn.__name__)

    @property
    def is_shard(self) -> bool:
        return True

    def execute(self, out: Path | None, arguments: dict[str, Any]) -> None:
        from tasks.runtime.cache import prepare_draft

        assert out is not None
        prepare_draft(out, self.resumable)
        self.fn(out, **arguments)


# What --force may name: the stages of every task module imported so far.
stage_names: set[str] = set()


def stage(
    name: str | None = None, *, process: bool = False, resumable: bool = False
) -> Callable[[Callable[..., None]], Stage]:
    """Cache a function that writes files into its first argument, `out`. Callers omit `out`.

    `name` names the task run, and is formatted with the arguments. A submitted stage runs in a
    single-threaded worker process, here or on the cluster; with `process`, a called one does too.
    With `resumable`, `out / "scratch"` outlives a failed attempt and is no part of the result.
    """
    return lambda fn: Stage(fn, name, process, resumable)


def step(
    name: str | None = None, *, process: bool = False
) -> Callable[[Callable[..., Any]], Work[Any]]:
    """Make a task of a function that changes the store and returns a small value.

    With `process` it is a shard, like a stage; without, `submit` runs it in a thread.
    """
    return lambda fn: Work(fn, name, process)


def gather(futures: Iterable[Future[T]], title: str | None = None) -> list[T]:
    """The results in order, with a progress bar if it has a title.

    Every task gets to finish before a failure is raised, so that a retry has the least to do.
    """
    from tasks.runtime.run import current_run

    futures = list(futures)
    with progress(title, len(futures)) if title else nullcontext(lambda: None) as advance:
        # Not `as_completed`, which never wakes for a future that a shutdown has cancelled.
        finished: SimpleQueue[Future[T]] = SimpleQueue()
        for future in futures:
            future.add_done_callback(finished.put)
        for _ in futures:
            finished.get()
            advance()
    failures = [
        (current_run().names[future], error) for future in futures if (error := future.exception())
    ]
    if failures:
        raise _naming(failures) from failures[0][1]
    return [future.result() for future in futures]


def _naming(failures: list[tuple[str, BaseException]]) -> Exception:
    from tasks.runtime.failure import explain

    names_by_reason: dict[str, list[str]] = {}
    for name, error in failures[:MOST_FAILURES_SHOWN]:
        reason = explain(error) or f"{type(error).__name__}: {error}"
        names_by_reason.setdefault(reason, []).append(name)
    lines = [f"{', '.join(names)} failed: {reason}" for reason, names in names_by_reason.items()]
    if len(failures) > MOST_FAILURES_SHOWN:
        lines.append(f"{len(failures) - MOST_FAILURES_SHOWN} more tasks failed.")
    expected = all(explain(error) for _, error in failures)
    return (InputError if expected else TasksFailed)("\n".join(lines))
