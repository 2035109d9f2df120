"""What a run takes from the deployment and the schedule that started it, and what it is called."""

import re
from datetime import date
from typing import Any

from prefect import get_client
from prefect.context import FlowRunContext
from prefect.runtime import flow_run

from flows.runtime.credentials import without_credentials

# The settings that say most about a run, for its name.
PERIOD_FIELDS = ("first_month", "last_month", "until", "origin")
NAMING_FIELDS = ("data", *PERIOD_FIELDS, "search")
# What Prefect and its UI call a run that nobody named: `brave-otter`, or `Brave-Otter`.
GENERATED_NAME = re.compile("[A-Za-z][a-z]+-[A-Za-z][a-z]+")


def is_deployed() -> bool:
    """Return whether the current flow run was started from a deployment."""
    context = FlowRunContext.get()
    return bool(context and context.flow_run and context.flow_run.deployment_id)


def with_inherited(parameters: dict[str, Any]) -> dict[str, Any]:
    """Fill what a schedule leaves blank from its deployment, and record that with the run.

    Saving a schedule in the UI overrides every optional field with a blank, whether set or not.
    """
    context = FlowRunContext.get()
    if not (context and (run := context.flow_run) and run.deployment_id):
        return parameters
    with get_client(sync_client=True) as client:
        saved = client.read_deployment(run.deployment_id).parameters
        if not run.auto_scheduled:
            saved = {name: value for name, value in saved.items() if name == "workspace"}
        if (merged := filled(run.parameters, saved)) != run.parameters:
            client.update_flow_run(run.id, parameters=merged)
    return parameters | merged


def filled(given: Any, saved: Any) -> Any:
    """Return `given` with each blank, however deeply nested, taken from `saved`."""
    if isinstance(given, dict) and isinstance(saved, dict):
        return given | {name: filled(given.get(name), value) for name, value in saved.items()}
    return saved if given in (None, "", []) else given


def run_name(command: str) -> str:
    """Return a name such as `backfill 2025-01 2025-03`, unless the user has typed one."""
    given = (flow_run.get_name() or "") if is_deployed() else ""
    if given and not GENERATED_NAME.fullmatch(given):
        return given
    values = with_inherited(flow_run.get_parameters())
    cohort = dict(values.get("cohort") or {})
    words = [values.get(name) for name in NAMING_FIELDS]
    words += [
        cohort.get("saved"),
        *(cohort.get("owner") or [])[:2],
        *(cohort.get("repo") or [])[:2],
    ]
    if not any(values.get(name) for name in PERIOD_FIELDS):
        words.append(flow_run.get_scheduled_start_time())
    shown = [f"{word:%Y-%m-%d}" if isinstance(word, date) else str(word) for word in words if word]
    name = " ".join([command, *dict.fromkeys(without_credentials(shown))])[:120]
    # A typed name can look like a generated one, so it is kept.
    return f"{name} ({given})" if given else name
