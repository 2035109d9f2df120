"""What `check` tells its user: in the terminal, in the Prefect UI and in summary.md."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from flows.cli.outcome import Outcome, Table
from flows.runtime.artifacts import markdown_table
from models.watch.names import AT_RISK, CLOSED, LOW_RISK, SILENT, UNKNOWN
from models.wording import counted, repositories
from storage.dependencies.links import Basis
from storage.names import some_names
from tasks.check.findings import Finding
from tasks.check.results import Checked
from tasks.report.wording import chance, percent
from tasks.runtime.markdown import literal

GATE_FAILED = 3
ROWS_SHOWN = 8
_PACKAGES_SHOWN = 3
_SECTION_WORDS = {
    AT_RISK: "may go a year without development",
    SILENT: "silent for a year already",
    CLOSED: "archived or gone",
    UNKNOWN: "unknown",
    LOW_RISK: "at low risk",
}


def summarise(checked: Checked, rows_shown: int | None = ROWS_SHOWN) -> Outcome:
    """Return the answer and two short tables. Every other row is in the details."""
    open_risks = [finding for finding in checked.findings if not finding.accepted]
    tables, rest = [], []
    for title, sections in {
        "At risk of a year without development": [AT_RISK],
        "Already silent, archived or gone": [SILENT, CLOSED],
    }.items():
        rows = [_risk_row(each) for each in open_risks if each.section in sections]
        shown = rows[:rows_shown]
        part = f", the first {len(shown)} of {len(rows):,}" if len(shown) < len(rows) else ""
        tables.append(Table(title + part, shown))
        rest.append(Table(f"Also {title.lower()}", rows[len(shown) :]))
    return Outcome(
        notes=[*_verdict(checked), *_answer(checked), *_caveats(checked)],
        tables=tables,
        files=checked.files,
        details=Outcome(
            checked.watched.caveats if checked.watched else [], rest + _details(checked)
        ),
        exit_status=GATE_FAILED if checked.gate and not checked.gate.passed else 0,
    )


def as_markdown(checked: Checked) -> str:
    """Return summary.md, in which every name and reason from users' files stays plain text."""
    outcome = summarise(checked, rows_shown=None)
    blocks = ["## GitEvolve check", *map(literal, outcome.notes)]
    blocks += [markdown_table(table) for table in outcome.in_full().tables if table.rows]
    return "\n\n".join(blocks) + "\n"


def _answer(checked: Checked) -> Iterator[str]:
    findings, links = checked.findings, checked.project.links
    if not findings:
        yield f"Nothing was checked: no repository is known for {_dependencies(len(links))}."
        return
    counts = Counter("accepted" if each.accepted else each.section for each in findings)
    words = _SECTION_WORDS | {"accepted": "accepted"}
    parts = [f"{counts[section]:,} {words[section]}" for section in words if counts[section]]
    behind = f" behind {_dependencies(len(links) - len(checked.unlinked))}" if links else ""
    subject = repositories(len(findings))
    yield f"Checked {subject}{behind}, as of {checked.origin}: {', '.join(parts)}."
    if checked.previous_origin:
        names = some_names([finding.repo for finding in checked.newly_at_risk]) or "none"
        yield f"Newly at risk since the check of {checked.previous_origin}: {names}."
    if checked.watched:
        if people := checked.watched.key_people.head(3).to_dicts():
            names = ", ".join(f"{each['person']} ({each['repo_count']})" for each in people)
            yield f"Several repositories hinge on one person: {names}."
        yield checked.watched.track_record


def _caveats(checked: Checked) -> Iterator[str]:
    if troubled := [each for each in checked.findings if each.data_problem]:
        first = troubled[0]
        count = f"{len(troubled):,} repositories, such as " if len(troubled) > 1 else ""
        yield f"The data is stale or missing for {count}{first.repo}. {first.data_problem}"
    reasons: dict[str | None, list[str]] = {}
    for link in checked.unlinked:
        if link.basis not in (Basis.LOCAL, Basis.CORRECTED):
            reasons.setdefault(link.why_none, []).append(link.dependency.name)
    for reason, names in reasons.items():
        yield f"No repository is known for {some_names(list(dict.fromkeys(names)))}. {reason}"
    yield from checked.notes


def _verdict(checked: Checked) -> Iterator[str]:
    if gate := checked.gate:
        verdict = f"The check {'passes' if gate.passed else 'fails'} at --fail-on {gate.fail_on}."
        unchecked = [link for link in checked.unlinked if link.basis != Basis.LOCAL]
        if gate.passed and unchecked:
            verdict += f" That leaves out {_dependencies(len(unchecked))} with no known repository."
        yield " ".join([verdict, *gate.failures])


def _details(checked: Checked) -> list[Table]:
    findings = checked.findings
    unknown = [
        {**_names(each), "why": each.data_problem or each.reason}
        for each in findings
        if each.data_problem or not each.risk
    ]
    accepted = [
        {**_names(each), "risk": each.risk, "until": risk.expires, "reason": risk.reason}
        for each in findings
        if (risk := each.accepted)
    ]
    unlinked = [
        {"package": link.dependency.name, "version": link.dependency.version, "why": link.why_none}
        for link in checked.unlinked
    ]
    people = [
        {
            "person": each["person"],
            "repositories": some_names(each["repos"]),
            "last seen": each["last_seen"],
        }
        for each in (checked.watched.key_people.to_dicts() if checked.watched else [])
    ]
    low = [
        {
            **_names(each),
            "chance": chance(each.p_no_development_year),
            "last development": each.last_development,
            "maintainers": each.maintainers,
            "top one's share": percent(each.top_share),
        }
        for each in findings
        if each.section == LOW_RISK
    ]
    return [
        Table("Unknown or stale", unknown),
        Table("Dependencies with no repository", unlinked),
        Table("Accepted risks", accepted),
        Table("People on whom several repositories hinge", people),
        Table("At low risk", low),
    ]


def _risk_row(finding: Finding) -> dict[str, Any]:
    year = finding.p_no_development_year
    risk = f"{finding.risk}" + (f" {chance(year)}" if year is not None else "")
    return {**_names(finding), "risk": risk, "why": finding.reason}


def _names(finding: Finding) -> dict[str, Any]:
    """Return the columns that name a row. A list of repositories has no packages to name."""
    packages = [name for name in finding.packages if name.lower() not in finding.names]
    if not packages:
        return {"repository": finding.repo}
    indirect = " (indirect)" if finding.direct is False else ""
    return {"repository": finding.repo, "packages": _first_few(packages) + indirect}


def _first_few(names: Sequence[str]) -> str:
    more = len(names) - _PACKAGES_SHOWN
    return ", ".join(names[:_PACKAGES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _dependencies(count: int) -> str:
    return counted(count, "dependency", "dependencies")
