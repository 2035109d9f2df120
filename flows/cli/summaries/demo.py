"""What `demo` tells its user."""

from flows.cli.outcome import Outcome, Table
from flows.cli.summaries import summary_of
from flows.cli.summaries.watch import summarise_watch
from flows.demo import Demo

ROWS_SHOWN = 5


def summarise(demo: Demo) -> Outcome:
    """Show the watchlist's headline and tables, and name the reports. The rest is a detail."""
    whole = sum((summary_of(*result) for result in demo.results.items()), Outcome()).in_full()
    watchlist = summarise_watch(demo.results["simulate"].watched)
    notes = [
        "All of this data is synthetic: it shows how GitEvolve works, not how accurate it is.",
        watchlist.notes[0],
        "Open the reports named below in a browser. To try other commands on this data, give them "
        f"--workspace {demo.workspace}",
    ]
    details = Outcome(
        [note for note in dict.fromkeys(whole.notes) if note not in notes],
        _labelled(whole.tables),
    )
    return Outcome(notes, _labelled(watchlist.tables, ROWS_SHOWN), whole.files, details)


def _labelled(tables: list[Table], most: int | None = None) -> list[Table]:
    return [Table(f"{table.title} [synthetic]", table.rows[:most]) for table in tables]
