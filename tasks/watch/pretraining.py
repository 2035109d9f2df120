"""The stage that pretrains the chance of no development."""

from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

from models.history.history import History
from models.watch.activity import DevelopmentLog
from models.watch.cases import Cases
from models.watch.features import EVER, SETTLED_DAYS
from models.watch.names import WEIGHTS, YEAR_DAYS
from storage.corpus import Dataset
from storage.schema import TIME
from tasks.runtime.result import Result
from tasks.runtime.stage import stage

PUSHES, PULLS = "PushEvent", "PullRequestEvent"
USES = ["WatchEvent", "IssuesEvent"]


@stage(name="pretrain risk")
def pretrain_risk(out: Path, datasets: list[Result], seed: int) -> None:
    """Write the weights, learned once where pushes show development and once where merges do."""
    from models.watch.pretraining import pretrain

    rng, whole, shortened = np.random.default_rng(seed), [], []
    for dataset in (Dataset.load(result.folder) for result in datasets):
        for channel in (PUSHES, PULLS):
            days, coverage = _days_and_coverage(dataset, channel)
            if days.filter(type=channel).is_empty():
                continue
            whole.append(_examples(dataset, days, coverage))
            short = _examples(dataset, *_begin_later(days, coverage, channel, rng))
            shortened.append(short.only(short.seen(EVER) < SETTLED_DAYS))
    pretrain(whole, shortened, seed).save(out, WEIGHTS)


def _days_and_coverage(dataset: Dataset, channel: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the days on which people did something (repo, type, day), and what was observed.

    Of pull requests only merges are kept. A week with commits counts as its middle day.
    """
    happened = pl.when(pl.col("type") == PULLS).then("merged").otherwise("count")
    days = dataset.counts.filter(happened > pl.col("bots") * (pl.col("type") != PULLS))
    weeks = dataset.weekly.sort("repo", "week").with_columns(type=pl.lit(PUSHES))
    busy = weeks.filter(pl.col("commits") > 0).with_columns(day=pl.col("week") + timedelta(3))
    broken = (pl.col("week").diff() != timedelta(7)).fill_null(True)
    stretches = weeks.group_by("repo", "type", stretch=broken.cum_sum()).agg(
        first_day=pl.min("week"), last_day=pl.max("week") + timedelta(6)
    )
    wanted = pl.col("type").is_in([channel, *USES])
    return (
        pl.concat(part.select("repo", "type", "day") for part in (days, busy)).filter(wanted),
        pl.concat([dataset.coverage, stretches.drop("stretch")]).filter(wanted),
    )


def _begin_later(
    days: pl.DataFrame, coverage: pl.DataFrame, channel: str, rng: np.random.Generator
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Hide each repository's past before a random day of its development, as a short store does."""
    developed = days.filter(type=channel).sort("repo", "day")
    shuffled = developed[rng.permutation(developed.height)]
    begins = shuffled.group_by("repo").agg(begin=pl.first("day"))
    begin = pl.col("begin")
    return (
        days.join(begins, "repo").filter(pl.col("day") >= begin),
        coverage.join(begins, "repo")
        .filter(pl.col("last_day") >= begin)
        .with_columns(first_day=pl.max_horizontal("first_day", begin)),
    )


def _examples(dataset: Dataset, days: pl.DataFrame, coverage: pl.DataFrame) -> Cases:
    """Return the monthly cases whose next year was observed, and was not selected for survival."""
    history = _history(days, coverage)
    cases = Cases.monthly(DevelopmentLog.of(history), int(history.birth.min()))
    # Weekly commits reach back to before a repository was listed, which a dead one never was.
    listed = dataset.coverage.group_by("repo").agg(chosen_on=pl.min("first_day"))
    chosen = pl.concat([dataset.chosen, listed]).group_by("repo").agg(pl.max("chosen_on"))
    fair = pl.col("first_day") >= pl.col("chosen_on")
    if dataset.chosen.height:
        # Of a list's repositories, the dead tend to be collected first. Once any is, the rest
        # under-count deaths.
        ends = dataset.coverage.group_by("repo").agg(pl.max("last_day"))
        fair &= pl.col("last_day") <= ends["last_day"].min()
    windows = cases.windows(YEAR_DAYS).join(chosen, "repo", "left", maintain_order="left")
    fair_rows = windows.select(fair.fill_null(False)).to_series().to_numpy()
    return cases.only(fair_rows & cases.outcomes[1].all(axis=1))


def _history(days: pl.DataFrame, coverage: pl.DataFrame) -> History:
    """Make a history with one event for each of the days."""
    repos = days.select("repo", key="repo").unique().sort("key").with_row_index("scope")
    events = days.select(
        "type",
        key="repo",
        created_at=pl.col("day").cast(TIME),
        actor=pl.lit(None, pl.String),
        action=pl.when(pl.col("type") == PULLS).then(pl.lit("merged")),
    )
    intervals = coverage.join(repos, "repo").select(
        "scope",
        "type",
        start=pl.col("first_day").cast(TIME),
        end=(pl.col("last_day") + timedelta(1)).cast(TIME),
    )
    return History.of(repos, events, intervals, intervals.select(pl.max("end")).item())
