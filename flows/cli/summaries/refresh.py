"""What `refresh` tells its user."""

from flows.cli.outcome import Outcome
from flows.cli.summaries import summary_of
from flows.refresh import Refreshed


def summarise(refreshed: Refreshed) -> Outcome:
    """Return the summaries of the subflows, one after another."""
    parts = (summary_of(name, result) for name, result in refreshed.results.items())
    return sum(parts, Outcome(refreshed.notes))
