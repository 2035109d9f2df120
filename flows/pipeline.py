"""The chain of stages that `simulate`, `evaluate` and `reproduce` share."""

from dataclasses import dataclass, replace
from datetime import datetime

from prefect.futures import PrefectFuture

from flows.settings.simulate import ForecastSettings, SimulatorSettings
from models.evaluation.names import BASELINES, DEFAULT_MODEL, PAPER
from models.repos.settings import GraphSettings
from models.users.settings import GroupSettings
from tasks.paper.decoding import decode_path, repeat_path
from tasks.paper.inputs import Inputs, paper_groups
from tasks.paper.training import train_paper
from tasks.runtime.stage import Result, gather
from tasks.simulation.baselines import sample_baseline
from tasks.simulation.embeddings import embed_repos
from tasks.simulation.groups import group_users
from tasks.simulation.results import Sampled
from tasks.simulation.sampling import plan_window, sample_paths, shard_count
from tasks.simulation.training import train_counts, train_events

Histories = dict[datetime, Result]
Shards = dict[datetime, list[PrefectFuture[Result]]]


@dataclass(frozen=True)
class Trained:
    groups: Result
    embeddings: Result
    counts: Result
    events: Result


def _group_and_embed(
    selected: Result, origin: datetime, groups: GroupSettings, graph: GraphSettings, seed: int
) -> list[Result]:
    grouping = group_users.submit(selected, origin, groups, seed)
    embedding = embed_repos.submit(selected, origin, graph, seed)
    return gather([grouping, embedding], "Grouping users and embedding repositories")


def train(settings: SimulatorSettings, selected: Result, origin: datetime) -> Trained:
    seed, training = settings.seed, settings.training
    groups, embeddings = _group_and_embed(selected, origin, settings.groups, settings.graph, seed)
    events = train_events.submit(selected, origin, groups, embeddings, training, seed)
    counts = train_counts.submit(selected, origin, training, seed)
    return Trained(groups, embeddings, *gather([counts, events]))


def sample(settings: SimulatorSettings, trained: Trained, histories: Histories) -> list[Sampled]:
    """The paths of `count-first` from each origin."""
    days, paths, seed = settings.days, settings.paths, settings.seed
    planning = [
        plan_window.submit(selected, origin, trained.groups, trained.embeddings, days, paths)
        for origin, selected in histories.items()
    ]
    shards = {
        origin: [
            sample_paths.submit(plan, origin, number, trained.counts, trained.events, paths, seed)
            for number in range(shard_count(plan))
        ]
        for origin, plan in zip(histories, gather(planning, "Preparing shards"), strict=True)
    }
    return _gathered(DEFAULT_MODEL, histories, shards, trained.groups, trained.embeddings)


def paper_inputs(settings: ForecastSettings, selected: Result, origin: datetime) -> Inputs:
    groups = paper_groups(settings.paper, selected)
    graph = GraphSettings(size=settings.paper.embedding, shared_users=False)
    fitted = _group_and_embed(selected, origin, groups, graph, settings.seed)
    return Inputs(selected, origin, *fitted)


def submit_variant(settings: ForecastSettings, name: str, inputs: Inputs) -> PrefectFuture[Result]:
    network, device = settings.paper.network, settings.training.device
    return train_paper.submit(name, inputs, network, device, settings.seed)


def _decode(settings: ForecastSettings, inputs: Inputs, histories: Histories) -> list[Sampled]:
    [trained] = gather([submit_variant(settings, PAPER, inputs)])
    request = (trained, settings.days, settings.paper.most_events)
    decoding = [
        decode_path.submit(PAPER, replace(inputs, selected=selected, origin=origin), *request)
        for origin, selected in histories.items()
    ]
    shards = {
        origin: [repeat_path.submit(path, origin, settings.paths)]
        for origin, path in zip(histories, gather(decoding, "Decoding"), strict=True)
    }
    return _gathered(PAPER, histories, shards, inputs.groups, inputs.embeddings)


def _gathered(model: str, histories: Histories, shards: Shards, *fitted: Result) -> list[Sampled]:
    gather([shard for window in shards.values() for shard in window], "Simulating")
    return [
        Sampled(model, origin, histories[origin], gather(window), *fitted)
        for origin, window in shards.items()
    ]


def forecast(
    settings: SimulatorSettings, model: str, past: tuple[Result, datetime], histories: Histories
) -> list[Sampled]:
    """One model's paths from each origin. If it learns, it does so once, from `past`."""
    if model == PAPER:
        return _decode(settings, paper_inputs(settings, *past), histories)
    if model not in BASELINES:
        return sample(settings, train(settings, *past), histories)
    request = (settings.days, settings.paths, settings.seed)
    shards = {
        origin: [sample_baseline.submit(model, selected, origin, *request)]
        for origin, selected in histories.items()
    }
    return _gathered(model, histories, shards)
