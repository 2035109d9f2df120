"""The chain of stages that `simulate` and `evaluate` share."""

from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime

from flows.settings.simulate import SimulatorSettings
from models.evaluation.names import BASELINES
from tasks.runtime.stage import Result, gather
from tasks.simulation.baselines import sample_baseline
from tasks.simulation.embeddings import embed_repos
from tasks.simulation.groups import group_users
from tasks.simulation.results import Sampled
from tasks.simulation.sampling import plan_window, sample_paths, shard_count
from tasks.simulation.training import train_counts, train_events

Histories = dict[datetime, Result]


@dataclass(frozen=True)
class Trained:
    groups: Result
    embeddings: Result
    counts: Result
    events: Result


def train(settings: SimulatorSettings, selected: Result, origin: datetime) -> Trained:
    seed, training = settings.seed, settings.training
    grouping = group_users.submit(selected, origin, settings.groups, seed)
    embedding = embed_repos.submit(selected, origin, settings.graph, seed)
    groups, embeddings = gather([grouping, embedding], "Grouping users and embedding repositories")
    events = train_events.submit(selected, origin, groups, embeddings, training, seed)
    counts = train_counts.submit(selected, origin, embeddings, training, seed)
    return Trained(groups, embeddings, *gather([counts, events]))


def _simulator_shards(
    settings: SimulatorSettings, trained: Trained, histories: Histories
) -> dict[datetime, list[Future[Result]]]:
    days, paths, seed = settings.days, settings.paths, settings.seed
    planning = [
        plan_window.submit(selected, origin, trained.groups, trained.embeddings, days, paths)
        for origin, selected in histories.items()
    ]
    return {
        origin: [
            sample_paths.submit(plan, origin, number, trained.counts, trained.events, paths, seed)
            for number in range(shard_count(plan))
        ]
        for origin, plan in zip(histories, gather(planning, "Preparing shards"), strict=True)
    }


def forecast(
    settings: SimulatorSettings, model: str, past: tuple[Result, datetime], histories: Histories
) -> list[Sampled]:
    """One model's paths from each origin. If it learns, it does so once, from `past`."""
    if model in BASELINES:
        request = (settings.days, settings.paths, settings.seed)
        shards = {
            origin: [sample_baseline.submit(model, selected, origin, *request)]
            for origin, selected in histories.items()
        }
    else:
        shards = _simulator_shards(settings, train(settings, *past), histories)
    gather([shard for window in shards.values() for shard in window], "Simulating")
    return [
        Sampled(model, origin, histories[origin], gather(window))
        for origin, window in shards.items()
    ]
