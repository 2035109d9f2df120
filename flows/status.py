"""Says what is stored and where the gaps are."""

from pathlib import PurePath

from flows.settings.status import StatusSettings
from storage.cohort import saved_cohorts
from storage.store.catalog import FORMAT
from storage.store.store import Store
from storage.store.summary import Holding, Stretch, Summary
from tasks.runtime.outcome import Outcome, Table

_OTHER_ROWS = {
    "daily": "daily counts",
    "repo_facts": "records of repositories",
    "user_facts": "records of users",
}


def status(settings: StatusSettings) -> Outcome:
    store = Store(settings.space)
    if not store.exists():
        return Outcome([store.when_empty])
    summary = store.summary()
    notes = _totals(summary, store)
    if cohorts := saved_cohorts(settings.space):
        notes.append(f"Saved cohorts: {', '.join(cohorts)}.")
    tables = []
    if summary.holdings:
        tables.append(_sources(summary.holdings, settings.rows))
    if summary.gaps:
        tables.append(_gaps(summary.gaps, settings.rows))
        notes.append("Forecasts leave each gap out, unless another source covers it.")
    elif summary.holdings:
        notes.append("No gaps were found.")
    else:
        notes.append("No period is covered, so nothing can be forecast yet.")
    return Outcome(notes, tables)


def _totals(summary: Summary, store: Store) -> list[str]:
    notes = [
        f"The store in {store.root} (format {FORMAT}, {summary.size / 1e6:,.1f} MB) holds "
        f"{summary.events:,} events{'' if summary.exact else ', counted in each source apart'}."
    ]
    if (twice := sum(holding.events for holding in summary.holdings) - summary.events) > 0:
        notes.append(f"Further rows, which another source repeats or overrides: {twice:,}.")
    if others := [f"{rows:,} {_OTHER_ROWS[name]}" for name, rows in sorted(summary.rows.items())]:
        notes.append(f"It also holds {', '.join(others)}.")
    if hours := summary.not_published:
        shown = ", ".join(hours[:5]) + (", ..." if len(hours) > 5 else "")
        notes.append(
            f"Hours not in the archive when last tried: {len(hours):,} ({shown}). "
            "`gitevolve backfill` tries them again."
        )
    return notes


def _sources(holdings: list[Holding], most: int) -> Table:
    largest = sorted(holdings, key=lambda holding: -holding.events)[:most]
    rows = [
        {
            "source": PurePath(holding.name).name,
            "events": holding.events,
            "skipped": holding.skipped,
            "repositories": holding.repos,
            "types": holding.types,
            "from": holding.start,
            "until": holding.end,
        }
        for holding in largest
    ]
    return Table(_title("Sources", len(rows), len(holdings)), rows)


def _gaps(gaps: list[Stretch], most: int) -> Table:
    longest = sorted(gaps, key=lambda gap: gap.start - gap.end)[:most]
    rows = [
        {
            "source": PurePath(gap.source).name,
            "from": gap.start,
            "until": gap.end,
            "types": gap.types,
            "reason": gap.reason,
        }
        for gap in sorted(longest, key=lambda gap: (gap.source, gap.start))
    ]
    return Table(_title("Gaps", len(rows), len(gaps)), rows)


def _title(name: str, shown: int, total: int) -> str:
    return name if shown == total else f"{name}: the largest {shown} of {total:,} (see --rows)"
