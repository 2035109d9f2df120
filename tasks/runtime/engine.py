"""Runs one call of a stage or step as a Prefect task run."""

import shutil
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, State
from prefect.transactions import get_transaction
from prefect.utilities.engine import link_state_to_task_run_result

from tasks.runtime.code import code_in_use, code_on_disk
from tasks.runtime.keys import cache_key
from tasks.runtime.result import Result
from tasks.runtime.run import Run, current_run, record
from tasks.runtime.stage import AlreadyDone, Stage, Work

CACHED = "Cached"


@dataclass(frozen=True)
class Call:
    work: Work[Any]
    name: str
    arguments: dict[str, Any]
    submitted: bool
    run: Run = field(default_factory=current_run)

    def __call__(self) -> Any:
        return self._stage() if isinstance(self.work, Stage) else self._step()

    def _step(self) -> Any:
        # The value stays out of Prefect's hands, which would search it for futures and states.
        values = []

        def body() -> State[None] | None:
            value = self._execute(None)
            done = isinstance(value, AlreadyDone)
            values.append(value.value if done else value)
            return Completed(name=CACHED) if done else None

        task = self._task(body, cache_policy=NO_CACHE, persist_result=False)
        self._finish(task(return_state=True))
        return values[0]

    def _stage(self) -> Result:
        cache, module = self.run.cache, self.work.fn.__module__
        key, inputs = cache_key(self.work.fn, self.arguments)
        forced = not {"all", self.work.fn.__name__}.isdisjoint(self.run.force)

        def body(inputs: list[Result]) -> str:
            """`inputs` is here for the UI, which draws an edge from each stage that made one."""
            draft = cache.draft(key)
            if forced:
                shutil.rmtree(draft, ignore_errors=True)
            self._execute(draft)
            if code_on_disk(module) != code_in_use(module) and (commit := get_transaction()):
                # Edited while it ran: the files may come from code that the key does not cover.
                commit.write_on_commit = False
            return cache.publish(draft).digest

        with self.run.alone(key, f"computing {self.name}"):
            task = self._task(
                body,
                cache_key_fn=lambda *_: key,
                refresh_cache=forced or not cache.holds(key),
                persist_result=True,
                result_storage=cache.records,
                result_serializer="json",
            )
            state = task(inputs, return_state=True)
        result = cache.result(self._finish(state))
        link_state_to_task_run_result(state, result)
        return result

    def _task(self, body: Any, **options: Any) -> Task[..., Any]:
        body.__name__, body.__qualname__ = self.work.fn.__name__, self.work.fn.__qualname__
        body.__doc__ = self.work.fn.__doc__
        return Task(body, task_run_name=lambda: self.name, **options)

    def _finish(self, state: State[Any]) -> Any:
        value = state.result()
        record(self.name, cached=state.name == CACHED)
        return value

    def _execute(self, out: Path | None) -> Any:
        job = partial(self.work.execute, out, self.arguments)
        if self.submitted and self.work.is_shard:
            return self.run.run_shard(job, self.work.fn.__module__)
        if self.work.process:
            return self.run.pool.run(job)
        return self.run.run_stage(job) if isinstance(self.work, Stage) else job()
