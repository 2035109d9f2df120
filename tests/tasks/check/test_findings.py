from datetime import date, timedelta

import polars as pl
import pytest

from storage.dependencies.config import AcceptedRisk
from storage.dependencies.dependency import Dependency
from storage.dependencies.links import Basis, Link
from storage.git.remote import parse_remote
from storage.git.update import RepoStatus
from tasks.check.changes import mark_new, to_remember
from tasks.check.findings import (
    WATCHLIST_FIELDS,
    Finding,
    accept,
    fetched_findings,
    stored_findings,
)
from tasks.check.gate import judge

TODAY = date(2026, 3, 10)
DAY = timedelta(days=1)


def row(repo, risk, observed_until=TODAY - DAY):
    section = {None: "unknown", "low": "low risk"}.get(risk, "at risk")
    values = {"repo": repo, "risk": risk, "section": section, "observed_until": observed_until}
    return dict.fromkeys(WATCHLIST_FIELDS) | values


def link(name, repo, direct=True):
    return Link(Dependency("pypi", name, "1", direct), Basis.FILE, parse_remote(repo))


def status(repo, state="current", **facts):
    reason = None if state == "current" else f"It is {state}."
    return RepoStatus(repo, parse_remote(repo).url, state, reason, **facts)


def checked(rows, statuses=(), links=(), accepted=(), level="high"):
    watchlist = pl.DataFrame(rows) if rows else None
    if links:
        findings = fetched_findings(watchlist, links, statuses, {"a/old": "7", "a/new": "7"}, TODAY)
    else:
        findings = stored_findings(watchlist, TODAY)
    findings, notes = accept(findings, [AcceptedRisk(n, "Why", day) for n, day in accepted], TODAY)
    return findings, judge(level, findings, links), notes


@pytest.mark.parametrize(
    ("risk", "level", "passes"),
    [
        ("high", "high", False),
        ("high", "medium", False),
        ("medium", "high", True),
        ("medium", "medium", False),
        ("low", "medium", True),
        (None, "high", False),
    ],
)
def test_the_gate_fails_from_its_level_up_and_on_an_unknown_risk(risk, level, passes):
    assert checked([row("a/b", risk)], level=level)[1].passed == passes


@pytest.mark.parametrize(("days_old", "passes"), [(7, True), (8, False)])
def test_stale_data_fails_even_if_the_risk_is_low_and_accepted(days_old, passes):
    rows = [row("a/b", "low", TODAY - days_old * DAY)]
    assert checked(rows, accepted=[("a/b", TODAY)])[1].passed == passes


@pytest.mark.parametrize("rows", [[row("a/b", "low")], []])
def test_a_failed_fetch_fails_whatever_is_stored_or_accepted(rows):
    _, gate, _ = checked(rows, [status("a/b", "failed")], [link("b", "a/b")], [("b", TODAY)])
    assert gate.failures == ["The data is stale, or could not be fetched, for a/b."]


def test_a_repository_that_is_gone_is_a_high_risk_that_can_be_accepted():
    inputs = [], [status("a/b", "gone")], [link("b", "a/b")]
    [finding], gate, _ = checked(*inputs)
    assert (finding.risk, gate.passed) == ("high", False)
    assert checked(*inputs, accepted=[("https://github.com/A/B", TODAY)])[1].passed


@pytest.mark.parametrize(
    ("basis", "passes"),
    [(Basis.NOT_LOOKED_UP, False), (Basis.LOOKUP_FAILED, False), (Basis.LOCAL, True)],
)
def test_a_package_that_could_still_be_linked_fails_the_gate(basis, passes):
    other = Link(Dependency("pypi", "other"), basis)
    links = [link("b", "a/b"), other]
    assert checked([row("a/b", "low")], [status("a/b")], links)[1].passed == passes
    assert not checked([], links=[other])[1].passed


def test_an_accepted_risk_holds_through_its_last_day():
    assert checked([row("a/b", "high")], accepted=[("a/b", TODAY)])[1].passed
    accepted = [("a/b", TODAY - DAY), ("typo", TODAY)]
    _, gate, notes = checked([row("a/b", "high")], accepted=accepted)
    assert not gate.passed
    assert notes == [
        "The accepted risk of a/b expired on 2026-03-09.",
        "The accepted risk of typo matches nothing that was checked.",
    ]


def test_packages_that_share_a_repository_are_one_finding_and_must_all_be_accepted():
    links = [link("core", "a/b", direct=False), link("my_cli", "a/b")]
    inputs = [row("a/b", "high")], [status("a/b")], links
    [finding], gate, _ = checked(*inputs, accepted=[("core", TODAY)])
    assert (finding.packages, finding.direct, gate.passed) == (["my-cli", "core"], True, False)
    assert checked(*inputs, accepted=[("pkg:pypi/core", TODAY), ("My_CLI", TODAY)])[1].passed


def test_the_old_and_the_new_name_of_a_repository_are_one_finding():
    links = [link("x", "a/old"), link("y", "a/new")]
    [finding], _, _ = checked([row("a/new", "high")], [status("a/old"), status("a/new")], links)
    assert (finding.repo, finding.risk, finding.packages) == ("a/new", "high", ["x", "y"])


def test_only_a_risk_that_rises_is_new_and_a_gap_in_the_data_repeats_nothing():
    risks = ["medium", "low", "medium", "high", "high", None, "high", "medium", "low", "high"]
    previous, new = None, []
    for risk in risks:
        findings = mark_new([Finding("a/b", risk=risk)], previous)
        new.append(findings[0].is_new)
        previous = to_remember(findings, previous, TODAY)
    assert [place for place, is_new in enumerate(new) if is_new] == [2, 3, 9]


def test_a_risk_is_new_when_its_acceptance_ends():
    accepted = [Finding("a/b", risk="high", accepted=AcceptedRisk("a/b", "Why", TODAY))]
    previous = to_remember(accepted, None, TODAY)
    assert not mark_new(accepted, previous)[0].is_new
    assert mark_new([Finding("a/b", risk="high")], previous)[0].is_new
