"""`simulate`: sampled futures of a cohort, and what to expect of each repository.

history -> user groups, embeddings -> training -> shards of paths -> forecast, watchlist, report
"""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl
from prefect import unmapped
from prefect.futures import PrefectFuture

from flows.report import remarks
from flows.runtime.flow import command_flow
from flows.runtime.output import deliver, output_folder
from flows.settings.simulate import SimulateSettings
from flows.watch import watch
from models.paper.simulator import Paper
from models.simulator.count_first import CountFirst
from models.simulator.interface import Simulator
from storage.days import choose_origin, midnight
from storage.errors import InputError
from storage.store.store import Store
from storage.workspace import REPORT
from tasks.history import data_end, select_history
from tasks.report.simulation import report_simulation
from tasks.runtime.futures import gather
from tasks.runtime.result import Result
from tasks.simulation.checks import check_history, refuse_large_request
from tasks.simulation.files import load_notes
from tasks.simulation.inputs import embed_repos, group_users
from tasks.simulation.results import Sampled, collect_inputs, collect_paths, summarise
from tasks.simulation.sampling import plan_window, sample_paths, sample_window, shard_numbers
from tasks.simulation.training import fit_model, train_counts, train_events, train_paper
from tasks.watch.results import Watched


@dataclass(frozen=True)
class Simulation:
    """What `simulate` returns. The frames have the rows of the files of the same names."""

    forecast: pl.DataFrame
    actions: pl.DataFrame
    paths: int
    watched: Watched
    notes: list[str]
    files: list[Path]


@dataclass(frozen=True)
class Trained:
    """A simulator, and the tasks that train it."""

    simulator: Simulator
    networks: list[PrefectFuture[Result]]
    inputs: list[PrefectFuture[Result]]  # the groups and the embeddings, if it has them


@command_flow
def simulate(settings: SimulateSettings) -> Simulation:
    """Forecast what will happen in some repositories."""
    store, days, paths, seed = Store(settings.space), settings.days, settings.paths, settings.seed
    cohort = store.drop_unknown_repos(settings.cohort)  # the watchlist lists the others
    end = data_end(settings.space, cohort, seed)
    origin, cut = _origins(settings, end)
    refuse_large_request(store, cohort, origin, cut, days, paths, seed)
    history = past = select_history(settings.space, cohort, origin, cut, seed)
    notes = load_notes(check_history(history, origin, days, paths))
    if cut < origin:
        past = select_history(settings.space, cohort, cut, cut, seed)
        check_history(past, cut, days, paths)

    model = train(settings.simulator(settings.model), past, cut)
    [sampled] = sample(model, {origin: history}, days, paths, seed)

    tables = [collect_paths.submit([sampled]), collect_inputs.submit(sampled)]
    summary = summarise(sampled, days, paths)
    watched = watch(settings, sampled, summary, end)
    report = report_simulation(
        sampled, summary, watched, days, paths, remarks(settings.space, notes)
    )
    files = [file for result in (summary, *gather(tables)) for file in result.folder.iterdir()]
    files = [*sorted(files), *watched.files, report / REPORT]
    forecast = pl.read_parquet(summary / "forecast.parquet", glob=False)
    actions = pl.read_parquet(summary / "actions.parquet", glob=False)
    delivered = deliver(files, output_folder(settings, "simulate"), settings)
    return Simulation(forecast, actions, paths, watched, notes, delivered)


def train(simulator: Simulator, history: Result, origin: datetime) -> Trained:
    """Submit a simulator's training. Each step of the two neural models is cached by itself."""
    if not (type(simulator) is CountFirst or type(simulator) is Paper):
        return Trained(simulator, [fit_model.submit(simulator, history, origin)], [])

    (grouping, graph), seed = simulator.input_settings(), simulator.seed
    groups = group_users.submit(history, origin, grouping, seed)
    embeddings = embed_repos.submit(history, origin, graph, seed)
    if isinstance(simulator, Paper):
        # How much is decoded later has no bearing on the training, which stays cached.
        learner = simulator.model_copy(update={"most_events": 1})
        networks = [train_paper.submit(learner, history, origin, groups, embeddings)]
    else:
        head, weights = simulator.count_head, simulator.count_weights()
        networks = [
            train_counts.submit(history, origin, head, weights, simulator.training.device, seed),
            train_events.submit(history, origin, groups, embeddings, simulator.training, seed),
        ]
    return Trained(simulator, networks, [groups, embeddings])


def sample(
    model: Trained, histories: dict[datetime, Result], days: int, paths: int, seed: int
) -> list[Sampled]:
    """Sample a model's paths from each origin, given the history before it."""
    if type(model.simulator) is CountFirst:
        planning = [
            plan_window.submit(history, origin, *model.inputs, days, paths)
            for origin, history in histories.items()
        ]
        counts, events = map(unmapped, model.networks)
        windows = [
            list(sample_paths.map(shard_numbers(plan), plan, origin, counts, events, paths, seed))
            for origin, plan in zip(histories, gather(planning, "Preparing shards"), strict=True)
        ]
    else:
        learned = [*model.inputs, *model.networks]
        windows = [
            [sample_window.submit(model.simulator, learned, history, origin, days, paths, seed)]
            for origin, history in histories.items()
        ]
    gather(model.networks)
    gather([shard for shards in windows for shard in shards], "Simulating")
    return [
        Sampled(model.simulator.name, origin, history, gather(shards), *gather(model.inputs))
        for (origin, history), shards in zip(histories.items(), windows, strict=True)
    ]


def _origins(settings: SimulateSettings, end: datetime) -> tuple[datetime, datetime]:
    """Return where the forecast starts, and where the training data ends."""
    origin = choose_origin(settings.origin, end)
    cut = midnight(settings.trained_before) if settings.trained_before else origin
    if cut > origin:
        raise InputError(
            f"--trained-before {cut:%Y-%m-%d} is after the origin, {origin:%Y-%m-%d}, so the model "
            "would have seen what it forecasts. Give an earlier date."
        )
    return origin, cut
