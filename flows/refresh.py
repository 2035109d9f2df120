"""Brings in what is new, then runs the simulation and the popularity forecast side by side."""

from concurrent.futures import Future
from datetime import UTC, date, timedelta
from pathlib import Path

from prefect.runtime import flow_run

from flows.backfill import backfill
from flows.cli.summaries import summary_of
from flows.fetch import fetch
from flows.popularity import popularity
from flows.runtime.flow import command_flow
from flows.runtime.output import output_folder
from flows.settings.backfill import BackfillSettings
from flows.settings.fetch import FetchSettings
from flows.settings.popularity import PopularityCohort, PopularitySettings
from flows.settings.refresh import RefreshSettings
from flows.settings.simulate import SimulateSettings, SimulatorSettings
from flows.simulate import simulate
from storage.archive.backfill.catch_up import catch_up
from storage.archive.filter import Filter
from storage.cohort import Cohort
from storage.github.cohort import DEFAULT_NAME
from storage.names import parse_owner, parse_repo
from storage.store.cohorts import listed_repos
from storage.store.store import Store
from tasks.runtime.outcome import Outcome
from tasks.runtime.run import current_run
from tasks.runtime.stage import gather

DAY = timedelta(days=1)


@command_flow
def refresh(settings: RefreshSettings) -> Outcome:
    last = settings.until or _last_day(settings.data, _scheduled_day())
    # Two refreshes would download the same hours, so the second waits and finds them stored.
    with current_run().alone("refresh", "bringing in new events"):
        if settings.data == "archive":
            cohort, new = settings.cohort, _from_archive(settings, last)
        else:
            cohort = Cohort(saved=DEFAULT_NAME) if settings.cohort == Cohort() else settings.cohort
            new = summary_of(fetch, fetch(FetchSettings(cohort=cohort, **settings.shared)))

    origin = min(last + DAY, Store(settings.space).end(cohort, settings.seed).date())
    out = output_folder(settings, "refresh")
    return sum(gather(_branches(settings, cohort, origin, out)), new)


def _last_day(data: str, scheduled: date) -> date:
    return (scheduled.replace(day=1) if data == "archive" else scheduled) - DAY


def _scheduled_day() -> date:
    """That of the first attempt: a late run, or a retry weeks later, keeps its period."""
    return flow_run.get_scheduled_start_time().astimezone(UTC).date()


def _from_archive(settings: RefreshSettings, last: date) -> Outcome:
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
    # Unchecked here: the flow checks its parameters, and says in words what is wrong with them.
    request = BackfillSettings.model_construct(
        first_month=str(todo.first),
        last_month=str(last),
        source=settings.source,
        repo=sorted(todo.only.repos),
        owner=sorted(todo.only.owners),
        **settings.shared,
    )
    return summary_of(backfill, backfill(request)) + Outcome(notes)


def _branches(
    settings: RefreshSettings, cohort: Cohort, origin: date, out: Path
) -> list[Future[Outcome]]:
    simulator = {name: getattr(settings, name) for name in SimulatorSettings.model_fields}
    simulator.update(cohort=cohort, out=out / "simulate", origin=origin, model=settings.model)
    simulation = SimulateSettings(**simulator)
    stars = PopularitySettings(
        # There `top` is the number to score, not a choice of repositories.
        cohort=PopularityCohort(**cohort.model_dump(exclude={"top"})),
        model=settings.popularity_model,
        seed=settings.seed,
        out=out / "popularity",
        **settings.shared,
    )
    run = current_run()
    return [
        run.submit("simulate", lambda: summary_of(simulate, simulate(simulation)), shard=False),
        run.submit("popularity", lambda: summary_of(popularity, popularity(stars)), shard=False),
    ]
