"""What `simulate` tells its user: what to expect, and which repositories need a look."""

from datetime import UTC, datetime, timedelta
from typing import Any

import polars as pl

from flows.cli.outcome import Outcome, Table
from flows.cli.summaries.actions import summarise_expected_actions
from flows.cli.summaries.watch import summarise_watch
from flows.simulate import Simulation
from models.registry import distinct_paths
from models.simulator.summary import TOTAL
from models.wording import counted
from tasks.report.wording import chance, mean

REPOS_SHOWN = 5
REPOS_IN_DETAIL = 50


def summarise(simulation: Simulation) -> Outcome:
    """Lead with the expected events and the watchlist. The history's size is a detail."""
    totals = simulation.forecast.filter(type=TOTAL, status="forecast")
    totals = totals.sort("mean", "repo", descending=[True, False])
    futures = distinct_paths(totals["model"][0], simulation.paths)
    rows = [_expectation(row, futures) for row in totals.head(REPOS_IN_DETAIL).to_dicts()]
    part = f", the busiest {REPOS_SHOWN} of {totals.height:,}" * (totals.height > REPOS_SHOWN)
    size, *warnings = simulation.notes
    return (
        Outcome([_headline(totals)])
        + summarise_expected_actions(simulation.actions, futures)
        + summarise_watch(simulation.watched)
        + Outcome(
            warnings,
            [Table(f"Events to expect{part}", rows[:REPOS_SHOWN])],
            simulation.files,
            details=Outcome([size], [Table("The next busiest", rows[REPOS_SHOWN:])]),
        )
    )


def _headline(totals: pl.DataFrame) -> str:
    origin, last = totals["origin"][0], totals["origin"][0] + timedelta(totals["days"][0] - 1)
    where = f"{totals.height:,} repositories" if totals.height > 1 else totals["repo"][0]
    age = (datetime.now(UTC) - origin).days
    stale = f" It starts {counted(age, 'day')} ago." if age > 0 else ""
    return (
        f"Forecast for {origin:%Y-%m-%d} to {last:%Y-%m-%d}: about "
        f"{mean(float(totals['mean'].sum()))} events in {where}.{stale}"
    )


def _expectation(row: dict[str, Any], futures: int) -> dict[str, Any]:
    own_rate = {"at own rate": mean(row["baseline"])}
    if futures == 1:
        return {"repository": row["repo"], "events": row["q50"], **own_rate}
    return {
        "repository": row["repo"],
        "median": row["q50"],
        "80% interval": f"{row['q10']:,} to {row['q90']:,}",
        "mean": mean(row["mean"]),
        **own_rate,
        "chance of none": chance(row["p_quiet"]),
    }
