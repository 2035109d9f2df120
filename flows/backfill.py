"""Downloads and ingests the archive hours that are not stored yet."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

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
from storage.names import some_names
from storage.store.gaps.known import known_collapses
from storage.store.store import Store
from storage.tables.repos import read_repo_list
from tasks.backfill import backfill_day
from tasks.runtime.outcome import Outcome, Table
from tasks.runtime.progress import progress, say
from tasks.runtime.run import current_run, stopping_at_interruption
from tasks.runtime.stage import gather

DAYS_AT_ONCE = 8


@command_flow
def backfill(settings: BackfillSettings) -> Outcome:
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
            done = _fetch(days, fetcher, in_order=not only.keeps_all)
    if done.counts["fetched"]:
        store.compact()
    elif len(done.missing) >= 24 and not (
        done.counts["already_stored"] or done.counts["unchanged"]
    ):
        raise InputError(
            f"{fetcher.mirror.label} has none of these hours, such as {done.missing[0]}.json.gz. "
            "Check --source and the dates."
        )
    return _outcome(done, only, {name for _, name in fetcher.followed})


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
    size = f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{megabytes:,.1f} MB"
    bound = "at most about" if any(hour.version for hour in hours) else "roughly"
    say(f"Fetching {len(hours):,} hours from {fetcher.mirror.label}: {bound} {size}.")
    for collapse in known_collapses(hours[0].start, hours[-1].start + HOUR):
        say(f"Known collapse, left out of forecasts: {collapse}")


def _fetch(days: list[Day], fetcher: Fetcher, in_order: bool) -> Progress:
    """A filter follows renames by the ids it saw on earlier days, so those must finish first."""
    days_at_once = 1 if in_order else DAYS_AT_ONCE
    with progress("Backfilling", sum(len(day.hours) for day in days)) as advance:
        futures: list[PrefectFuture[Any]] = []
        try:
            for day in days:
                if len(futures) >= days_at_once:
                    futures[-days_at_once].wait()
                futures.append(backfill_day.submit(day, quote(fetcher), advance))
            return sum(gather(futures), Progress())
        except InputError as error:
            advice = "What was fetched is stored. Run the command again to fetch only the rest."
            raise InputError(f"{error}\n{advice}") from None


def _outcome(done: Progress, only: Filter, seen: set[str]) -> Outcome:
    counts, notes = done.counts, []
    if done.missing:
        notes.append(
            f"Not at the source: {some_names(done.missing)}. Hours that are not stored count as "
            "gaps, and a later run tries them again."
        )
    owners = {name.partition("/")[0] for name in seen}
    if counts["fetched"] and (unseen := sorted((only.repos - seen) | (only.owners - owners))):
        notes.append(
            f"No event was found for {some_names(unseen)}. The filter needs the name at the time: "
            "check the spelling, and add any earlier or later name."
        )
    hours = {
        "fetched": counts["fetched"],
        "already stored": counts["already_stored"] + counts["unchanged"],
        "missing": len(done.missing),
    }
    records = {name: counts[name] for name in ("read", "stored", "duplicates", "skipped")}
    return Outcome(notes, [Table("Hours", [hours]), Table("Records", [records])])
