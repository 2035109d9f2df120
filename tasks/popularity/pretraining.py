"""The stage of `gitevolve pretrain` that makes the weights of `lstm`."""

from pathlib import Path

import polars as pl

from models.errors import NotEnoughData
from models.popularity.panel import Panel
from models.popularity.protocol import FEWEST_BINS
from storage.corpus import Dataset
from tasks.runtime.result import Result
from tasks.runtime.stage import stage

SIGNAL_OF_TYPE = {"WatchEvent": "stars", "ForkEvent": "forks"}
# Of one data set. It bounds the memory, and the list of names that goes with the weights.
MOST_REPOS = 1800


@stage(name="pretrain popularity")
def pretrain_popularity(out: Path, datasets: list[Result], seed: int) -> None:
    """Train on the stars and forks of the data sets that have any, and save the weights."""
    from models.popularity.lstm.pretraining import pretrain

    tables = [daily_table(Dataset.load(result.folder), seed) for result in datasets]
    panels = [Panel.from_table(table) for table in tables if table.height]
    panels = [panel for panel in panels if panel.n_bins >= FEWEST_BINS]
    if not panels:
        raise NotEnoughData(
            f"No data set has stars or forks over {10 * FEWEST_BINS} days, so popularity cannot be "
            "pretrained. Add such a table with --data."
        )
    pretrain(panels, seed).save(out, "popularity")


def daily_table(dataset: Dataset, seed: int) -> pl.DataFrame:
    """Return `repo`, `day` and the signals for every observed day, of at most MOST_REPOS."""
    coverage = dataset.coverage.filter(pl.col("type").is_in(list(SIGNAL_OF_TYPE)))
    repos = coverage["repo"].unique().sort().shuffle(seed).head(MOST_REPOS)
    signals = {
        signal: pl.when(type=kind).then(pl.col("count").fill_null(0))
        for kind, signal in SIGNAL_OF_TYPE.items()
    }
    return (
        coverage.filter(pl.col("repo").is_in(repos.implode()))
        .select("repo", "type", day=pl.date_ranges("first_day", "last_day"))
        .explode("day")
        .join(dataset.counts, on=["repo", "type", "day"], how="left")
        .select("repo", "day", **signals)
        .group_by("repo", "day")
        .max()
    )
