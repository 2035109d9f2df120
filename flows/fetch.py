"""A cohort's history, straight from the GitHub API."""

from flows.runtime.flow import command_flow
from flows.settings.fetch import FetchSettings
from tasks.fetch import fetch_history
from tasks.runtime.outcome import Outcome, Table

MOST_SHOWN = 30


@command_flow
def fetch(settings: FetchSettings) -> Outcome:
    fetched = fetch_history(
        settings.space,
        settings.cohort,
        settings.since,
        settings.search,
        settings.save_as,
        settings.api_url,
        settings.token_secret,
    )
    rows = sorted(fetched.rows, key=lambda row: (-row.events, row.repo))
    notes = fetched.problems[:MOST_SHOWN]
    if len(fetched.problems) > MOST_SHOWN:
        notes.append(
            f"There are {len(fetched.problems) - MOST_SHOWN:,} more notes like these. "
            "`gitevolve status` shows what is covered."
        )
    notes += [
        f"Stored {sum(row.events for row in rows):,} new events and "
        f"{sum(row.star_days for row in rows):,} days of stars, in {fetched.requests:,} requests.",
        f"The cohort is saved, and has {fetched.cohort_size:,} in all. Choose it in other commands "
        f"with --cohort {fetched.cohort}",
    ]
    table = Table(
        "Fetched"
        if len(rows) <= MOST_SHOWN
        else f"Fetched: the {MOST_SHOWN} with most that is new",
        [
            {"repo": r.repo, "state": r.state, "new events": r.events, "days of stars": r.star_days}
            for r in rows[:MOST_SHOWN]
        ],
    )
    return Outcome(notes, [table])
