"""`simulate`: sampled futures of a cohort, and what to expect of each repository."""

from datetime import UTC, datetime, timedelta
from typing import Any

import polars as pl

from flows.pipeline import forecast
from flows.report import remarks
from flows.runtime.flow import command_flow
from flows.runtime.output import deliver, output_folder
from flows.settings.simulate import SimulateSettings
from flows.watch import watch, watch_outcome
from models.simulator.summary import TOTAL
from storage.days import midnight
from storage.errors import InputError
from storage.store.store import Store
from storage.workspace import REPORT
from tasks.history import select_history
from tasks.report.portraits import distinct_futures
from tasks.report.simulation import report_simulation
from tasks.report.wording import chance, mean
from tasks.runtime.outcome import Outcome, Table
from tasks.runtime.stage import gather
from tasks.simulation.files import load_notes
from tasks.simulation.results import collect_paths, summarise
from tasks.simulation.survey import survey
from tasks.watch.results import read_table

REPOS_SHOWN = 15


@command_flow
def simulate(settings: SimulateSettings) -> Outcome:
    store, seed = Store(settings.space), settings.seed
    cohort = store.drop_unknown_repos(settings.cohort)  # the watchlist lists the others
    end = store.end(cohort, seed)
    origin, cut = _origins(settings, end)
    past = selected = select_history(settings.space, cohort, origin, cut, seed)
    notes = load_notes(survey(selected, origin, settings.days, settings.paths))
    if cut < origin:
        past = select_history(settings.space, cohort, cut, cut, seed)
        survey(past, cut, settings.days, settings.paths)  # refuses a history too short to train on
    [sampled] = forecast(settings, settings.model, (past, cut), {origin: selected})
    summary, paths = gather(
        [summarise.submit(sampled, settings.days, settings.paths), collect_paths.submit([sampled])]
    )
    watched = watch(settings, (past, cut), sampled, summary, end)
    request = (settings.days, settings.paths, remarks(settings.space, notes))
    [report] = gather([report_simulation.submit(sampled, summary, watched, *request)])
    files = [summary / "forecast.parquet", paths / "paths.parquet", *watched.files, report / REPORT]
    futures = distinct_futures(settings.model, settings.paths)
    return (
        Outcome([_period(origin, settings.days), *notes])
        + watch_outcome(watched)
        + Outcome(
            tables=[_busiest(read_table(summary, "forecast"), futures)],
            files=deliver(files, output_folder(settings, "simulate")),
        )
    )


def _origins(settings: SimulateSettings, end: datetime) -> tuple[datetime, datetime]:
    """Where the forecast starts, and where the training data ends."""
    origin = midnight(settings.origin) if settings.origin else end
    if origin > end:
        raise InputError(
            f"The origin {origin:%Y-%m-%d} is past the data, which ends on "
            f"{end - timedelta(1):%Y-%m-%d}. Give --origin {end:%Y-%m-%d} or earlier, or add data."
        )
    cut = midnight(settings.trained_before) if settings.trained_before else origin
    if cut > origin:
        raise InputError(
            f"--trained-before {cut:%Y-%m-%d} is after the origin, {origin:%Y-%m-%d}, so the model "
            "would have seen what it forecasts. Give an earlier date."
        )
    return origin, cut


def _period(origin: datetime, days: int) -> str:
    age = (datetime.now(UTC) - origin).days
    when = "today" if age <= 0 else f"{age:,} day{'s' * (age > 1)} ago"
    last = origin + timedelta(days - 1)
    return f"Forecast for {origin:%Y-%m-%d} to {last:%Y-%m-%d}. The origin is {when}."


def _expectation(row: dict[str, Any], futures: int) -> dict[str, Any]:
    own_rate = {"at own rate": mean(row["baseline"])}
    if futures == 1:
        return {"repository": row["repo"], "events": row["q50"], **own_rate}
    return {
        "repository": row["repo"],
        "median": row["q50"],
        "80% interval": f"{row['q10']:,} to {row['q90']:,}",
        "mean": mean(row["mean"]),
        **own_rate,
        "chance of none": chance(row["p_quiet"]),
    }


def _busiest(forecasts: pl.DataFrame, futures: int) -> Table:
    totals = forecasts.filter(type=TOTAL, status="forecast")
    rows = totals.sort("mean", "repo", descending=[True, False]).head(REPOS_SHOWN)
    shown = [_expectation(row, futures) for row in rows.to_dicts()]
    part = f", the busiest {rows.height} of {totals.height:,}" * (totals.height > rows.height)
    return Table(f"Events to expect{part}", shown)
