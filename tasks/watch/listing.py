"""The stage that writes the watchlist."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import polars as pl

from models.watch.names import HIGH, MISSING, STATES, UNOBSERVED
from models.watch.ranking import ranked
from models.watch.reasons import reasons
from storage.names import some_names
from storage.schema import TIME
from storage.spreadsheet import guard
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.watch.results import WATCHLIST, conformed, read_table, save_sentences

# What the order and the reasons are made from, beyond the columns that users get.
_EVIDENCE = {"data_ends_at": TIME, "never_merged": pl.Boolean, "observed_days": pl.Int64}


@dataclass(frozen=True)
class MissingAndArchived:
    """What the store says of a cohort, beyond its history before the origin."""

    missing: list[str]  # names that were asked for, and have no event
    closed: dict[str, str]  # maps a key, or a missing name in lower case, to archived or gone
    ending: dict[str, datetime] = field(default_factory=dict)  # abruptly, with the whole cohort


@stage(name="watchlist", in_worker=False)
def write_watchlist(
    out: Path,
    history: Result,
    origin: datetime,
    development: Result,
    others: MissingAndArchived,
    counts: Result | None = None,
) -> None:
    """Write the watchlist as Parquet and CSV. Without `counts`, a simulation's columns are null."""
    ending = pl.col("key").replace_strict(others.ending, default=None, return_dtype=TIME)
    repos = read_table(history, "repos").select("key", "repo", pl.coalesce("data_ends_at", ending))
    standings = read_table(development, "standings").filter(~pl.col("key").is_in([*others.ending]))
    rows = repos.join(standings, on="key", how="left")
    if counts:
        rows = rows.join(read_table(counts, "counts"), on="key", how="left")
    rows = _with_missing_and_archived(rows, others).with_columns(origin=origin)
    rows = ranked(conformed(rows, pl.Schema(WATCHLIST | _EVIDENCE)))
    rows = conformed(rows.with_columns(reasons(rows)), WATCHLIST)
    rows.write_parquet(out / "watchlist.parquet")
    dated = rows.with_columns(guard(pl.col(pl.String)), pl.selectors.datetime().dt.date())
    dated.write_csv(out / "watchlist.csv")
    save_sentences(out, findings=_findings(rows))


def _with_missing_and_archived(rows: pl.DataFrame, others: MissingAndArchived) -> pl.DataFrame:
    """Add the missing names. One that is closed needs no forecast: its risk is high."""
    missing = pl.DataFrame({"repo": others.missing}, {"repo": pl.String}).with_columns(
        key=pl.col("repo").str.to_lowercase(), state=pl.lit(MISSING)
    )
    closed = pl.col("key").replace_strict(others.closed, default=None, return_dtype=pl.String)
    return pl.concat([rows, missing], how="diagonal").with_columns(
        pl.when(closed.is_null()).then(pl.col("p_no_development", "p_no_development_year")),
        state=pl.coalesce(closed, "state", pl.lit(UNOBSERVED)),
        risk=pl.when(closed.is_null()).then("risk").otherwise(pl.lit(HIGH)),
    )


def _findings(rows: pl.DataFrame) -> list[str]:
    states = dict(rows["state"].value_counts().rows())
    listed = ", ".join(f"{states[state]:,} {state}" for state in STATES if state in states)
    notes = [f"States: {listed}."]
    if names := rows.filter(state=MISSING)["repo"].sort().to_list():
        notes.append(
            f"Asked for, but the store has no event before the origin: {some_names(names)}. "
            "Check the spelling, or get more history with `gitevolve fetch --since`."
        )
    return notes
