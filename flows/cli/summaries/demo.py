"""What `demo` tells its user."""

from flows.cli.outcome import Outcome, Table
from flows.cli.summaries import summary_of
from flows.cli.summaries.watch import summarise_watch
from flows.demo import Demo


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
        _labelled([table for table in whole.tables if table not in watchlist.tables]),
    )
    return Outcome(notes, _labelled(watchlist.tables), whole.files, details)


def _labelled(tables: list[Table]) -> list[Table]:
    return [Table(f"{table.title} [synthetic]", table.rows) for table in tables]
