"""The decorator that makes a Prefect flow of a command."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import date
from typing import Any, TypeVar

from prefect import Flow, get_client
from prefect.context import FlowRunContext
from prefect.runtime import flow_run
from pydantic_core import to_jsonable_python

from flows.cli.summaries import summary_of
from flows.runtime.artifacts import publish
from flows.runtime.credentials import without_credentials
from flows.runtime.parameters import is_blank, settings_from, signature_of
from flows.settings.base import WORKSPACE_VARIABLE, RunSettings
from storage.errors import InputError
from tasks.runtime.progress import in_prefect_run
from tasks.runtime.run import in_run, running
from tasks.runtime.stage import stage_names

Settings = TypeVar("Settings", bound=RunSettings)
# The settings that say most about a run, for its name.
PERIOD_FIELDS = ("first_month", "last_month", "until", "origin")
NAMING_FIELDS = ("data", *PERIOD_FIELDS, "search")


class CommandFlow(Flow[..., Any]):
    """Python calls it with a settings object. To Prefect, each field is a parameter."""

    def __call__(self, settings: RunSettings) -> Any:  # type: ignore[override]
        return super().__call__(**dict(settings))

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """For the run's record only. Prefect's own would import FastAPI, and keep passwords."""
        return without_credentials(to_jsonable_python(parameters))


def command_flow(command: Callable[[Settings], Any]) -> CommandFlow:
    """A flow that can call stages, gets absolute paths, and publishes its outcome as artifacts."""
    name = command.__name__.replace("_", "-")
    [parameter] = inspect.signature(command, eval_str=True).parameters.values()

    @functools.wraps(command)
    def run(**parameters: Any) -> Any:
        settings = _anchored(settings_from(parameter.annotation, _with_deployments(parameters)))
        token = in_prefect_run.set(True)
        try:
            with _coverage_shown(settings), _own_or_parents_run(settings):
                outcome = command(settings)
        finally:
            in_prefect_run.reset(token)
        publish(name, summary_of(command, outcome), settings.space)
        return outcome

    run.__signature__ = signature_of(parameter.annotation)  # type: ignore[attr-defined]
    return CommandFlow(
        run,
        name=name,
        flow_run_name=lambda: _run_name(name),
        validate_parameters=False,
        persist_result=False,
    )


def _is_deployed() -> bool:
    context = FlowRunContext.get()
    return bool(context and context.flow_run and context.flow_run.deployment_id)


def _with_deployments(parameters: dict[str, Any]) -> dict[str, Any]:
    """Saving a schedule in the UI overrides every optional field with a blank, set or not."""
    context = FlowRunContext.get()
    if not (context and (run := context.flow_run) and run.deployment_id):
        return parameters
    with get_client(sync_client=True) as client:
        saved = client.read_deployment(run.deployment_id).parameters
    return parameters | {
        name: value
        for name, value in saved.items()
        if (run.auto_scheduled or name == "workspace") and is_blank(parameters.get(name))
    }


def _anchored(settings: Settings) -> Settings:
    if not settings.workspace.expanduser().is_absolute() and _is_deployed():
        raise InputError(
            "A deployment runs in a temporary folder, so its workspace must be an absolute path. "
            f"Set the `workspace` parameter, or {WORKSPACE_VARIABLE} for the worker."
        )
    workspace = settings.space
    return settings.model_copy(update={"workspace": workspace.root}).with_paths(workspace.resolve)


@contextmanager
def _coverage_shown(settings: RunSettings) -> Iterator[None]:
    """The UI has no `status`, so a run started there shows it if it changed the store."""
    if in_run() or not _is_deployed():
        yield
        return
    from flows.settings.status import StatusSettings
    from flows.status import status
    from storage.store.store import Store

    store = Store(settings.space)
    before = store.exists() and store.version()
    yield
    if store.exists() and store.version() != before:
        publish("coverage", status(StatusSettings(workspace=settings.workspace)), settings.space)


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
    """Such as `backfill 2025-01 2025-03`; with no period among its settings, it has its day."""
    values = flow_run.get_parameters()
    cohort = dict(values.get("cohort") or {})
    words = [values.get(name) for name in NAMING_FIELDS]
    words += [cohort.get("saved"), *cohort.get("owner", [])[:2], *cohort.get("repo", [])[:2]]
    if not any(values.get(name) for name in PERIOD_FIELDS):
        words.append(flow_run.get_scheduled_start_time())
    shown = [f"{word:%Y-%m-%d}" if isinstance(word, date) else str(word) for word in words if word]
    return " ".join([command, *dict.fromkeys(without_credentials(shown))])[:120]
