"""How popularity stages hand their results to each other, and to the user."""

import json
from dataclasses import fields
from pathlib import Path

import polars as pl

from models.popularity.results import Popularity
from models.popularity.runs import BinnedCounts
from models.saving import load, save
from tasks.runtime.result import Result

TABLES = [field.name for field in fields(Popularity) if field.type is pl.DataFrame]
USER_FILES = [*(f"{table}.parquet" for table in TABLES), "choices.json"]


def save_counts(out: Path, counts: BinnedCounts) -> None:
    """Write binned counts into a stage's folder."""
    save(counts, out / "counts")


def load_counts(result: Result) -> BinnedCounts:
    """Read what `save_counts` wrote."""
    return load(BinnedCounts, result / "counts")


def save_popularity(out: Path, popularity: Popularity) -> None:
    """Write the results into a stage's folder, for later stages and as USER_FILES."""
    save(popularity, out / "popularity")
    for table in TABLES:
        getattr(popularity, table).write_parquet(out / f"{table}.parquet")
    (out / "choices.json").write_text(json.dumps(popularity.choices, indent=1))


def load_popularity(result: Result) -> Popularity:
    """Read what `save_popularity` wrote."""
    return load(Popularity, result / "popularity")
