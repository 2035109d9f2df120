"""Registers the deployments, and starts a process for each of their runs."""

import asyncio
import signal

from prefect import get_client
from prefect.runner import Runner
from prefect.settings import get_current_settings

from flows.runtime.credentials import without_credentials
from flows.server.abandoned import crash_interrupted_runs, crash_killed_runs
from flows.server.deployments import deployments
from flows.server.process import Server
from storage.errors import InputError
from storage.workspace import Workspace

SECONDS_BETWEEN_POLLS = 2


async def run_deployments(workspace: Workspace, runs: int, server: Server | None) -> None:
    """Execute runs until a signal, which cancels those in progress. Retry takes them up again."""
    runner = Runner(
        "gitevolve", query_seconds=SECONDS_BETWEEN_POLLS, limit=runs, pause_on_shutdown=False
    )
    async with get_client() as client:
        ids = [await runner.aadd_deployment(each) for each in await deployments(client, workspace)]
        if server:
            await crash_interrupted_runs(client, ids)

    polling = asyncio.create_task(runner.start())
    while not (runner.started or polling.done()):
        await asyncio.sleep(0.05)
    stop = asyncio.Event()
    for name in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(name) != signal.SIG_IGN or name != signal.SIGHUP:
            asyncio.get_running_loop().add_signal_handler(name, stop.set)
    address = server.address if server else without_credentials(get_current_settings().ui_url)
    print(f"Serving {workspace.root}\nOpen {address}\nStop with Ctrl-C.", flush=True)

    async with get_client() as client:
        while not (stop.is_set() or polling.done()):
            if server and not server.alive():
                polling.cancel()
                raise InputError(f"The Prefect server has stopped. See {server.log}.")
            await crash_killed_runs(client, workspace)
            await asyncio.sleep(0.2)
    if runner.started:
        await runner.astop()
    await polling
