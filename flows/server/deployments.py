"""The deployments that `serve` offers. `prefect.yaml` lists the same, and a test compares them."""

import pkgutil

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.types.entrypoint import EntrypointType

from flows.cli.commands import COMMANDS
from storage.workspace import Workspace

DEPLOYED = (
    "check",
    "backfill",
    "fetch",
    "simulate",
    "evaluate",
    "popularity",
    "pretrain",
    "reproduce",
    "refresh",
)


def _paused(slug: str, cron: str, **parameters: str) -> DeploymentScheduleCreate:
    return DeploymentScheduleCreate(
        slug=slug,
        schedule=CronSchedule(cron=cron, timezone="UTC"),
        parameters=parameters,
        active=False,
    )


# The archive has a month's last hour soon after midnight; three hours leave it room.
SCHEDULES = {
    "check": [_paused("weekly", "0 6 * * 1")],
    "refresh": [
        _paused("monthly-archive", "0 3 1 * *", data="archive"),
        _paused("daily-api", "0 5 * * *", data="api"),
    ],
}
# The UI shows only the time of a schedule, and not its name.
SCHEDULES_EXPLAINED = {
    "refresh": " The daily schedule reads the GitHub API, and the monthly one reads GH Archive."
}


async def deployments(client: PrefectClient, workspace: Workspace) -> list[RunnerDeployment]:
    """Return the deployments with new code and forms, and with the user's edits as they are."""
    found = []
    for command in COMMANDS:
        if command.name not in DEPLOYED:
            continue
        deployment = RunnerDeployment.from_flow(
            pkgutil.resolve_name(command.run),
            name=command.name,
            description=command.summary + SCHEDULES_EXPLAINED.get(command.name, ""),
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        try:
            existing = await client.read_deployment_by_name(deployment.full_name)
        except ObjectNotFound:
            deployment.schedules = list(SCHEDULES.get(command.name, []))
        else:
            deployment.paused = existing.paused
            deployment.description = existing.description
            deployment.tags = existing.tags
            deployment.parameters = existing.parameters
            # Only the fields that are set get updated.
            deployment.model_fields_set.difference_update(
                {"schedules", "concurrency_limit", "concurrency_options", "job_variables"}
            )
        deployment.parameters = deployment.parameters | {"workspace": str(workspace.root)}
        found.append(deployment)
    return found
