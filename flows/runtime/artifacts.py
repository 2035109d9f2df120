"""Shows the outcome of a flow on the page of its run."""

import os
import re
from pathlib import Path

from prefect.artifacts import create_markdown_artifact

from flows.server.reports import report_address
from storage.workspace import Workspace
from tasks.runtime.markdown import literal
from tasks.runtime.outcome import Outcome, Table, cell_text

MOST_ROWS = 200


def publish(command: str, outcome: Outcome, workspace: Workspace) -> None:
    """A key is the same from run to run, so the UI keeps the history of each table."""
    outcome = outcome.in_full()
    lines = [literal(note) for note in outcome.notes]
    lines += [f"Wrote {literal(str(path))}" for path in outcome.files]
    if lines:
        create_markdown_artifact("\n\n".join(lines), key=f"{command}-summary")
    for table in outcome.tables:
        if table.rows:
            create_markdown_artifact(markdown_table(table), key=_key(command, table.title))
    if links := _report_links(outcome, workspace):
        create_markdown_artifact("\n\n".join(links), key=f"{command}-report")


def _report_links(outcome: Outcome, workspace: Workspace) -> list[str]:
    """Only the workspace's own server has its reports."""
    if Path(os.environ.get("PREFECT_HOME", "")).resolve() != workspace.prefect.resolve():
        return []
    return [
        f"[Open the report in {literal(file.parent.name)}]({address})"
        for file in outcome.files
        if (address := report_address(workspace.root, file))
    ]


def _key(command: str, title: str) -> str:
    # Dates and counts in a title would start a new history with every run.
    return "-".join([command, *re.findall("[a-z]+", re.split("[,:(]", title.lower())[0])[:5]])


def markdown_table(table: Table) -> str:
    rows = [
        [literal(column) for column in table.columns],
        ["---" for _ in table.columns],
        *(
            [literal(cell_text(row.get(column))) for column in table.columns]
            for row in table.rows[:MOST_ROWS]
        ),
    ]
    lines = [f"### {literal(table.title)}", "", *(f"| {' | '.join(row)} |" for row in rows)]
    if len(table.rows) > MOST_ROWS:
        lines += ["", f"The first {MOST_ROWS} of {len(table.rows):,} rows."]
    return "\n".join(lines)
