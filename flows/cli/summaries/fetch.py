"""What `fetch` tells its user."""

from flows.cli.outcome import Outcome, Table
from models.wording import counted
from storage.github.fetch import Fetched, FetchedRepo

MOST_SHOWN = 10


def summarise(fetched: Fetched) -> Outcome:
    """Say what was stored, what could not be read, and how to use the cohort."""
    rows = sorted(fetched.rows, key=lambda row: (-row.events, row.repo))
    more_problems, more_rows = fetched.problems[MOST_SHOWN:], rows[MOST_SHOWN:]
    notes = [
        f"Stored {sum(row.events for row in rows):,} new events and "
        f"{sum(row.star_days for row in rows):,} days of stars, in "
        f"{counted(fetched.requests, 'request')}.",
        *fetched.problems[:MOST_SHOWN],
    ]
    if more_problems:
        notes.append(
            f"There are {len(more_problems):,} more notes like these; --verbose shows all."
        )
    notes.append(
        f"The cohort is saved, and has {fetched.cohort_size:,} in all. Choose it in other commands "
        f"with --cohort {fetched.cohort}"
    )
    title = f"Fetched: the {MOST_SHOWN} with most that is new" if more_rows else "Fetched"
    details = Outcome(more_problems, [_table("Also fetched", more_rows)] if more_rows else [])
    return Outcome(notes, [_table(title, rows[:MOST_SHOWN])], details=details)


def _table(title: str, rows: list[FetchedRepo]) -> Table:
    return Table(
        title,
        [
            {"repo": r.repo, "state": r.state, "new events": r.events, "days of stars": r.star_days}
            for r in rows
        ],
    )
