"""What `status` tells its user."""

from pathlib import Path, PurePath

from flows.cli.outcome import Outcome, Table
from flows.cli.summaries.gaps import explain_gaps
from flows.status import StoreStatus
from storage.store.catalog import FORMAT
from storage.store.snapshot import when_empty
from storage.store.summary import Holding, Stretch, Summary

_OTHER_ROWS = {
    "daily": "daily counts",
    "repo_facts": "records of repositories",
    "user_facts": "records of users",
}


def summarise(status: StoreStatus) -> Outcome:
    """Give the totals, explain the gaps, and list the sources and the gaps."""
    if not (summary := status.summary):
        return Outcome([when_empty(status.root)])
    notes = _totals(summary, status.root)
    if status.saved_cohorts:
        notes.append(f"Saved cohorts: {', '.join(status.saved_cohorts)}.")
    tables = []
    if summary.holdings:
        tables.append(_sources(summary.holdings, status.most_rows))
    if summary.gaps:
        tables.append(_gaps(summary.gaps, status.most_rows))
        notes.append("Forecasts leave each gap out, unless another source covers it.")
        notes += explain_gaps(summary.gaps)
    elif summary.holdings:
        notes.append("No gaps were found.")
    elif "daily" in summary.rows:
        notes.append("It has no events, so only `gitevolve popularity` can forecast from it.")
    else:
        notes.append("No period is covered, so nothing can be forecast yet.")
    return Outcome(notes, tables)


def _totals(summary: Summary, root: Path) -> list[str]:
    notes = [
        f"The store in {root} (format {FORMAT}, {summary.size / 1e6:,.1f} MB) holds "
        f"{summary.events:,} events{'' if summary.exact else ', counted in each source apart'}."
    ]
    if (twice := sum(holding.events for holding in summary.holdings) - summary.events) > 0:
        notes.append(f"Further rows, which another source repeats or overrides: {twice:,}.")
    if others := [f"{_OTHER_ROWS[name]} ({rows:,})" for name, rows in sorted(summary.rows.items())]:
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
    return Table(_title("Sources", "largest", len(rows), len(holdings)), rows)


def _gaps(gaps: list[Stretch], most: int) -> Table:
    latest = sorted(gaps, key=lambda gap: (gap.end, gap.start), reverse=True)[:most]
    rows = [
        {
            "source": PurePath(gap.source).name,
            **({"repository": gap.repo or "all"} if any(each.repo for each in latest) else {}),
            "from": gap.start,
            "until": gap.end,
            "types": gap.types,
            "reason": f"{gap.reason}: {gap.detail}" if gap.detail else str(gap.reason),
        }
        for gap in sorted(latest, key=lambda gap: (gap.source, gap.start))
    ]
    return Table(_title("Gaps", "latest", len(rows), len(gaps)), rows)


def _title(name: str, kept: str, shown: int, total: int) -> str:
    return name if shown == total else f"{name}: the {kept} {shown} of {total:,} (see --rows)"
