"""Reads what models are pretrained on: daily counts, and the days on which they were observed."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from storage.errors import InputError
from storage.schema import Selection
from storage.tables.counts import read_counts

# Of a day's `count`, `bots` were by bots and `merged` were merges of pull requests.
COUNTS = pl.Schema(
    {"repo": pl.String, "type": pl.String, "day": pl.Date}
    | dict.fromkeys(["count", "bots", "merged"], pl.Int32)
)
COVERAGE = pl.Schema(
    {"repo": pl.String, "type": pl.String, "first_day": pl.Date, "last_day": pl.Date}
)
WEEKLY = pl.Schema({"repo": pl.String, "week": pl.Date, "commits": pl.Int32})
CHOSEN = pl.Schema({"repo": pl.String, "chosen_on": pl.Date})
_FRAMES = ("counts", "coverage", "weekly", "chosen")

# The columns of a table of daily counts that add up to each type of event.
TYPE_COLUMNS = {
    "WatchEvent": ("stars",),
    "ForkEvent": ("forks",),
    "IssuesEvent": ("issues", "issues_opened", "issues_closed"),
    "PullRequestEvent": ("pull_requests", "prs_opened", "prs_closed", "prs_merged"),
    "PushEvent": ("pushes",),
    "CreateEvent": ("creates",),
    "DeleteEvent": ("deletes",),
    "IssueCommentEvent": ("issue_comments",),
    "CommitCommentEvent": ("commit_comments",),
    "PullRequestReviewCommentEvent": ("review_comments",),
}


@dataclass(frozen=True)
class Dataset:
    """One source's activity. Names are in lower case, and days outside `coverage` are unknown."""

    name: str
    counts: pl.DataFrame  # COUNTS, without zeros; a net count of stars or forks can be negative
    coverage: pl.DataFrame  # COVERAGE, a row for each unbroken stretch
    # WEEKLY, with zeros. A week without a row is unobserved.
    weekly: pl.DataFrame = field(default_factory=WEEKLY.to_frame)
    # CHOSEN. A repository's history before that day was selected for survival: it may be read as
    # the past, but never learned as an outcome.
    chosen: pl.DataFrame = field(default_factory=CHOSEN.to_frame)

    def without(self, repos: Collection[str]) -> "Dataset":
        """Return the dataset with no trace of these repositories."""
        kept = ~pl.col("repo").is_in([repo.lower() for repo in repos])
        return Dataset(self.name, *(getattr(self, frame).filter(kept) for frame in _FRAMES))

    def before(self, day: date) -> "Dataset":
        """Return the dataset as it was when `day` began."""
        last_day = pl.col("last_day").clip(upper_bound=day - timedelta(1))
        return replace(
            self,
            counts=self.counts.filter(pl.col("day") < day),
            coverage=self.coverage.filter(pl.col("first_day") < day).with_columns(last_day),
            weekly=self.weekly.filter(pl.col("week") <= day - timedelta(7)),
        )

    def save(self, folder: Path) -> None:
        """Write the dataset into an existing folder."""
        (folder / "name.txt").write_text(self.name, encoding="utf-8")
        for frame in _FRAMES:
            getattr(self, frame).rechunk().write_parquet(folder / f"{frame}.parquet")

    @classmethod
    def load(cls, folder: Path) -> "Dataset":
        """Read what `save` wrote."""
        frames = (pl.read_parquet(folder / f"{frame}.parquet", glob=False) for frame in _FRAMES)
        return cls((folder / "name.txt").read_text(encoding="utf-8"), *frames)


def read_dataset(path: Path) -> Dataset:
    """Read a table of daily stars and forks, or a corpus folder (see docs/pretraining.md)."""
    if not path.is_dir():
        return from_daily_counts(path.stem, read_counts(path))
    try:
        return _read_folder(path)
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            f"{path} is not a corpus folder ({cause}). docs/pretraining.md lists its columns."
        ) from error


def from_daily_counts(name: str, table: pl.DataFrame) -> Dataset:
    """Convert a table of `repo`, `day` and TYPE_COLUMNS, in which null means unobserved."""
    sums = {
        kind: pl.sum_horizontal(found, ignore_nulls=False)
        for kind, columns in TYPE_COLUMNS.items()
        if (found := [column for column in columns if column in table.columns])
    }
    if not sums:
        raise InputError(f"{name} has no column of counts, such as stars, issues or pushes.")
    table = table.with_columns(pl.col("repo").str.to_lowercase()).sort("repo", "day")
    broken = (pl.col("day").diff() != timedelta(1)) | (pl.col("repo") != pl.col("repo").shift())
    counts, coverage = [], []
    for kind, count in sums.items():
        merges = kind == "PullRequestEvent" and "prs_merged" in table.columns
        days = table.select(
            "repo",
            "day",
            type=pl.lit(kind),
            count=count,
            bots=0,
            merged="prs_merged" if merges else 0,
        ).drop_nulls()
        counts.append(_conformed(days.filter(pl.col("count") != 0), COUNTS))
        stretches = days.group_by(stretch=broken.fill_null(True).cum_sum()).agg(
            pl.first("repo", "type"), first_day=pl.min("day"), last_day=pl.max("day")
        )
        coverage.append(_conformed(stretches.sort("stretch"), COVERAGE))
    return Dataset(name, pl.concat(counts), pl.concat(coverage))


def from_events(name: str, events: pl.DataFrame, coverage: pl.DataFrame) -> Dataset:
    """Count events (repo, type, created_at and perhaps actor and action) by day."""
    bot = pl.col("actor").str.ends_with("[bot]") if "actor" in events.columns else pl.lit(False)
    merged = pl.col("action") == "merged" if "action" in events.columns else pl.lit(False)
    counts = events.group_by("repo", "type", day=pl.col("created_at").dt.date()).agg(
        count=pl.len(), bots=bot.sum(), merged=merged.sum()
    )
    counts = _conformed(counts, COUNTS).sort("repo", "type", "day")
    return Dataset(name, counts, _conformed(coverage, COVERAGE))


def from_selection(selection: Selection, daily: pl.DataFrame) -> Dataset:
    """Convert a store's cohort, of which only whole days count.

    Stars and forks come from its `daily` counts, since some sources give those without events.
    """
    others = ~pl.col("type").is_in(["WatchEvent", "ForkEvent"])
    first_day = (pl.col("start") + timedelta(days=1, microseconds=-1)).dt.date()
    coverage = (
        selection.repos.join(selection.coverage.filter(others), "scope")
        .select(
            "repo", "type", first_day=first_day, last_day=pl.col("end").dt.date() - timedelta(1)
        )
        .filter(pl.col("first_day") <= pl.col("last_day"))
        .sort(pl.all())
    )
    events = selection.events.filter(others).join(selection.repos.select("key", "repo"), "key")
    parts = from_events("store", events, coverage), from_daily_counts("store", daily)
    return Dataset(
        "store",
        pl.concat(part.counts for part in parts),
        pl.concat(part.coverage for part in parts),
    )


def _read_folder(folder: Path) -> Dataset:
    tables = {
        name: pl.read_parquet(file, glob=False)
        for name in ("events", "coverage", "daily", "weekly", "repos")
        if (file := folder / f"{name}.parquet").exists()
    }
    if "events" in tables and "coverage" in tables:
        dataset = from_events(folder.name, tables["events"], tables["coverage"])
    elif "daily" in tables:
        dataset = from_daily_counts(folder.name, tables["daily"])
    else:
        raise InputError(
            f"{folder} is not a corpus folder. It needs daily.parquet, or both events.parquet and "
            "coverage.parquet."
        )
    if "weekly" in tables:
        dataset = replace(dataset, weekly=_conformed(tables["weekly"], WEEKLY))
    if "repos" in tables and "chosen_on" in tables["repos"].columns:
        dataset = replace(dataset, chosen=_conformed(tables["repos"], CHOSEN))
    return dataset


def _conformed(table: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    return table.select(*schema).cast(schema).with_columns(pl.col("repo").str.to_lowercase())
