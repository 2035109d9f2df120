"""The first stage: daily counts, from a table or the store, laid into bins."""

from datetime import UTC, date, datetime
from pathlib import Path

import polars as pl

from models.popularity.protocol import first_scored_bin
from storage.cohort import Cohort
from storage.days import midnight
from storage.errors import InputError
from storage.store.cohorts import StoreTooLarge, choose_among, listed_repos
from storage.store.store import Store
from storage.tables.counts import read_count_table
from storage.tables.times import DateOrder
from storage.workspace import Workspace
from tasks.popularity.binning import bin_counts, bin_table, to_panel
from tasks.popularity.files import save_counts
from tasks.runtime.result import Result
from tasks.runtime.stage import stage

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
    """Run the stage that reads `table`, or the store if there is none."""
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
    """Bin the cohort's stars and forks from the store.

    `contents` is here for the cache key: it stands for the store and the cohort's lists.
    """
    store, before = Store(workspace), midnight(today)
    notes = store.missing(cohort)
    try:
        counts = store.daily_counts(cohort, before, seed)
    except StoreTooLarge:
        pool = Cohort(top=LARGE_STORE_POOL)
        calendar = to_panel(store.daily_counts(pool, before))
        cut = calendar.bin_start(first_scored_bin(calendar))
        counts = store.daily_counts(pool, before, chosen_before=midnight(cut))
        notes.append(
            f"The store is large, so only the {LARGE_STORE_POOL:,} repositories with the most "
            f"stars plus forks before {cut} were read."
        )
    totals = store.known_totals(counts["repo"].unique().to_list()).select(
        "repo", "total", signal="type", day=pl.col("observed_at").dt.date()
    )
    save_counts(out, bin_counts(counts, totals, top, steps, notes))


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
    """Bin the cohort's rows of a table. `listed` are the names in the cohort's lists."""
    read = read_count_table(table, date_order)
    counts = read.counts
    repos, absent = choose_among(counts["repo"], cohort, listed, seed, holder=table.name)
    notes = [f"Listed repositories that {table.name} lacks: {len(absent):,}."] if absent else []
    chosen = counts.filter(pl.col("repo").is_in(repos.implode()))
    save_counts(out, bin_table(chosen, today, top, steps, read.notes + notes))
