"""Says what is newly at risk since the previous check."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from models.watch.names import HIGH, MEDIUM
from storage.dependencies.past_checks import PastCheck
from tasks.check.findings import Finding

_SEVERITY: dict[str | None, int] = {MEDIUM: 1, HIGH: 2}


def mark_new(findings: list[Finding], previous: PastCheck | None) -> list[Finding]:
    """Mark each risk that is not accepted, and is higher than the previous check found it."""
    if previous is None:
        return findings
    return [
        replace(
            each,
            is_new=_SEVERITY.get(_open_risk(each), 0) > _SEVERITY.get(_earlier(each, previous), 0),
        )
        for each in findings
    ]


def to_remember(findings: Sequence[Finding], previous: PastCheck | None, origin: date) -> PastCheck:
    """Return what the next check compares with.

    An unknown risk keeps its earlier level, so that a fetch that fails once repeats no alert.
    """
    risks = {
        name: _open_risk(each) if each.risk or not previous else _earlier(each, previous)
        for each in findings
        for name in each.names
    }
    return PastCheck(
        origin, {name: risk for name, risk in risks.items() if risk and risk in _SEVERITY}
    )


def _open_risk(finding: Finding) -> str | None:
    return None if finding.accepted else finding.risk


def _earlier(finding: Finding, previous: PastCheck) -> str | None:
    return next(filter(None, map(previous.risks.get, finding.names)), None)
