"""Decides whether a check passes `--fail-on`."""

from collections.abc import Sequence
from dataclasses import dataclass

from models.watch.names import HIGH, MEDIUM
from storage.dependencies.links import Link
from storage.names import some_names
from tasks.check.findings import Finding

_FAILING_RISKS = {HIGH: (HIGH,), MEDIUM: (HIGH, MEDIUM)}


@dataclass(frozen=True)
class Gate:
    """The level that was asked for, and a sentence for each reason that the check fails."""

    fail_on: str
    failures: list[str]

    @property
    def passed(self) -> bool:
        """Whether there is no reason to fail."""
        return not self.failures


def judge(fail_on: str, findings: Sequence[Finding], links: Sequence[Link]) -> Gate:
    """Return the verdict. Accepting a risk never makes up for data that is stale or missing."""
    open_risks = [finding for finding in findings if not finding.accepted]
    reasons = {
        f"The risk is {' or '.join(_FAILING_RISKS[fail_on])}, and not accepted, for": [
            each.repo for each in open_risks if each.risk in _FAILING_RISKS[fail_on]
        ],
        "The data is stale, or could not be fetched, for": [
            each.repo for each in findings if each.data_problem
        ],
        "The risk is unknown for": [
            each.repo for each in open_risks if not (each.risk or each.data_problem)
        ],
        "These still need a repository, from --lookup or gitevolve.toml:": list(
            dict.fromkeys(link.dependency.name for link in links if not link.is_settled)
        ),
    }
    failures = [f"{reason} {some_names(names)}." for reason, names in reasons.items() if names]
    if not (findings or failures):
        failures.append("No dependency has a repository, so nothing was checked.")
    return Gate(fail_on, failures)
