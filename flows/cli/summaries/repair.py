"""What `repair` tells its user."""

from flows.cli.outcome import Outcome
from storage.names import some_names
from storage.store.repair import Repair


def summarise(repair: Repair) -> Outcome:
    """Say what was recovered, what was given up, and how to get it back."""
    notes = []
    if repair.unlisted_files:
        notes.append(
            f"Recovered {repair.recovered_events:,} events from files that the catalog did not "
            f"list. They now count as one table, whose coverage is judged from its rows. The "
            f"files are kept in {repair.set_aside}."
        )
    if repair.unreadable_files:
        notes.append(f"Files among those that could not be read: {repair.unreadable_files:,}.")
    if repair.given_up:
        notes.append(
            f"Gave up the lost rows of {some_names(repair.given_up)}. Their times count as gaps "
            "until you ingest, backfill or fetch these sources again."
        )
    return Outcome(notes or ["The store is in order, and there was nothing to repair."])
