"""Joins the watchlist to the dependencies, to what was fetched, and to the accepted risks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any

import polars as pl

from models.watch.names import CLOSED, GONE, HIGH, SECTIONS, UNKNOWN
from storage.dependencies.config import AcceptedRisk, name_key, spellings
from storage.dependencies.dependency import Dependency
from storage.dependencies.links import Link
from storage.git.update import RepoStatus

# The data of a weekly job stays fresh from one run to the next.
FRESH_FOR = timedelta(days=7)
WATCHLIST_FIELDS = (
    *("repo", "section", "state", "risk", "p_no_development_year", "reason", "last_development"),
    *("observed_until", "maintainers", "top_maintainer", "top_share", "half_of_work"),
)


@dataclass(frozen=True)
class Finding:
    """What a check says of one repository. The first group of fields is the watchlist's."""

    repo: str
    section: str = UNKNOWN
    state: str | None = None
    risk: str | None = None
    p_no_development_year: float | None = None
    reason: str | None = None
    last_development: date | None = None
    observed_until: date | None = None
    maintainers: int | None = None
    top_maintainer: str | None = None
    top_share: float | None = None
    half_of_work: int | None = None

    links: list[Link] = field(default_factory=list)
    fetched: RepoStatus | None = None
    data_problem: str | None = None  # why the data is stale, or could not be fetched
    accepted: AcceptedRisk | None = None
    is_new: bool = False

    @property
    def dependencies(self) -> list[Dependency]:
        """The dependencies that are developed in this repository."""
        return [link.dependency for link in self.links]

    @property
    def packages(self) -> list[str]:
        """The names of the packages that share this repository, the direct ones first."""
        ordered = sorted(self.dependencies, key=lambda each: not each.direct)
        return list(dict.fromkeys(each.name for each in ordered))

    @property
    def direct(self) -> bool | None:
        """Whether any of its packages is a direct dependency, or None if the files do not say."""
        answers = {each.direct for each in self.dependencies}
        return True if True in answers else False if answers == {False} else None

    @property
    def names(self) -> list[str]:
        """Its name in lower case, and any other that its dependencies link to."""
        names = [self.repo, *(link.repository.name for link in self.links if link.repository)]
        return list(dict.fromkeys(map(str.lower, names)))


def stored_findings(watchlist: pl.DataFrame, as_of: date) -> list[Finding]:
    """Return a finding for each row of a watchlist for which nothing was fetched."""
    rows = watchlist.select(WATCHLIST_FIELDS).to_dicts()
    return [_with_data_problem(Finding(**row), as_of) for row in rows]


def fetched_findings(
    watchlist: pl.DataFrame | None,
    links: Sequence[Link],
    statuses: Sequence[RepoStatus],
    keys: Mapping[str, str],
    as_of: date,
) -> list[Finding]:
    """Return a finding for each repository of the dependencies, in the watchlist's order.

    `keys` has the store's key for lower-case names, so that two names of a repository are one.
    """

    def key(name: str) -> str:
        return keys.get(name.lower(), name.lower())

    rows = [] if watchlist is None else watchlist.select(WATCHLIST_FIELDS).to_dicts()
    row_of = {key(row["repo"]): row for row in reversed(rows)}
    place_of = {row["repo"]: place for place, row in enumerate(rows)}
    links_of: dict[str, list[Link]] = {}
    for link in links:
        if link.repository:
            links_of.setdefault(key(link.repository.name), []).append(link)
    # Of two names, the one that could be fetched speaks for the repository.
    best_last = sorted(statuses, key=lambda status: status.state == "current")
    findings = [
        Finding(**_with_fetched(row_of.get(repo, {}), status), links=links_of[repo], fetched=status)
        for repo, status in {key(status.repo): status for status in best_last}.items()
    ]
    sections = list(SECTIONS)
    findings.sort(key=lambda each: (sections.index(each.section), place_of.get(each.repo, -1)))
    return [_with_data_problem(finding, as_of) for finding in findings]


def accept(
    findings: list[Finding], accepted: Sequence[AcceptedRisk], today: date
) -> tuple[list[Finding], list[str]]:
    """Mark the findings whose risk is accepted. Also return notes on entries that had no effect.

    A repository is accepted by its own name, or else when all the packages that share it are.
    """
    by_expiry = sorted(accepted, key=lambda risk: risk.expires)
    latest = {name_key(risk.name): risk for risk in by_expiry}
    valid = {key: risk for key, risk in latest.items() if risk.expires >= today}
    known: set[str] = set()
    marked = []
    for finding in findings:
        own = [name_key(name) for name in finding.names]
        groups = [own + spellings(each) for each in finding.dependencies] or [own]
        known.update(*groups)
        risks = [next((valid[key] for key in keys if key in valid), None) for keys in groups]
        first_to_expire = min(filter(None, risks), key=lambda risk: risk.expires, default=None)
        marked.append(replace(finding, accepted=first_to_expire if all(risks) else None))
    notes = [
        f"The accepted risk of {risk.name} expired on {risk.expires}."
        if key in known
        else f"The accepted risk of {risk.name} matches nothing that was checked."
        for key, risk in latest.items()
        if key not in valid or key not in known
    ]
    return marked, notes


def _with_fetched(row: dict[str, Any], status: RepoStatus) -> dict[str, Any]:
    """Return the watchlist's row, with what only the fetch knows of a repository with no events."""
    row = {"repo": status.repo} | row
    if status.state == "gone" and not row.get("risk"):
        return row | {"section": CLOSED, "state": GONE, "risk": HIGH, "reason": status.reason}
    return row if row.get("risk") or not status.reason else row | {"reason": status.reason}


def _with_data_problem(finding: Finding, as_of: date) -> Finding:
    if finding.fetched and finding.fetched.state == "failed":
        return replace(finding, data_problem=finding.fetched.reason)
    if finding.section == CLOSED:
        return finding
    if finding.fetched and finding.fetched.state == "gone":  # after an earlier origin
        return replace(finding, data_problem=finding.fetched.reason)
    if finding.observed_until and finding.observed_until < as_of - FRESH_FOR:
        problem = (
            f"Its data ends on {finding.observed_until}, over {FRESH_FOR.days} days before {as_of}."
        )
        return replace(finding, data_problem=problem)
    if not (finding.observed_until or finding.fetched):
        problem = finding.reason or "The store has no data on its development."
        return replace(finding, data_problem=problem)
    return finding
