"""Backtests, then forecasts, stars and forks in 10-day bins."""

from datetime import UTC, datetime, timedelta

from prefect.futures import PrefectFuture

from flows.report import remarks
from flows.runtime.flow import command_flow
from flows.runtime.output import deliver, output_folder
from flows.settings.popularity import PopularitySettings
from models.popularity.baselines import BASELINES
from storage.cohort import Cohort
from storage.days import midnight
from storage.workspace import REPORT
from tasks.history import select_history
from tasks.popularity.counts import select_counts
from tasks.popularity.files import load_outcome, load_panel
from tasks.popularity.forecasts import paper_lstm, popularity_baseline, shared_lstm, submit_arima
from tasks.popularity.influence import rank_influence
from tasks.popularity.summary import FILES, score_popularity
from tasks.report.popularity import report_popularity
from tasks.runtime.outcome import Outcome
from tasks.runtime.stage import Result, gather


@command_flow
def popularity(settings: PopularitySettings) -> Outcome:
    counts = select_counts(
        settings.space,
        settings.cohort.pool,
        settings.counts,
        settings.date_order,
        settings.cohort.top,
        settings.steps,
        settings.seed,
    )
    folder = output_folder(settings, "popularity")
    models = list(dict.fromkeys([*settings.model, *BASELINES]))
    running = [shard for model in models for shard in _submit(model, counts, settings)]
    *runs, influence = gather([*running, rank_influence.submit(counts)], "Forecasting popularity")
    scores = score_popularity(counts, runs)
    about = remarks(settings.space, load_outcome(counts).notes, from_store=not settings.counts)
    report = report_popularity(counts, scores, influence, models, about)

    tables = [*(scores / name for name in FILES), influence / "influence.parquet"]
    files = deliver([*tables, report / REPORT], folder)
    told = load_outcome(scores) + load_outcome(influence) + load_outcome(counts)
    return told + Outcome([_age(counts)], files=files)


def _submit(
    model: str, counts: Result, settings: PopularitySettings
) -> list[PrefectFuture[Result]]:
    steps, seed = settings.steps, settings.seed
    if model == "lstm":
        return [shared_lstm.submit(counts, steps, seed)]
    if model == "arima":
        return submit_arima(counts, steps)
    if model == "paper-lstm":
        history = None if settings.counts else _history(counts, settings)
        return [paper_lstm.submit(counts, history, steps, settings.look_back, seed)]
    return [popularity_baseline.submit(counts, model, steps)]


def _history(counts: Result, settings: PopularitySettings) -> Result:
    """Up to the end, so that repositories have the names that they have in the counts."""
    panel, top = load_panel(counts)
    return select_history(settings.space, Cohort(repo=top), midnight(panel.bin_start(panel.n_bins)))


def _age(counts: Result) -> str:
    panel, _ = load_panel(counts)
    last = panel.bin_start(panel.n_bins) - timedelta(1)
    age = (datetime.now(UTC).date() - last).days
    when = "yesterday" if age == 1 else f"{age:,} days ago"
    return f"The data ends on {last} ({when}), and the future is forecast from there."
