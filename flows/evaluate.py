"""`evaluate`: forecasts from past origins, scored against what happened beside the baselines."""

from datetime import datetime, timedelta

import polars as pl

from flows.pipeline import forecast
from flows.report import remarks
from flows.runtime.flow import command_flow
from flows.runtime.output import deliver, output_folder
from flows.scoreboard import scoreboard
from flows.settings.simulate import EvaluateSettings
from models.errors import NotEnoughData
from models.evaluation.names import BASELINES
from storage.days import midnight
from storage.errors import InputError
from storage.store.store import Store
from storage.workspace import REPORT
from tasks.history import select_history, submit_history
from tasks.report.evaluation import report_evaluation
from tasks.runtime.outcome import Outcome
from tasks.runtime.stage import Result, gather
from tasks.simulation.files import load_notes
from tasks.simulation.results import collect_paths
from tasks.simulation.scoring import pool_scores, score_window
from tasks.simulation.survey import survey


@command_flow
def evaluate(settings: EvaluateSettings) -> Outcome:
    store, days, paths, seed = Store(settings.space), settings.days, settings.paths, settings.seed
    bounds = _bounds(settings, store.end(settings.cohort, seed))
    selections, notes = _select(settings, bounds)
    histories = dict(zip(bounds[:-1], selections, strict=False))
    samples = [
        sampled
        for model in dict.fromkeys(settings.model)
        for sampled in forecast(settings, model, (selections[0], bounds[0]), histories)
    ]
    collected = collect_paths.submit(samples)
    scores = []
    for (origin, selected), later in zip(histories.items(), selections[1:], strict=True):
        shards = {
            s.model: s.shards for s in samples if s.origin == origin and s.model not in BASELINES
        }
        scores.append(score_window.submit(selected, later, origin, days, shards, paths, seed))
    scored = gather(scores, "Scoring")
    pooled, notes = pool_scores(scored, seed), [*store.missing(settings.cohort), *notes]
    report = report_evaluation.submit(
        samples, selections[-1], scored, pooled, days, paths, remarks(settings.space, notes)
    )
    metrics, (kept, reported) = pooled / "metrics.parquet", gather([collected, report])
    files = [metrics, kept / "paths.parquet", reported / REPORT]
    return (
        Outcome([_period(settings, bounds), *notes])
        + scoreboard(pl.read_parquet(metrics, glob=False))
        + Outcome(files=deliver(files, output_folder(settings, "evaluate")))
    )


def _bounds(settings: EvaluateSettings, end: datetime) -> list[datetime]:
    """Each window's origin, and then the last one's end."""
    step = timedelta(settings.days)
    origin = midnight(settings.origin) if settings.origin else end - settings.windows * step
    fitting = (end - origin) // step
    if fitting < settings.windows:
        advice = f"Give --windows {fitting}, or" if fitting > 0 else "Give"
        raise InputError(
            f"{_windows(settings)} from {origin:%Y-%m-%d} would run past the data, which ends on "
            f"{end - timedelta(1):%Y-%m-%d}. {advice} an earlier --origin."
        )
    return [origin + window * step for window in range(settings.windows + 1)]


def _select(settings: EvaluateSettings, bounds: list[datetime]) -> tuple[list[Result], list[str]]:
    """The history before each bound, of the cohort as it was chosen before the first."""
    space, cohort, seed, origin = settings.space, settings.cohort, settings.seed, bounds[0]
    try:
        first = select_history(space, cohort, origin, origin, seed)
        surveyed = survey(first, origin, settings.days, settings.paths, settings.windows)
    except (InputError, NotEnoughData) as error:
        if settings.origin:
            raise
        raise InputError(
            f"{error} (The origin is {_windows(settings)} before the end of the data; fewer "
            "--windows make it later.)"
        ) from error
    later = [submit_history(space, cohort, bound, origin, seed) for bound in bounds[1:]]
    return [first, *gather(later, "Selecting history")], load_notes(surveyed)


def _windows(settings: EvaluateSettings) -> str:
    windows, days = settings.windows, settings.days
    return f"{windows} window{'s' * (windows > 1)} of {days} day{'s' * (days > 1)}"


def _period(settings: EvaluateSettings, bounds: list[datetime]) -> str:
    period = f"{bounds[0]:%Y-%m-%d} to {bounds[-1] - timedelta(1):%Y-%m-%d}"
    return f"Scored what was observed of {_windows(settings)}, from {period}."
