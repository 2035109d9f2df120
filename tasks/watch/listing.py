"""The stage that writes the watchlist."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from models.evaluation.names import BASELINES, DEFAULT_MODEL
from models.simulator.summary import TOTAL
from models.watch.names import CLOSED, MISSING, STATES, UNOBSERVED
from models.watch.ranking import ranked
from storage.names import some_names
from storage.spreadsheet import guard
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, load_paths, save_notes
from tasks.simulation.results import Sampled
from tasks.watch.results import WATCHLIST, conformed, read_table


@dataclass(frozen=True)
class Roll:
    """What the store says of a cohort, beyond the history before the origin."""

    absent: list[str]  # names asked for, with no event
    closed: dict[str, str]  # a key, or an absent name in lower case: archived or gone


def _states(repos: pl.DataFrame, standings: pl.DataFrame, roll: Roll) -> pl.DataFrame:
    closed = pl.col("key").replace_strict(roll.closed, default=None, return_dtype=pl.String)
    rows = (
        repos.select("key", "repo")
        .join(standings, on="key", how="left")
        .with_columns(state=pl.coalesce(closed, "state", pl.lit(UNOBSERVED)))
        .with_columns(pl.when(~pl.col("state").is_in(CLOSED)).then("p_no_development"))
    )
    states = [roll.closed.get(name.lower(), MISSING) for name in roll.absent]
    absent = pl.DataFrame({"repo": roll.absent, "state": states}, {"repo": str, "state": str})
    return pl.concat([rows, absent], how="diagonal")


def _notes(rows: pl.DataFrame, model: str, days: int) -> list[str]:
    states = dict(rows["state"].value_counts().rows())
    listed = ", ".join(f"{states[state]:,} {state}" for state in STATES if state in states)
    notes = [f"States: {listed}."]
    if names := rows.filter(state=MISSING)["repo"].sort().to_list():
        notes.append(
            f"Asked for, but the store has no event before the origin: {some_names(names)}. "
            "Check the spelling, or get more history with `gitevolve fetch --since`."
        )
    if judged := rows["surprise"].count():
        surges, drops = ((rows["alarm"] == alarm).sum() for alarm in ("surge", "drop"))
        notes.append(
            f"In the last {days} day{'s' * (days > 1)}, {surges:,} of {judged:,} repositories "
            f"surged and {drops:,} dropped."
        )
    elif model in BASELINES:
        notes.append(f"Surges and drops need the tails of {DEFAULT_MODEL}; {model} has none.")
    if previous := rows["previous_origin"][0]:
        up, down = ((rows["change"] == change).sum() for change in ("up", "down"))
        notes.append(
            f"Since the forecast of {previous:%Y-%m-%d}, the outlook rose for {up:,} and fell for "
            f"{down:,}, beyond sampling noise."
        )
    return notes


@stage(name="watchlist")
def write_watchlist(
    out: Path,
    sampled: Sampled,
    summary: Result,
    development: Result,
    backtest: Result,
    roll: Roll,
    previous: Path | None,
    days: int,
    paths: int,
) -> None:
    """Also writes moments.parquet, which a later run takes as its `previous`."""
    from models.watch.changes import changes, moments

    history = load_history(sampled.history, sampled.origin)
    now = moments(history, load_paths(sampled.shards), paths).with_columns(origin=sampled.origin)
    now.rechunk().write_parquet(out / "moments.parquet")
    expected = read_table(summary, "forecast").filter(type=TOTAL)
    rows = (
        _states(read_table(sampled.history, "repos"), read_table(development, "standings"), roll)
        .join(read_table(backtest, "latest"), on="key", how="left")
        .join(expected.select("repo", "mean", "q10", "q50", "q90"), on="repo", how="left")
        .with_columns(origin=sampled.origin, days=days)
    )
    if previous:
        before = pl.read_parquet(previous, glob=False)
        rows = rows.join(changes(now, before), on="key", how="left")
        rows = rows.with_columns(previous_origin=before["origin"][0])
    rows = ranked(conformed(rows, WATCHLIST)).rechunk()
    rows.write_parquet(out / "watchlist.parquet")
    dated = rows.with_columns(guard(pl.col(pl.String)), pl.selectors.datetime().dt.date())
    dated.write_csv(out / "watchlist.csv")
    save_notes(_notes(rows, sampled.model, days), out)
