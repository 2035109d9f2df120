"""What `backfill` tells its user."""

from flows.backfill import Backfilled
from flows.cli.outcome import Outcome, Table
from models.wording import counted
from storage.names import some_names


def summarise(result: Backfilled) -> Outcome:
    """Say how much was stored, and what could not be found."""
    hours = counted(result.fetched_hours, "hour")
    notes = [f"Stored {result.records.stored:,} events from {hours}."]
    if not result.fetched_hours:
        notes = ["There was nothing new to store."]
    if result.already_stored_hours:
        notes.append(f"The store already had {counted(result.already_stored_hours, 'hour')}.")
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
