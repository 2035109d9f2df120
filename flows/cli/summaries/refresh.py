"""What `refresh` tells its user."""

from flows.cli.summaries import summary_of
from flows.refresh import Refreshed
from tasks.runtime.outcome import Outcome


def summarise(refreshed: Refreshed) -> Outcome:
    """Return the summaries of the subflows, one after another."""
    parts = (summary_of(name, result) for name, result in refreshed.results.items())
    return sum(parts, Outcome(refreshed.notes))
