"""The stages that sample a window's paths: in shards for `count-first`, and whole for the rest."""

from datetime import datetime
from pathlib import Path

from models.saving import load, save
from models.simulator.interface import Simulator
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history, save_paths
from tasks.simulation.inputs import load_embeddings, load_groups


@stage(name="sample {origin:%Y-%m-%d} {simulator.name}")
def sample_window(
    out: Path,
    simulator: Simulator,
    learned: list[Result],
    history: Result,
    origin: datetime,
    days: int,
    paths: int,
    seed: int,
) -> None:
    """Draw all the paths of one window, from a simulator and the results of its training."""
    fitted = simulator.restored(*(part.folder for part in learned))
    save_paths(fitted.draw(load_history(history, origin), days, paths, seed), out)


@stage(name="plan {origin:%Y-%m-%d}")
def plan_window(
    out: Path,
    history: Result,
    origin: datetime,
    groups: Result,
    embeddings: Result,
    days: int,
    paths: int,
) -> None:
    """Cut a window into shards, each with all that sampling it needs to know of the history."""
    from models.simulator.events.sequences import Sequences
    from models.simulator.forecast import plan_shards

    past = load_history(history, origin)
    sequences = Sequences.of(past, load_groups(groups), load_embeddings(embeddings))
    for shard in plan_shards(past, sequences, days, paths):
        save(shard, out / f"shard-{shard.number}")


def shard_numbers(plan: Result) -> list[int]:
    """Return the numbers of the shards in a result of `plan_window`."""
    return list(range(len(list(plan.folder.glob("shard-*.json")))))


@stage(name="sample {origin:%Y-%m-%d} shard {number}")
def sample_paths(
    out: Path,
    number: int,
    plan: Result,
    origin: datetime,
    counts: Result,
    events: Result,
    paths: int,
    seed: int,
) -> None:
    """Draw the paths of one shard of `count-first`."""
    from models.counts.network import CountNetwork
    from models.simulator.events.network import EventNetwork
    from models.simulator.forecast import Shard, sample_shard

    count_head, lstm = load(CountNetwork, counts / "counts"), load(EventNetwork, events / "events")
    shard = load(Shard, plan / f"shard-{number}")
    save_paths(sample_shard(count_head, lstm, shard, paths, seed), out)
