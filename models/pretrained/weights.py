"""Saves and loads pretrained weights, as plain arrays beside a JSON card."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import polars as pl

from models.errors import NotEnoughData
from models.wording import repositories

SHIPPED = Path(__file__).parent / "shipped"
SEEN = ("repo", "first_day", "last_day")


@dataclass(frozen=True)
class Weights:
    """One model's arrays, the facts of its training, and the repositories and days that it saw."""

    arrays: dict[str, np.ndarray]
    card: dict[str, Any]
    seen: pl.DataFrame  # repo, first_day, last_day; a repository may have several rows

    def save(self, folder: Path, model: str) -> None:
        """Write `MODEL.npz` and `MODEL.json`. Neither holds code, so they are safe to pass on."""
        spans = self.seen.group_by(pl.col("repo").str.to_lowercase()).agg(
            span=pl.format("{}/{}", pl.min("first_day"), pl.max("last_day"))
        )
        card = self.card | {"seen": dict(spans.sort("repo").iter_rows())}
        np.savez_compressed(folder / f"{model}.npz", allow_pickle=False, **self.arrays)
        (folder / f"{model}.json").write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")

    def overlap(self, windows: pl.DataFrame) -> "Overlap":
        """Count the `windows` (repo, first_day, last_day) that share a day with the training."""
        joined = windows.with_columns(pl.col("repo").cast(pl.String).str.to_lowercase()).join(
            self.seen, "repo", suffix="_seen"
        )
        shared = joined.filter(
            pl.col("first_day") <= pl.col("last_day_seen"),
            pl.col("last_day") >= pl.col("first_day_seen"),
        ).unique(windows.columns)
        return Overlap(shared.height, windows.height, shared["repo"].n_unique())


def scored_windows(losses: pl.DataFrame, days: int) -> pl.DataFrame:
    """Return the windows of a table with `repo` and `origin`, as `Weights.overlap` takes them."""
    windows = losses.select("repo", first_day=pl.col("origin").dt.date()).unique()
    return windows.with_columns(last_day=pl.col("first_day") + pl.duration(days=days - 1))


@dataclass(frozen=True)
class Overlap:
    """How much of a backtest the weights were trained on."""

    seen_windows: int
    windows: int
    seen_repos: int

    def notes(self) -> list[str]:
        """Return the sentence that a backtest must show, or nothing if there is no overlap."""
        if not self.seen_windows:
            return []
        repos = repositories(self.seen_repos)
        return [
            f"The pretrained weights saw {self.seen_windows:,} of the {self.windows:,} scored "
            f"windows ({self.seen_windows / self.windows:.0%}, in {repos}) in training, so this "
            "backtest may flatter them."
        ]


@dataclass(frozen=True)
class WeightsFiles:
    """Where one model's weights are. As a stage's argument, it puts their content in the key."""

    arrays: Path
    card: Path

    @classmethod
    def find(cls, model: str, folder: Path | None = None) -> "WeightsFiles":
        """Locate a model's weights in `folder`, which is the shipped one by default."""
        folder = folder or SHIPPED
        arrays, card = folder / f"{model}.npz", folder / f"{model}.json"
        for file in (arrays, card):
            if not file.is_file():
                raise NotEnoughData(
                    f"{folder} has no {file.name}. Give the folder that `gitevolve pretrain "
                    f"--model {model}` wrote."
                )
        return cls(arrays, card)

    def load(self) -> Weights:
        """Read the weights."""
        try:
            card = json.loads(self.card.read_text(encoding="utf-8"))
            rows = [(repo, *span.split("/")) for repo, span in card.pop("seen").items()]
            seen = pl.DataFrame(rows, dict.fromkeys(SEEN, pl.String), orient="row")
            with np.load(self.arrays) as arrays:
                days = pl.col("first_day", "last_day").str.to_date("%Y-%m-%d")
                return Weights(dict(arrays), card, seen.with_columns(days))
        except (ValueError, KeyError, EOFError, BadZipFile) as error:
            raise NotEnoughData(
                f"{self.arrays} or {self.card.name} beside it is damaged ({error}). Copy them "
                "again, or rebuild them with `gitevolve pretrain`."
            ) from error
