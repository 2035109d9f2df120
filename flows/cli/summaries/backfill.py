"""What `backfill` tells its user."""

from flows.backfill import Backfilled
from flows.cli.outcome import Outcome, Table
from storage.names import some_names


def summarise(result: Backfilled) -> Outcome:
    """Say how much was stored, and what could not be found."""
    notes = [f"Stored {result.records.stored:,} events from {_hours(result.fetched_hours)}."]
    if not result.fetched_hours:
        notes = ["There was nothing new to store."]
    if result.already_stored_hours:
        notes.append(f"The store already had {_hours(result.already_stored_hours)}.")
    if result.missing_hours:
        notes.append(
            f"Not at the source: {some_names(result.missing_hours)}. Hours that are not stored "
            "count as gaps, and a later run tries them again."
        )
    if result.unseen:
        notes.append(
            f"No event was found for {some_names(result.unseen)}. The filter needs the name at "
            "the time: check the spelling, and add any earlier or later name."
        )
    return Outcome(notes, details=Outcome(tables=[Table("Records", [result.records._asdict()])]))


def _hours(count: int) -> str:
    return f"{count:,} hour{'s' * (count != 1)}"
