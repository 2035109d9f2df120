"""The stage that gathers what a simulation adds to the watchlist."""

from pathlib import Path

import polars as pl

from models.registry import BASELINES, DEFAULT_MODEL
from models.simulator.summary import TOTAL
from models.wording import counted
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history, load_paths
from tasks.simulation.results import Sampled
from tasks.watch.results import read_sentences, read_table, save_sentences
from tasks.watch.trust import count_notes


@stage(name="review counts", in_worker=False)
def review_counts(
    out: Path,
    sampled: Sampled,
    summary: Result,
    backtest: Result,
    previous: Path | None,
    days: int,
    paths: int,
) -> None:
    """Write each repository's expected events, alarm and change since the previous forecast.

    A later run takes this one's moments.parquet as its `previous`.
    """
    from models.watch.changes import changes, moments

    history = load_history(sampled.history, sampled.origin)
    now = moments(history, load_paths(sampled.shards), paths).with_columns(origin=sampled.origin)
    now.rechunk().write_parquet(out / "moments.parquet")
    expected = read_table(summary, "forecast").filter(type=TOTAL)
    rows = (
        read_table(sampled.history, "repos")
        .select("key", "repo")
        .join(read_table(backtest, "latest"), on="key", how="left")
        .join(expected.select("repo", "mean", "q10", "q50", "q90"), on="repo", how="left")
    )
    findings = _alarm_notes(rows, sampled.model, days)
    if previous:
        before = pl.read_parquet(previous, glob=False)
        rows = rows.join(changes(now, before), on="key", how="left")
        rows = rows.with_columns(previous_origin=before["origin"][0])
        findings.append(_change_note(rows))
    rows = rows.drop("repo").with_columns(days=days).sort("key")
    rows.rechunk().write_parquet(out / "counts.parquet")
    skill = read_table(backtest, "skill")
    skill.write_parquet(out / "skill.parquet")
    overlap = read_sentences(backtest, "caveats")
    caveats = [*count_notes(skill, sampled.model, days), *overlap]
    save_sentences(out, findings=findings, caveats=caveats, overlap=overlap)


def _alarm_notes(rows: pl.DataFrame, model: str, days: int) -> list[str]:
    if judged := rows["surprise"].count():
        surges, drops = ((rows["alarm"] == alarm).sum() for alarm in ("surge", "drop"))
        return [
            f"In the last {counted(days, 'day')}, {surges:,} of {judged:,} repositories "
            f"surged and {drops:,} dropped."
        ]
    if model in BASELINES:
        return [f"Surges and drops need the tails of {DEFAULT_MODEL}; {model} has none."]
    return []


def _change_note(rows: pl.DataFrame) -> str:
    up, down = ((rows["change"] == change).sum() for change in ("up", "down"))
    return (
        f"Since the forecast of {rows['previous_origin'][0]:%Y-%m-%d}, the events to expect rose "
        f"for {up:,} and fell for {down:,}, beyond sampling noise."
    )
