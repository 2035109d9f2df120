"""Brings in what is new, then runs the simulation and the popularity forecast side by side."""

from dataclasses import dataclass
from datetime import UTC, date, timedelta
from pathlib import Path
from typing import Any

from prefect import Flow, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run
from prefect.transactions import CommitMode, transaction

from flows.backfill import backfill
from flows.fetch import fetch
from flows.popularity import popularity
from flows.runtime.flow import command_flow
from flows.runtime.output import output_folder
from flows.settings.refresh import RefreshSettings
from flows.settings.simulate import SimulatorSettings
from flows.simulate import simulate
from models.errors import NotEnoughData
from storage.archive.backfill.catch_up import catch_up
from storage.archive.filter import Filter
from storage.cohort import Cohort
from storage.github.cohort import DEFAULT_NAME
from storage.names import parse_owner, parse_repo
from storage.store.cohorts import listed_repos
from storage.store.store import Store
from tasks.history import data_end
from tasks.runtime.futures import gather, submittable
from tasks.runtime.run import current_run

ONE_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Refreshed:
    """What each subflow returned, by its name, and why any part was left out."""

    results: dict[str, Any]
    notes: list[str]


@command_flow
def refresh(settings: RefreshSettings) -> Refreshed:
    """Bring in what is new, then forecast events and popularity."""
    last, cohort = settings.until or _last_day(settings.data), settings.cohort
    # Two refreshes would download the same hours, so the second waits and finds them stored.
    with current_run().alone("refresh", "bringing in new events"):
        if settings.data == "archive":
            new = _from_archive(settings, last)
        else:
            cohort = Cohort(saved=DEFAULT_NAME) if cohort == Cohort() else cohort
            new = Refreshed({"fetch": fetch(cohort=cohort, **settings.shared)}, [])

    origin = min(last + ONE_DAY, data_end(settings.space, cohort, settings.seed).date())
    out = output_folder(settings, "refresh")
    events, stars = gather(
        [
            run_subflow.submit(simulate, _simulate_parameters(settings, cohort, origin, out)),
            run_subflow.submit(
                popularity, _popularity_parameters(settings, cohort, out), is_optional=True
            ),
        ]
    )
    if isinstance(stars, str):
        notes = [*new.notes, f"Stars and forks were not forecast. {stars}"]
        return Refreshed(new.results | {"simulate": events}, notes)
    return Refreshed(new.results | {"popularity": stars, "simulate": events}, new.notes)


@task(task_run_name="{subflow.name}", cache_policy=NO_CACHE)
@submittable
def run_subflow(
    subflow: Flow[..., Any], parameters: dict[str, Any], is_optional: bool = False
) -> Any:
    """Return a flow's result or, if it is optional and has too little history, the reason."""
    # Otherwise Prefect would mark the finished stages as rolled back when a later one fails.
    with transaction(commit_mode=CommitMode.EAGER):
        try:
            return subflow(**parameters)
        except NotEnoughData as error:
            if not is_optional:
                raise
            return str(error)


def _last_day(data: str) -> date:
    """Return the end of the period before the scheduled time, which a late run or retry keeps."""
    scheduled = flow_run.get_scheduled_start_time().astimezone(UTC).date()
    return (scheduled.replace(day=1) if data == "archive" else scheduled) - ONE_DAY


def _from_archive(settings: RefreshSettings, last: date) -> Refreshed:
    cohort = settings.cohort
    repos = [*map(parse_repo, cohort.repo), *listed_repos(settings.space, cohort)]
    wanted = Filter(frozenset(map(str.lower, repos)), frozenset(map(parse_owner, cohort.owner)))
    todo = catch_up(Store(settings.space).sources(), last, wanted)
    notes = []
    if todo.stale_since:
        notes.append(
            f"The stored archive hours end in {todo.stale_since:%Y-%m}, over a year earlier. "
            "Use backfill for the months between."
        )
    stored = backfill(
        first_month=str(todo.first),
        last_month=str(last),
        source=settings.source,
        repo=sorted(todo.only.repos),
        owner=sorted(todo.only.owners),
        **settings.shared,
    )
    return Refreshed({"backfill": stored}, notes)


def _simulate_parameters(
    settings: RefreshSettings, cohort: Cohort, origin: date, out: Path
) -> dict[str, Any]:
    shared = {name: getattr(settings, name) for name in [*SimulatorSettings.model_fields, "model"]}
    return shared | {"cohort": cohort, "origin": origin, "out": out / "simulate"}


def _popularity_parameters(settings: RefreshSettings, cohort: Cohort, out: Path) -> dict[str, Any]:
    return settings.shared | {
        # There `top` is the number to score, not a choice of repositories.
        "cohort": cohort.model_dump(exclude={"top"}),
        "model": settings.popularity_model,
        "seed": settings.seed,
        "out": out / "popularity",
    }
