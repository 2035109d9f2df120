"""Says in plain sentences why a repository stands where it does on the watchlist."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import polars as pl

from models.watch.names import (
    ARCHIVED,
    GONE,
    LOW,
    MISSING,
    NEW,
    QUIET_DAYS,
    SLOWING,
    STATES,
    UNOBSERVED,
)
from models.wording import counted

Row = dict[str, Any]


def reasons(rows: pl.DataFrame) -> pl.Series:
    """Return each row's reasons. They are facts about its past, and hold no prediction."""
    texts = [" ".join(_sentences(row)) for row in rows.iter_rows(named=True)]
    return pl.Series("reason", texts, pl.String)


def _sentences(row: Row) -> Iterator[str]:
    if row["state"] in (ARCHIVED, GONE, MISSING):
        yield f"{STATES[row['state']]}."
    elif row["state"] == UNOBSERVED:
        yield _unobserved(row)
    else:
        yield _pace(row) if row["development_days"] else _pause(row)
        if row["top_maintainer"] and row["half_of_work"] == 1:
            share = "all" if row["top_share"] == 1 else f"{row['top_share']:.0%}"
            yield f"{row['top_maintainer']} did {share} of the last year's work."
        if row["user_events"] and not row["development_days"]:
            events = counted(row["user_events"], "other event")
            yield f"It had {events} by people in the last {QUIET_DAYS} days."


def _unobserved(row: Row) -> str:
    if row["data_ends_at"]:
        return (
            f"Its data ends abruptly on {row['data_ends_at'] - timedelta(1):%Y-%m-%d}. It may have "
            "been collected early, renamed or archived; `gitevolve status` says more."
        )
    if row["never_merged"]:
        return "Pushes were not observed and no merge was ever seen, so its development is unknown."
    if row["observed_until"] and row["observed_until"] < row["origin"].date() - timedelta(1):
        return f"Its development was not observed after {row['observed_until']}."
    return f"{STATES[UNOBSERVED]}."


def _pace(row: Row) -> str:
    verb = "Merged" if row["merges_only"] else "Developed"
    if row["state"] == NEW:
        return f"{verb} on {counted(row['development_days'], 'day')} since it first appeared."
    whole = row["observed_days"] == QUIET_DAYS
    span = f"the last {QUIET_DAYS} days" if whole else f"{row['observed_days']} observed days"
    pace = f"{verb} on {row['development_days']} of {span}"
    if row["state"] == SLOWING:
        return f"{pace}, against {row['usual_development_days']:.0f} in 90 over the year before."
    rarely = row["risk"] != LOW and row["longest_pause_days"] >= QUIET_DAYS
    longest = f"; its longest pause was {_span(row['longest_pause_days'])}" * rarely
    return f"{pace}, last on {row['last_development']}{longest}."


def _pause(row: Row) -> str:
    none = "No merge" if row["merges_only"] else "No development"
    idle, longest = row["idle_days"], row["longest_pause_days"]
    if not row["last_development"]:
        return f"{none} in the {_span(idle)} observed."
    whole = (row["origin"].date() - row["last_development"]).days <= idle + 1
    pause = f"{none} for {_span(idle)}" if whole else f"{none} in {_span(idle)} of observation"
    pause += f", since {row['last_development']}"
    if not longest:
        return f"{pause}, the only day on which any was seen."
    if _span(idle) == _span(longest):
        return f"{pause}, about as long as its longest earlier pause."
    if idle > longest:
        return f"{pause}; its longest earlier pause was {_span(longest)}."
    return f"{pause}; it has come back from a pause of {_span(longest)} before."


def _span(days: int) -> str:
    if days < 60:
        return counted(days, "day")
    return f"{days / 30.44:.0f} months" if days < 730 else f"{days / 365.25:.1f} years"
