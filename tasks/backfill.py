"""One task for each day of a backfill."""

from collections import Counter
from collections.abc import Callable

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, State

from storage.archive.backfill.fetcher import Fetcher, Progress
from storage.archive.backfill.mirrors import Transient
from storage.archive.backfill.plan import Day
from storage.errors import InputError
from tasks.runtime.futures import submittable


def _may_pass(task: object, task_run: object, state: State) -> bool:
    return isinstance(state.data, Transient)


@task(
    task_run_name="backfill {day.day}",
    cache_policy=NO_CACHE,
    retries=4,
    retry_delay_seconds=[1, 2, 4, 8, 16, 32, 60],  # the last is repeated
    retry_condition_fn=_may_pass,
)
@submittable
def backfill_day(
    day: Day, fetcher: Fetcher, advance: Callable[[], None]
) -> Progress | State[Progress]:
    """Fetch and store the hours of one UTC day that are not stored yet."""
    before = Progress(Counter(already_stored=day.already_stored))
    if not day.hours:
        return Completed(name="Cached", data=before)
    progress = fetcher.fetch(day.hours, advance)
    if progress.failures:
        headline = f"{len(progress.failures)} of {len(day.hours)} hours could not be fetched."
        message = "\n".join([headline, *dict.fromkeys(progress.failures)])
        raise (Transient if progress.may_pass else InputError)(message)
    return before + progress
