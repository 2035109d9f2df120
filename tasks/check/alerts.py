"""Emits the Prefect events that an automation can send on."""

from typing import Any

from prefect.events import emit_event
from pydantic_core import to_jsonable_python

from storage.names import some_names
from tasks.check.results import Checked

NEWLY_AT_RISK = "gitevolve.check.newly-at-risk"
GATE_FAILED = "gitevolve.check.gate-failed"
# The server refuses a large event.
MOST_REPOSITORIES = 100


def announce(checked: Checked, subject: str) -> None:
    """Emit one event for all that is newly at risk, and one if the gate failed.

    `subject` is the same for every check of the same files.
    """
    resource = {
        "prefect.resource.id": f"gitevolve.check.{subject}",
        "prefect.resource.name": some_names(list(checked.project.files.values())) or "the store",
    }

    def emit(event: str, **payload: Any) -> None:
        payload |= {"origin": checked.origin, "folder": checked.files[0].parent}
        emit_event(event, resource, payload=to_jsonable_python(payload))

    if new := checked.newly_at_risk:
        names = some_names([f"{finding.repo} ({finding.risk})" for finding in new])
        repositories = [
            {"repo": each.repo, "risk": each.risk, "reason": each.reason, "direct": each.direct}
            for each in new[:MOST_REPOSITORIES]
        ]
        emit(
            NEWLY_AT_RISK,
            text=f"Newly at risk: {names}.",
            count=len(new),
            repositories=repositories,
        )
    if checked.gate and not checked.gate.passed:
        emit(GATE_FAILED, text=" ".join(checked.gate.failures))
