"""What the watchlist's stages hand on, and the columns of their tables."""

import json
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
    **dict.fromkeys(["section", "risk", "attention", "reason"], pl.String),
    "p_no_development_year": pl.Float64,
    "p_no_development": pl.Float64,
    "last_development": pl.Date,
    "observed_until": pl.Date,
    "idle_days": pl.Int64,
    "longest_pause_days": pl.Int64,
    "merges_only": pl.Boolean,
    "development_days": pl.Int64,
    "usual_development_days": pl.Float64,
    "user_events": pl.Int64,
    "maintainers": pl.Int64,
    "top_maintainer": pl.String,
    "top_share": pl.Float64,
    "half_of_work": pl.Int64,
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
    """The results of the watchlist's stages, and the tables and sentences in them."""

    watchlist: Result
    development: Result
    counts: Result | None = None  # only beside a simulation

    @property
    def rows(self) -> pl.DataFrame:
        """The watchlist, in the order in which to read it."""
        return read_table(self.watchlist, "watchlist")

    @property
    def maintainers(self) -> pl.DataFrame:
        """repo, person, days, share, does_half and last_seen of last year's maintainers."""
        return read_table(self.development, "maintainers")

    @property
    def key_people(self) -> pl.DataFrame:
        """person, repos, repo_count and last_seen of those on whom several repositories hinge."""
        return read_table(self.development, "key_people")

    @property
    def skill(self) -> pl.DataFrame:
        """The backtests' scores. The targets are counts, development and development year."""
        return pl.concat(read_table(part, "skill") for part in self._backtested)

    @property
    def track_record(self) -> str:
        """How often `high` proved right, and how much of that past the weights were trained on."""
        return " ".join(read_sentences(self.development, "track_record"))

    @property
    def findings(self) -> list[str]:
        """What the watchlist found, in sentences."""
        parts = filter(None, [self.watchlist, self.counts])
        return [text for part in parts for text in read_sentences(part, "findings")]

    @property
    def caveats(self) -> list[str]:
        """How the backtests went and what could not be seen, in sentences."""
        return [text for part in self._backtested for text in read_sentences(part, "caveats")]

    @property
    def notes(self) -> list[str]:
        """The findings, and then the caveats."""
        return self.findings + self.caveats

    @property
    def count_notes(self) -> list[str]:
        """Those of the notes that are about a simulation's counts."""
        if self.counts is None:
            return []
        return read_sentences(self.counts, "findings") + read_sentences(self.counts, "caveats")

    @property
    def files(self) -> list[Path]:
        """The files that a user is given."""
        return [
            *(self.watchlist / name for name in ("watchlist.parquet", "watchlist.csv")),
            *(self.development / name for name in ("maintainers.parquet", "key_people.parquet")),
        ]

    @property
    def _backtested(self) -> list[Result]:
        return [*filter(None, [self.counts]), self.development]


def save_sentences(out: Path, **lists: list[str]) -> None:
    """Write a stage's lists of sentences, by name."""
    (out / "sentences.json").write_text(json.dumps(lists))


def read_sentences(result: Result, name: str) -> list[str]:
    """Return one of the lists that `save_sentences` wrote."""
    return json.loads((result / "sentences.json").read_text())[name]


def read_table(result: Result, name: str) -> pl.DataFrame:
    """Return a Parquet table that a stage wrote."""
    return pl.read_parquet(result / f"{name}.parquet", glob=False)


def conformed(table: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Return the table with exactly the schema's columns. Those that it lacks are null."""
    whole = pl.concat([schema.to_frame(), table], how="diagonal_relaxed")
    return whole.select(schema.names()).cast(schema).rechunk()


def skill_table(target: str, metrics: pl.DataFrame, origins: pl.Series) -> pl.DataFrame:
    """Return a backtest's metrics as SKILL. `origins` has an entry for each scored window."""
    if len(origins):
        metrics = metrics.with_columns(
            pl.selectors.float().round(9),
            target=pl.lit(target),
            scored=len(origins),
            first_origin=origins.min(),
            last_origin=origins.max(),
        )
    return conformed(metrics, SKILL)
