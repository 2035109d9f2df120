"""The decorator that makes a Prefect flow of a command."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from typing import Any, TypeVar

from prefect import Flow
from prefect.runtime import flow_run

from flows.runtime.artifacts import publish
from flows.settings.base import RunSettings
from storage.errors import InputError
from tasks.runtime.outcome import Outcome
from tasks.runtime.progress import in_prefect_run
from tasks.runtime.run import in_run, running
from tasks.runtime.stage import stage_names

Settings = TypeVar("Settings", bound=RunSettings)
# The settings that say most about a run, for its name.
NAMING_FIELDS = ("source_kind", "first_month", "last_month", "origin", "search")


def command_flow(command: Callable[[Settings], Outcome]) -> Flow[[Settings], Outcome]:
    """A flow that can call stages, gets absolute paths, and publishes its outcome as artifacts."""
    name = command.__name__.replace("_", "-")

    @functools.wraps(command)
    def run(settings: Settings) -> Outcome:
        workspace = settings.space
        settings = settings.model_copy(update={"workspace": workspace.root})
        settings = settings.with_paths(workspace.resolve)
        token = in_prefect_run.set(True)
        try:
            with _own_or_parents_run(settings):
                outcome = command(settings)
        finally:
            in_prefect_run.reset(token)
        publish(name, outcome)
        return outcome

    return Flow(run, name=name, flow_run_name=lambda: _run_name(name), persist_result=False)


def _own_or_parents_run(settings: RunSettings) -> AbstractContextManager[Any]:
    """A subflow shares its parent's workers, so that together they use each core once."""
    if in_run():
        return nullcontext()
    force = {name.replace("-", "_") for name in settings.force}
    if unknown := force - stage_names - {"all"}:
        raise InputError(
            f"--force: there is no stage {', '.join(sorted(unknown))}. "
            f"Choose from: {', '.join(['all', *sorted(stage_names)])}."
        )
    return running(settings.space, force, settings.cluster, settings.workers)


def _run_name(command: str) -> str:
    """Such as `backfill 2025-01 2025-03`; with nothing to tell runs apart, their time."""
    settings = flow_run.parameters["settings"]
    values = dict(settings)
    cohort = dict(values.get("cohort") or {})
    words = [values.get(name) for name in NAMING_FIELDS]
    words += [cohort.get("saved"), *cohort.get("owner", [])[:2], *cohort.get("repo", [])[:2]]
    shown = [f"{word:%Y-%m-%d}" if isinstance(word, date) else str(word) for word in words if word]
    detail = " ".join(dict.fromkeys(shown)) or f"{flow_run.scheduled_start_time:%Y-%m-%d %H:%M}"
    return f"{command} {detail}"[:120]
