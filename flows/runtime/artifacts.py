"""Shows the outcome of a flow on the page of its run."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prefect.artifacts import create_markdown_artifact

from flows.cli.outcome import Outcome, Table, cell_text
from flows.cli.summaries import summary_of
from flows.runtime.deployed import is_deployed
from flows.runtime.output import is_dated_folder
from flows.server.reports import report_address
from flows.settings.status import StatusSettings
from flows.status import status
from storage.atomic import replacing
from storage.store.store import Store
from storage.workspace import REPORT, Workspace
from tasks.runtime.markdown import literal
from tasks.runtime.result import file_digest

MOST_ROWS = 200


def publish(command: str, outcome: Outcome, workspace: Workspace) -> None:
    """Create the artifacts of an outcome, under keys that are the same from run to run."""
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


@contextmanager
def publishing_coverage(workspace: Workspace) -> Iterator[None]:
    """Publish `status` if a run from the UI, which has no such command, changed the store."""
    if not is_deployed():
        yield
        return
    store = Store(workspace)
    before = store.exists() and store.version()
    yield
    if store.exists() and store.version() != before:
        result = status(StatusSettings(workspace=workspace.root))
        publish("coverage", summary_of("status", result), workspace)


def _report_links(outcome: Outcome, workspace: Workspace) -> list[str]:
    """Return links to the reports, which only the workspace's own server can serve."""
    if Path(os.environ.get("PREFECT_HOME", "")).resolve() != workspace.prefect.resolve():
        return []
    links = []
    for report in (file for file in outcome.files if file.name == REPORT):
        kept = report
        if not is_dated_folder(report.parent, workspace):
            # A later run may write to the same `out`, so the link leads to this run's own copy.
            kept = workspace.prefect / "reports" / file_digest(report)[:32] / REPORT
            with replacing(kept) as draft:
                shutil.copyfile(report, draft)
        if address := report_address(workspace.root, kept):
            links.append(f"[Open the report in {literal(report.parent.name)}]({address})")
    return links


def _key(command: str, title: str) -> str:
    # Dates and counts in a title would start a new history with every run.
    return "-".join([command, *re.findall("[a-z]+", re.split("[,:(]", title.lower())[0])[:5]])


def markdown_table(table: Table) -> str:
    """Return the table as Markdown, in which every cell stays plain text."""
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
