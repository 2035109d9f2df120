"""The decorator that makes a Prefect flow of a command."""

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, TypeVar

from prefect import Flow, flow
from prefect.states import Cancelled
from prefect.task_runners import ThreadPoolTaskRunner
from pydantic_core import to_jsonable_python

from flows.cli.options import Options
from flows.cli.summaries import summary_of
from flows.runtime.artifacts import publish, publishing_coverage
from flows.runtime.credentials import without_credentials
from flows.runtime.deployed import is_deployed, run_name, with_inherited
from flows.runtime.parameters import settings_from, signature_of
from flows.server.abandoned import known_to_be_alive
from flows.settings.base import RunSettings
from models.errors import NotEnoughData
from storage.errors import InputError
from storage.workspace import WORKSPACE_VARIABLE
from tasks.runtime.run import current_run, in_run, running, stopping_at_interruption
from tasks.runtime.stage import stage_names

Settings = TypeVar("Settings", bound=RunSettings)
T = TypeVar("T")
# A submitted task is a thread, which mostly waits for its inputs or for a worker process.
MOST_TASKS_AT_ONCE = 256


def command_flow(command: Callable[[Settings], T]) -> Flow[..., T]:
    """Make a flow whose parameters are the fields of the command's settings.

    It makes their paths absolute, starts the workers, and publishes a summary as artifacts.
    """
    name = command.__name__.replace("_", "-")
    [parameter] = inspect.signature(command, eval_str=True).parameters.values()

    @functools.wraps(command)
    def body(**parameters: Any) -> Any:
        settings = _anchored(settings_from(parameter.annotation, with_inherited(parameters)))
        worded = Options(parameter.annotation, ()).for_a_form if is_deployed() else str
        try:
            with (
                known_to_be_alive(settings.space),
                publishing_coverage(settings.space),
                _own_or_parents_run(settings),
            ):
                result = command(settings)
        except Exception as error:
            if in_run() and current_run().stopping.is_set():
                return Cancelled(message="The run that this one is part of was stopped.")
            if isinstance(error, InputError | NotEnoughData):
                error.args = (worded(str(error)),)
            raise
        outcome = summary_of(command.__module__, result).in_full()
        publish(name, replace(outcome, notes=list(map(worded, outcome.notes))), settings.space)
        return result

    body.__signature__ = signature_of(parameter.annotation)  # type: ignore[attr-defined]
    as_flow = flow(
        name=name,
        flow_run_name=lambda: run_name(name),
        task_runner=ThreadPoolTaskRunner(MOST_TASKS_AT_ONCE),
        # The settings class checks them, with messages in words.
        validate_parameters=False,
        persist_result=False,
    )
    made = as_flow(body)
    # Prefect would keep a mirror's password in the run's record.
    made.serialize_parameters = _recorded_parameters  # type: ignore[method-assign]
    return made


def _recorded_parameters(parameters: dict[str, Any]) -> dict[str, Any]:
    return without_credentials(to_jsonable_python(parameters, fallback=repr))


def _anchored(settings: Settings) -> Settings:
    """Return the settings with every path absolute, a relative one being in the workspace."""
    if not settings.workspace.expanduser().is_absolute() and is_deployed():
        raise InputError(
            "A deployment runs in a temporary folder, so its workspace must be an absolute path. "
            f"Set the `workspace` parameter, or {WORKSPACE_VARIABLE} for the worker."
        )
    workspace = settings.space
    return settings.model_copy(update={"workspace": workspace.root}).with_paths(workspace.resolve)


def _own_or_parents_run(settings: RunSettings) -> AbstractContextManager[Any]:
    """Begin a run, unless this is a subflow, which shares the workers of its parent."""
    if in_run():
        return stopping_at_interruption()
    force = {name.replace("-", "_") for name in settings.force}
    if unknown := force - stage_names - {"all"}:
        raise InputError(
            f"--force: there is no stage {', '.join(sorted(unknown))}. "
            f"Choose from: {', '.join(['all', *sorted(stage_names)])}."
        )
    return running(settings.space, force, settings.cluster, settings.workers)
