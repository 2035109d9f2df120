"""What `profiles fetch` tells its user."""

from flows.cli.outcome import Outcome
from storage.github.users import FRESH_FOR
from tasks.fetch import ProfileTally


def summarise(tally: ProfileTally) -> Outcome:
    """Say how many profiles were stored, and why the other users have none."""
    notes = [f"Stored {tally.stored:,} profiles, of {tally.users:,} users."]
    if tally.fresh:
        notes.append(
            f"{tally.fresh:,} were asked for in the last {FRESH_FOR.days} days. "
            "`--force all` asks again."
        )
    if tally.missing:
        notes.append(f"{tally.missing:,} are deleted or renamed, and have no profile.")
    if tally.failed:
        notes.append(f"{tally.failed:,} could not be read. {tally.reason}")
    if tally.stored:
        notes.append(
            "Type and country count at once. Followers and the other counts count from the first "
            "origin after now, since they were not known earlier."
        )
    return Outcome(notes)
