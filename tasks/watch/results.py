"""What the watchlist's stages hand on, and the columns of their tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from storage.schema import TIME
from tasks.runtime.result import Result

LATEST = pl.Schema(
    {
        "key": pl.String,
        "alarm": pl.String,
        "surprise": pl.Float64,
        "latest": pl.Int64,
        "latest_expected": pl.Float64,
        "alarm_type": pl.String,
        "alarm_events": pl.Int64,
        "alarm_expected": pl.Float64,
        "first_time_share": pl.Float64,
    }
)

_COLUMNS: dict[str, Any] = {
    "repo": pl.String,
    "state": pl.String,
    "attention": pl.String,
    "p_no_development": pl.Float64,
    "last_development": pl.Date,
    "development_days": pl.Int64,
    "usual_development_days": pl.Float64,
    "user_events": pl.Int64,
    **{name: kind for name, kind in LATEST.items() if name != "key"},
    "mean": pl.Float64,
    **dict.fromkeys(["q10", "q50", "q90"], pl.Int64),
    "previous_mean": pl.Float64,
    "change": pl.String,
    "previous_origin": TIME,
    "origin": TIME,
    "days": pl.Int32,
}
WATCHLIST = pl.Schema(_COLUMNS)

SKILL = pl.Schema(
    {
        **dict.fromkeys(["target", "model", "metric"], pl.String),
        "value": pl.Float64,
        "best_baseline": pl.String,
        **dict.fromkeys(["ratio", "difference", "difference_low", "difference_high"], pl.Float64),
        "scored": pl.Int64,
        "first_origin": TIME,
        "last_origin": TIME,
    }
)


@dataclass(frozen=True)
class Watched:
    watchlist: Result  # watchlist.parquet, watchlist.csv, notes.json
    trust: Result  # skill.parquet, reliability.parquet, gaps.parquet, notes.json

    @property
    def files(self) -> list[Path]:
        return [self.watchlist / f"watchlist.{suffix}" for suffix in ("parquet", "csv")]


def read_table(result: Result, name: str) -> pl.DataFrame:
    return pl.read_parquet(result / f"{name}.parquet", glob=False)


def conformed(table: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """With exactly these columns; those that it lacks are null."""
    whole = pl.concat([schema.to_frame(), table], how="diagonal_relaxed")
    return whole.select(schema.names()).cast(schema).rechunk()


def save_skill(out: Path, target: str, metrics: pl.DataFrame, origins: pl.Series) -> None:
    """`origins` has an entry for each repository and window that was scored."""
    if len(origins):
        metrics = metrics.with_columns(
            pl.selectors.float().round(9),
            target=pl.lit(target),
            scored=len(origins),
            first_origin=origins.min(),
            last_origin=origins.max(),
        )
    conformed(metrics, SKILL).write_parquet(out / "skill.parquet")
