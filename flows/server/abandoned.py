"""Marks runs whose process has died as Crashed. Prefect would show them as Running for ever."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

from filelock import FileLock, Timeout
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter, TaskRunFilter
from prefect.runtime import flow_run
from prefect.states import Crashed

from storage.workspace import Workspace

UNFINISHED = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}


@contextmanager
def known_to_be_alive(workspace: Workspace) -> Iterator[None]:
    """Hold a lock named for the current flow run. A file left unlocked means that it was killed."""
    file = _locks(workspace) / str(flow_run.id)
    with FileLock(file):
        try:
            yield
        finally:
            file.unlink(missing_ok=True)


async def crash_killed_runs(client: PrefectClient, workspace: Workspace) -> None:
    """Mark the runs whose process was killed, such as one in a closed terminal."""
    for file in _locks(workspace).glob("*-*-*-*-*"):
        with suppress(Timeout), FileLock(file, blocking=False):
            message = "The process of this run was killed. Start it again to go on from here."
            await _crash(client, message, {"id": {"any_": [file.name]}})
            file.unlink(missing_ok=True)


async def crash_interrupted_runs(client: PrefectClient, deployment_ids: list[UUID]) -> None:
    """Mark the runs that an earlier `serve` left unfinished, so that the UI offers Retry."""
    message = "`gitevolve serve` ended during this run. Retry goes on from where it was."
    deployments = DeploymentFilter.model_validate({"id": {"any_": deployment_ids}})
    await _crash(client, message, {}, deployments)


def _locks(workspace: Workspace) -> Path:
    return workspace.prefect / "running"


async def _crash(
    client: PrefectClient,
    message: str,
    which: dict[str, Any],
    deployments: DeploymentFilter | None = None,
) -> None:
    unfinished = FlowRunFilter.model_validate(UNFINISHED | which)
    for run in await client.read_flow_runs(
        flow_run_filter=unfinished, deployment_filter=deployments
    ):
        await client.set_flow_run_state(run.id, Crashed(message=message), force=True)
        tasks = TaskRunFilter.model_validate(UNFINISHED | {"flow_run_id": {"any_": [run.id]}})
        for task in await client.read_task_runs(task_run_filter=tasks):
            await client.set_task_run_state(task.id, Crashed(message=message), force=True)
