"""Stages: Prefect tasks that turn their inputs into a folder of files, cached by content."""

import functools
import inspect
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from prefect import Task, task
from prefect.cache_policies import CachePolicy
from prefect.context import TaskRunContext
from prefect.filesystems import LocalFileSystem
from prefect.results import ResultStore
from prefect.runtime import task_run
from prefect.serializers import JSONSerializer
from prefect.transactions import get_transaction

from tasks.runtime.cache import Cache, fill_draft
from tasks.runtime.futures import submittable
from tasks.runtime.keys import cache_key
from tasks.runtime.result import Result
from tasks.runtime.run import current_run

P = ParamSpec("P")

# What --force may name: the stages of every task module imported so far.
stage_names: set[str] = set()


@dataclass
class ContentPolicy(CachePolicy):
    """Keys a call on the content of its inputs and on the code that runs.

    Prefect's `INPUTS` does not look inside files, and its `TASK_SOURCE` misses what a task imports.
    """

    def compute_key(
        self,
        task_ctx: TaskRunContext,
        inputs: dict[str, Any],
        flow_parameters: dict[str, Any],
        **kwargs: Any,
    ) -> str:
        """Return the key, after dropping its record if it is forced or its files have changed."""
        cache, key = current_run().cache, cache_key(inspect.unwrap(task_ctx.task.fn), inputs)
        # A task is defined once, but each workspace has records of its own.
        task_ctx.result_store.result_storage = _records(cache).result_storage
        if _is_forced(task_ctx.task.fn) or not _recorded(cache, key):
            (cache.records / key).unlink(missing_ok=True)
        return key


def stage(
    name: str | None = None, *, in_worker: bool = True, resumable: bool = False
) -> Callable[[Callable[Concatenate[Path, P], None]], Task[..., Result]]:
    """Make a cached task of a function that writes files into its first argument, `out`.

    Callers leave out `out`, and get a `Result` that refers to the files.

    Args:
        name: The name of a task run, which Prefect formats with the arguments.
        in_worker: Whether the function runs in a single-threaded process, here or on the cluster.
            One that only reads and joins tables is quicker in the flow's own process.
        resumable: Whether `out / "scratch"` outlives a failed attempt. It is no part of the result.
    """

    def decorate(write: Callable[Concatenate[Path, P], None]) -> Task[..., Result]:
        _out, *parameters = inspect.signature(write).parameters.values()
        signature = inspect.Signature(parameters, return_annotation=Result)

        @functools.wraps(write)
        def body(*args: Any, **kwargs: Any) -> Result:
            return _compute(write, signature.bind(*args, **kwargs).arguments, in_worker, resumable)

        body.__signature__ = signature  # type: ignore[attr-defined]
        stage_names.add(write.__name__)
        as_task = task(
            task_run_name=name or write.__name__.replace("_", " "),
            cache_policy=ContentPolicy(),
            result_serializer=JSONSerializer(),
        )
        return as_task(submittable(body))

    return decorate


def _compute(
    write: Callable[..., None], inputs: dict[str, Any], in_worker: bool, resumable: bool
) -> Result:
    run, key, transaction = current_run(), cache_key(write, inputs), get_transaction()
    context = TaskRunContext.get()
    assert transaction is not None and context is not None
    # The record is written below instead, under the lock, so that a run that waits there finds it.
    transaction.write_on_commit = False
    may_reuse = transaction.key == key and not transaction.overwrite
    # In a user's own flow, no `running` has told `clean` that the cache is in use.
    with run.cache.in_use(), run.alone(key, f"computing {task_run.name}"):
        if may_reuse and (result := _recorded(run.cache, key)):
            return result
        draft = run.cache.draft(key)
        if _is_forced(write):
            shutil.rmtree(draft, ignore_errors=True)
        job = functools.partial(fill_draft, draft, resumable, write, inputs)
        if in_worker:
            run.run_in_worker(job, write.__module__)
        else:
            run.run_here(job)
        result = run.cache.publish(draft)
        # If code or an input file was edited meanwhile, the key may not describe what ran.
        if cache_key(write, inputs) == key:
            lifetime = context.task.cache_expiration
            expiration = None if lifetime is None else datetime.now(UTC) + lifetime
            _records(run.cache).write(result, key, expiration)  # type: ignore[arg-type]
    return result


def _is_forced(function: Callable[..., Any]) -> bool:
    return not {"all", function.__name__}.isdisjoint(current_run().force)


def _records(cache: Cache) -> ResultStore:
    storage = LocalFileSystem(basepath=str(cache.records))
    return ResultStore(result_storage=storage, serializer=JSONSerializer())


def _recorded(cache: Cache, key: str) -> Result | None:
    """Return the result that Prefect has recorded for the key, if its files are still whole."""
    records = _records(cache)
    result = records.read(key).result if records.exists(key) else None
    return result if isinstance(result, Result) and cache.holds(key, result) else None
