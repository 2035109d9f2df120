"""The first stage: daily counts, from a table or the store, laid into bins."""

from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import polars as pl

from models.popularity.panel import SIGNALS, Panel
from models.popularity.protocol import choose_repos, first_scored_bin
from storage.cohort import Cohort
from storage.days import midnight
from storage.errors import InputError
from storage.names import parse_owner, parse_repo
from storage.store.cohorts import StoreTooLarge, listed_repos
from storage.store.identity import owner_of
from storage.store.store import Store
from storage.tables.counts import read_counts
from storage.tables.times import DateOrder
from storage.workspace import Workspace
from tasks.popularity.files import save_panel
from tasks.runtime.stage import Result, stage

MOST_REPO_DAYS = 10_000_000
# Of a store too large to take whole, the most starred and forked repositories.
LARGE_STORE_POOL = 2000


def select_counts(
    workspace: Workspace,
    cohort: Cohort,
    table: Path | None,
    date_order: DateOrder | None,
    top: int,
    steps: int,
    seed: int,
) -> Result:
    listed, today = listed_repos(workspace, cohort), datetime.now(UTC).date()
    if table is None:
        contents = [Store(workspace).version(), *listed]
        return stored_counts(workspace, cohort, contents, today, top, steps, seed)
    if not table.is_file():
        raise InputError(f"--counts {table} is not a file. Give a table of repo, day and stars.")
    return table_counts(table, date_order, cohort, listed, today, top, steps, seed)


@stage(in_worker=False)
def stored_counts(
    out: Path,
    workspace: Workspace,
    cohort: Cohort,
    contents: list[str],
    today: date,
    top: int,
    steps: int,
    seed: int,
) -> None:
    """`contents` is here for the cache key: it stands for the store and the cohort's lists."""
    store, before = Store(workspace), midnight(today)
    notes = store.missing(cohort)
    try:
        counts = store.daily_counts(cohort, before, seed)
    except StoreTooLarge:
        pool = Cohort(top=LARGE_STORE_POOL)
        calendar = _panel(store.daily_counts(pool, before))
        cut = calendar.bin_start(first_scored_bin(calendar))
        counts = store.daily_counts(pool, before, chosen_before=midnight(cut))
        notes.append(
            f"The store is large, so only the {LARGE_STORE_POOL:,} repositories with the most "
            f"stars plus forks before {cut} were read."
        )
    _save(out, counts, top, steps, notes)


@stage(in_worker=False)
def table_counts(
    out: Path,
    table: Path,
    date_order: DateOrder | None,
    cohort: Cohort,
    listed: list[str],
    today: date,
    top: int,
    steps: int,
    seed: int,
) -> None:
    counts, notes = _of_cohort(read_counts(table, date_order), table, cohort, listed, seed)
    over = counts.filter(pl.col("day") < today)
    if unfinished := counts.height - over.height:
        notes.append(f"Rows left out because their day is not over yet: {unfinished:,}.")
    _save(out, over, top, steps, notes)


def _of_cohort(
    counts: pl.DataFrame, table: Path, cohort: Cohort, listed: list[str], seed: int
) -> tuple[pl.DataFrame, list[str]]:
    lower = pl.col("repo").str.to_lowercase()
    repos = counts.select(pl.col("repo").unique().sort()).with_columns(
        name=lower, owner=owner_of(lower)
    )
    named = {parse_repo(text).lower() for text in cohort.repo}
    owners = {parse_owner(text) for text in cohort.owner}
    if unknown := (named - set(repos["name"])) | (owners - set(repos["owner"])):
        raise InputError(
            f"{table} has no row for {', '.join(sorted(unknown))}. Check the spelling."
        )
    named |= {name.lower() for name in listed}
    absent = len(named - set(repos["name"]))
    if named or owners:
        repos = repos.filter(pl.col("name").is_in(named) | pl.col("owner").is_in(owners))
    if repos.is_empty():
        raise InputError(f"{table} has no row for any listed repository. Check the list.")
    if cohort.sample:
        repos = repos[np.random.default_rng(seed).permutation(repos.height)[: cohort.sample]]
    notes = [f"Listed repositories that {table.name} lacks: {absent:,}."] if absent else []
    return counts.join(repos, on="repo", how="semi"), notes


def _panel(counts: pl.DataFrame) -> Panel:
    days = (pl.max("day") - pl.min("day")).dt.total_days() + 1
    repos, days = counts.select(repos=pl.n_unique("repo"), days=days.fill_null(0)).row(0)
    if repos * days > MOST_REPO_DAYS:
        raise InputError(
            f"{repos:,} repositories over {days:,} days are past the limit of {MOST_REPO_DAYS:,} "
            f"repository-days. Choose at most {MOST_REPO_DAYS // days:,} with --repo, --owner, "
            "--repos-file or --sample."
        )
    return Panel.from_table(counts)


def _save(out: Path, counts: pl.DataFrame, top: int, steps: int, notes: list[str]) -> None:
    panel = _panel(counts)
    repos = choose_repos(panel, top, steps)
    notes += [
        f"{signal.capitalize()} were never observed, so they have no forecast. `gitevolve status` "
        "shows the store's gaps, and `gitevolve fetch` fills them."
        for signal in SIGNALS
        if signal in counts and signal not in panel.signals
    ]
    for signal in panel.signals:
        corrections = counts.filter(pl.col(signal) < 0, pl.col("day") >= panel.start)[signal]
        if len(corrections):
            notes.append(
                f"Days with negative {signal}, which are corrections and count as zero: "
                f"{len(corrections):,}, taking back {-corrections.sum():,}."
            )
    save_panel(out, panel, repos, notes)
