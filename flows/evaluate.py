"""`evaluate`: forecasts from past origins, scored against what happened beside the baselines."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from flows.report import remarks
from flows.runtime.flow import command_flow
from flows.runtime.output import deliver, output_folder
from flows.settings.simulate import EvaluateSettings
from flows.simulate import sample, train
from models.errors import NotEnoughData
from models.history.vocabulary import MAX_HORIZON_DAYS
from models.simulator.interface import Request
from models.wording import counted
from storage.days import midnight
from storage.errors import InputError
from storage.store.store import Store
from storage.workspace import REPORT
from tasks.history import data_end, select_history, submit_history
from tasks.report.evaluation import report_evaluation
from tasks.runtime.futures import gather
from tasks.runtime.result import Result
from tasks.simulation.checks import check_history, refuse_large_request
from tasks.simulation.files import load_notes
from tasks.simulation.outside import ScoredFile, read_scored_file
from tasks.simulation.results import collect_paths
from tasks.simulation.scoring import pool_scores, score_window


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` returns. The frames have the rows of the files of the same names."""

    metrics: pl.DataFrame
    losses: pl.DataFrame
    action_metrics: pl.DataFrame
    bounds: list[datetime]  # each window's origin, and then the last one's end
    notes: list[str]  # what a reader of the scores must know
    details: list[str]
    files: list[Path]


@command_flow
def evaluate(settings: EvaluateSettings) -> Evaluation:
    """Score past forecasts against what happened, beside simple baselines."""
    store, seed, outside = Store(settings.space), settings.seed, None
    if settings.score:
        outside = ScoredFile(settings.score.name, read_scored_file(settings.score))
        settings = _with_windows_of(outside, settings)
    days = settings.days
    bounds = _bounds(settings, data_end(settings.space, settings.cohort, seed))
    if outside:
        outside.check(bounds)
    histories, details = _select(settings, bounds)
    pasts = dict(zip(bounds, histories[:-1], strict=False))

    from_file = outside.simulators() if outside else []
    simulators = [*from_file, *map(settings.simulator, dict.fromkeys(settings.model))]
    paths = dict.fromkeys(settings.model, settings.paths) | {s.name: s.paths for s in from_file}
    models = {each.name: train(each, histories[0], bounds[0]) for each in simulators}
    samples = [
        sampled
        for name, model in models.items()
        for sampled in sample(model, pasts, days, paths[name], seed)
    ]

    scoring = []
    for (origin, past), later in zip(pasts.items(), histories[1:], strict=True):
        drawn = {s.model: (s.shards, paths[s.model]) for s in samples if s.origin == origin}
        scoring.append(score_window.submit(past, later, origin, days, drawn, settings.paths, seed))
    collecting = collect_paths.submit(samples)
    scores = gather(scoring, "Scoring")
    pooled = pool_scores(scores, seed)
    tables = [pooled / f"{name}.parquet" for name in ("metrics", "losses", "action_metrics")]
    metrics, losses, actions = (pl.read_parquet(table, glob=False) for table in tables)

    notes = [
        *store.missing(settings.cohort),
        *(note for each in simulators for note in each.caveats(losses, days)),
        *(outside.notes(losses["repo"], days) if outside else []),
    ]
    said, shown = remarks(settings.space, [*notes, *details]), paths[simulators[0].name]
    report = report_evaluation(samples, histories[-1], scores, pooled, days, shown, said)
    files = [*tables, collecting.result() / "paths.parquet", report / REPORT]
    delivered = deliver(files, output_folder(settings, "evaluate"), settings)
    return Evaluation(metrics, losses, actions, bounds, notes, details, delivered)


def _with_windows_of(outside: ScoredFile, settings: EvaluateSettings) -> EvaluateSettings:
    """Take the windows from the file, unless the user gave an origin."""
    if settings.origin:
        return settings
    usual = Request().days
    given = settings.days if settings.days != usual else None
    origin, windows, days = outside.windows(given, usual)
    if days > MAX_HORIZON_DAYS:
        raise InputError(f"The windows of {outside.name} are over {MAX_HORIZON_DAYS} days long.")
    return settings.model_copy(update={"origin": origin, "windows": windows, "days": days})


def _bounds(settings: EvaluateSettings, end: datetime) -> list[datetime]:
    """Return each window's origin, and then the last one's end."""
    step = timedelta(settings.days)
    origin = midnight(settings.origin) if settings.origin else end - settings.windows * step
    fitting = (end - origin) // step
    if fitting < settings.windows:
        advice = f"Give --windows {fitting}, or" if fitting > 0 else "Give"
        raise InputError(
            f"{some_windows(settings.windows, settings.days)} from {origin:%Y-%m-%d} would run "
            f"past the data, which ends on {end - timedelta(1):%Y-%m-%d}. {advice} an earlier "
            "--origin."
        )
    return [origin + window * step for window in range(settings.windows + 1)]


def _select(settings: EvaluateSettings, bounds: list[datetime]) -> tuple[list[Result], list[str]]:
    """Return the history before each bound, of the cohort as chosen at the first, and notes."""
    space, cohort, seed, origin = settings.space, settings.cohort, settings.seed, bounds[0]
    days, paths, windows = settings.days, settings.paths, settings.windows
    refuse_large_request(Store(space), cohort, origin, origin, days, paths, seed, windows)
    try:
        first = select_history(space, cohort, origin, origin, seed)
        checked = check_history(first, origin, days, paths, windows)
    except (InputError, NotEnoughData) as error:
        if settings.origin:
            raise
        raise InputError(
            f"{error} (The origin is {some_windows(windows, days)} before the end of the "
            "data; fewer --windows make it later.)"
        ) from error
    later = [submit_history(space, cohort, bound, origin, seed) for bound in bounds[1:]]
    return [first, *gather(later, "Selecting history")], load_notes(checked)


def some_windows(windows: int, days: int) -> str:
    """Put a number of windows and their length into words."""
    return f"{counted(windows, 'window')} of {counted(days, 'day')}"
