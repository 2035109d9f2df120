"""The result of a check, and the JSON document that holds it."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from storage.dependencies.links import Link
from tasks.check.findings import WATCHLIST_FIELDS, Finding
from tasks.check.gate import Gate
from tasks.check.project import Project
from tasks.runtime.result import Result
from tasks.watch.results import Watched

FORMAT = 1
_FETCHED_FIELDS = ("url", "archived", "moved_to", "stars", "open_issues")


@dataclass(frozen=True)
class Checked:
    """All that a run of `check` found."""

    origin: date
    project: Project
    findings: list[Finding]
    history: Result | None  # this and `watched` are None if no repository has any event
    watched: Watched | None
    gate: Gate | None
    previous_origin: date | None
    notes: list[str]
    files: list[Path] = field(default_factory=list)

    @property
    def newly_at_risk(self) -> list[Finding]:
        """The findings whose risk has risen since the previous check."""
        return [finding for finding in self.findings if finding.is_new]

    @property
    def unlinked(self) -> list[Link]:
        """The dependencies that have no repository."""
        return [link for link in self.project.links if not link.repository]


def document(checked: Checked) -> dict[str, Any]:
    """Return the content of check.json."""
    gate, watched = checked.gate, checked.watched
    return {
        "format": FORMAT,
        "origin": checked.origin,
        "previous_origin": checked.previous_origin,
        "gate": gate
        and {"fail_on": gate.fail_on, "passed": gate.passed, "failures": gate.failures},
        "newly_at_risk": [finding.repo for finding in checked.newly_at_risk],
        "repositories": [repository_record(finding) for finding in checked.findings],
        "dependencies": dependency_records(checked),
        "key_people": watched.key_people.to_dicts() if watched else [],
        "track_record": watched and watched.track_record,
        "notes": checked.notes,
    }


def repository_record(finding: Finding) -> dict[str, Any]:
    """Return a finding as plain data."""
    accepted = finding.accepted
    return {
        **{name: getattr(finding, name) for name in WATCHLIST_FIELDS},
        "packages": list(dict.fromkeys(each.purl for each in finding.dependencies)),
        "direct": finding.direct,
        **{name: getattr(finding.fetched, name, None) for name in _FETCHED_FIELDS},
        "data_problem": finding.data_problem,
        "accepted": accepted and {"reason": accepted.reason, "expires": accepted.expires},
        "newly_at_risk": finding.is_new,
    }


def dependency_records(checked: Checked) -> list[dict[str, Any]]:
    """Return every dependency as plain data, with its repository or why it has none."""
    findings = {name: finding for finding in checked.findings for name in finding.names}
    records = []
    for link in checked.project.links:
        dependency = link.dependency
        finding = findings[link.repository.name.lower()] if link.repository else None
        records.append(
            {
                "purl": dependency.purl,
                "name": dependency.name,
                "version": dependency.version,
                "direct": dependency.direct,
                "files": [checked.project.files[file] for file in dependency.files],
                "repo": finding and finding.repo,
                "risk": finding and finding.risk,
                "basis": link.basis.value,
                "why_no_repo": link.why_none,
            }
        )
    return records
