"""What `ingest` tells its user."""

from typing import TYPE_CHECKING

from flows.cli.outcome import Outcome, Table
from flows.cli.summaries.gaps import explain_gaps
from storage.names import some_names
from storage.store.adding import Tally
from tasks.ingesting import Ingested

if TYPE_CHECKING:
    from flows.ingest import Ingestion

MOST_SHOWN = 10


def summarise(result: "Ingestion") -> Outcome:
    """Say how many rows were stored, what each table covers, and which gaps it has."""
    remarks = [note for each in result.stored for note in each.notes]
    notes = [tally_sentence(result.stored), *remarks[:MOST_SHOWN]]
    if len(remarks) > MOST_SHOWN:
        notes.append(f"{len(remarks) - MOST_SHOWN:,} more remarks are shown with --verbose.")
    notes += explain_gaps(result.gaps)
    passed_over = [f"{path.name} (for `gitevolve profiles import`)" for path in result.profiles]
    if passed_over := passed_over + [path.name for path in result.passed_over]:
        notes.append(f"Passed over: {some_names(passed_over)}")
    return Outcome(notes, details=Outcome(remarks[MOST_SHOWN:], [_sources(result.stored)]))


def tally_sentence(stored: list[Ingested]) -> str:
    """Account for every record that was read."""
    total = _total(stored)
    return (
        f"Read {total.read:,} records = {total.stored:,} stored + {total.duplicates:,} duplicates"
        f" + {total.skipped:,} skipped."
    )


def _sources(stored: list[Ingested]) -> Table:
    if len(stored) <= MOST_SHOWN:
        groups = [(each.files[0].name + " ..." * (len(each.files) > 1), [each]) for each in stored]
    else:
        names = {"archive": "archive files", "table": "tables", "git": "clones"}
        groups = [
            (name, [each for each in stored if each.kind == kind]) for kind, name in names.items()
        ]
    rows = [
        {"source": name, "files": sum(len(each.files) for each in group), **_total(group)._asdict()}
        for name, group in groups
        if group
    ]
    return Table("Ingested", rows)


def _total(stored: list[Ingested]) -> Tally:
    return Tally(*(sum(each.tally[at] for each in stored) for at in range(len(Tally._fields))))
