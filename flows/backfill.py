"""Downloads and ingests the archive hours that are not stored yet."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any, cast

from prefect.futures import PrefectFuture
from prefect.utilities.annotations import quote

from flows.runtime.flow import command_flow
from flows.settings.backfill import BackfillSettings
from storage.archive.backfill.fetcher import Fetcher, Progress, fetching
from storage.archive.backfill.mirrors import FolderMirror
from storage.archive.backfill.plan import Day, plan
from storage.archive.backfill.storing import followed_in, store_hour
from storage.archive.filter import Filter
from storage.archive.periods import ARCHIVE_START, HOUR
from storage.errors import InputError
from storage.store.adding import Tally
from storage.store.gaps.known import known_collapses
from storage.store.store import Store
from storage.tables.repos import read_repo_list
from tasks.backfill import backfill_day
from tasks.runtime.futures import gather
from tasks.runtime.progress import progress, say
from tasks.runtime.run import current_run, stopping_at_interruption

DAYS_AT_ONCE = 8


@dataclass(frozen=True)
class Backfilled:
    """What a backfill did."""

    fetched_hours: int
    already_stored_hours: int
    missing_hours: list[str]  # those that the source does not have
    records: Tally
    unseen: list[str]  # the filter's repositories and owners that no fetched hour has shown


@command_flow
def backfill(settings: BackfillSettings) -> Backfilled:
    """Download and store the GH Archive hours of a period that are not stored yet."""
    store, only, run = Store(settings.space), _filter(settings), current_run()
    sources = store.sources()
    first, last = settings.days
    now = datetime.now(UTC)
    if last < ARCHIVE_START.date() or first > now.date():
        raise InputError(f"The archive runs from {ARCHIVE_START:%Y-%m-%d} to today. Ask for that.")
    days = plan(max(first, ARCHIVE_START.date()), last, only, settings.refresh, sources, now)
    with fetching(
        store,
        settings.source,
        settings.connections,
        settings.retries,
        run.workers,
        partial(run.run_in_worker, module=store_hour.__module__),
    ) as fetcher:
        fetcher.followed = followed_in(source.notes for source in sources.values())
        _announce(days, fetcher)
        with stopping_at_interruption():
            done = _fetch(days, fetcher)
    if done.counts["fetched"]:
        store.compact()
    elif len(done.missing) >= 24 and not (
        done.counts["already_stored"] or done.counts["unchanged"]
    ):
        raise InputError(
            f"{fetcher.mirror.label} has none of these hours, such as {done.missing[0]}.json.gz. "
            "Check --source and the dates."
        )
    return _result(done, only, {name for _, name in fetcher.followed})


def _filter(settings: BackfillSettings) -> Filter:
    listed = read_repo_list(settings.repos_file) if settings.repos_file else []
    return Filter(
        frozenset(repo.lower() for repo in [*settings.repo, *listed]),
        frozenset(owner.lower() for owner in settings.owner),
    )


def _announce(days: list[Day], fetcher: Fetcher) -> None:
    hours = [hour for day in days for hour in day.hours]
    if not hours:
        return
    if isinstance(fetcher.mirror, FolderMirror):
        files = [fetcher.mirror.files.get(hour.name) for hour in hours]
        megabytes = sum(file.stat().st_size for file in files if file) / 1e6
    else:
        megabytes = sum(hour.usual_megabytes for hour in hours)
    size = f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 0.1):,.1f} MB"
    bound = "at most about" if any(hour.version for hour in hours) else "roughly"
    say(f"Fetching {len(hours):,} hours from {fetcher.mirror.label}: {bound} {size}.")
    for collapse in known_collapses(hours[0].start, hours[-1].start + HOUR):
        say(f"Known collapse, left out of forecasts: {collapse}")


def _fetch(days: list[Day], fetcher: Fetcher) -> Progress:
    # A repository is followed through renames by the ids seen on earlier days.
    in_order = any(hour.only.repos for day in days for hour in day.hours)
    days_at_once = 1 if in_order else DAYS_AT_ONCE
    fetch_day = backfill_day.with_options(retries=fetcher.retries)
    shared = cast(Fetcher, quote(fetcher))  # so that Prefect neither searches nor copies it
    with progress("Backfilling", sum(len(day.hours) for day in days)) as advance:
        futures: list[PrefectFuture[Any]] = []
        try:
            for day in days:
                if len(futures) >= days_at_once:
                    futures[-days_at_once].wait()
                futures.append(fetch_day.submit(day, shared, advance))
            return sum(gather(futures), Progress())
        except InputError as error:
            advice = "What was fetched is stored. Run the command again to fetch only the rest."
            raise InputError(f"{error}\n{advice}") from None


def _result(done: Progress, only: Filter, seen: set[str]) -> Backfilled:
    counts, owners = done.counts, {name.partition("/")[0] for name in seen}
    return Backfilled(
        fetched_hours=counts["fetched"],
        already_stored_hours=counts["already_stored"] + counts["unchanged"],
        missing_hours=done.missing,
        records=Tally(*(counts[name] for name in Tally._fields)),
        unseen=sorted((only.repos - seen) | (only.owners - owners)) if counts["fetched"] else [],
    )
