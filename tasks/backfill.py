"""One task for each day of a backfill."""

from collections import Counter
from collections.abc import Callable

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, State

from storage.archive.backfill.fetcher import Fetcher, Progress
from storage.archive.backfill.plan import Day
from storage.errors import InputError
from tasks.runtime.futures import submittable


@task(task_run_name="backfill {day.day}", cache_policy=NO_CACHE)
@submittable
def backfill_day(
    day: Day, fetcher: Fetcher, advance: Callable[[], None]
) -> Progress | State[Progress]:
    """Fetch and store the hours of one UTC day that are not stored yet."""
    before = Progress(Counter(already_stored=day.already_stored))
    if not day.hours:
        return Completed(name="Cached", data=before)
    progress = fetcher.fetch(day.hours, advance)
    if failures := progress.failures:
        hours = f"{len(failures)} of {len(day.hours)} hours"
        raise InputError(f"{hours} could not be fetched. {failures[0]}")
    return before + progress
