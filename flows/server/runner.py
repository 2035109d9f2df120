"""Registers the deployments, and starts a process for each of their runs."""

import asyncio
import signal
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.runner import Runner
from prefect.settings import get_current_settings
from prefect.states import Crashed

from flows.runtime.credentials import without_credentials
from flows.server.deployments import deployments
from flows.server.process import Server
from storage.errors import InputError
from storage.workspace import Workspace

SECONDS_BETWEEN_POLLS = 2


async def run_deployments(workspace: Workspace, runs: int, server: Server | None) -> None:
    """Until a signal. Runs that are going then are cancelled; Retry takes them up again."""
    runner = Runner(
        "gitevolve", query_seconds=SECONDS_BETWEEN_POLLS, limit=runs, pause_on_shutdown=False
    )
    async with get_client() as client:
        ids = [await runner.aadd_deployment(each) for each in await deployments(client, workspace)]
        if server:
            await _fail_abandoned_runs(client, ids)

    polling = asyncio.create_task(runner.start())
    while not (runner.started or polling.done()):
        await asyncio.sleep(0.05)
    stop = asyncio.Event()
    for name in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(name) != signal.SIG_IGN or name != signal.SIGHUP:
            asyncio.get_running_loop().add_signal_handler(name, stop.set)
    address = server.address if server else without_credentials(get_current_settings().ui_url)
    print(f"Serving {workspace.root}\nOpen {address}\nStop with Ctrl-C.", flush=True)

    while not (stop.is_set() or polling.done()):
        if server and not server.alive():
            polling.cancel()
            raise InputError(f"The Prefect server has stopped. See {server.log}.")
        await asyncio.sleep(0.2)
    if runner.started:
        await runner.astop()
    await polling


async def _fail_abandoned_runs(client: PrefectClient, deployment_ids: list[UUID]) -> None:
    """After a power cut they would be Running for ever, and the UI offers no Retry for that."""
    unfinished = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
    for run in await client.read_flow_runs(
        deployment_filter=DeploymentFilter.model_validate({"id": {"any_": deployment_ids}}),
        flow_run_filter=FlowRunFilter.model_validate(unfinished),
    ):
        message = "`gitevolve serve` ended during this run. Retry goes on from where it was."
        await client.set_flow_run_state(run.id, Crashed(message=message), force=True)
