"""The stages that cut a window's work into shards and sample each."""

from datetime import datetime
from pathlib import Path

from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, load_object, save_object, save_paths


@stage(name="plan {origin:%Y-%m-%d}")
def plan_window(
    out: Path,
    selected: Result,
    origin: datetime,
    groups: Result,
    embeddings: Result,
    days: int,
    paths: int,
) -> None:
    from models.simulator.forecast import plan_shards
    from tasks.simulation.inputs import load_sequences

    history = load_history(selected, origin)
    sequences = load_sequences(history, selected, groups, embeddings)
    for shard in plan_shards(history, sequences, days, paths):
        save_object(shard, out / f"shard-{shard.number}.pt")


def shard_count(plan: Result) -> int:
    return len(list(plan.folder.glob("shard-*.pt")))


@stage(name="sample {origin:%Y-%m-%d} shard {number}")
def sample_paths(
    out: Path,
    plan: Result,
    origin: datetime,
    number: int,
    counts: Result,
    events: Result,
    paths: int,
    seed: int,
) -> None:
    from models.simulator.forecast import sample_shard

    count_head, lstm = (load_object(trained / "network.pt") for trained in (counts, events))
    shard = load_object(plan / f"shard-{number}.pt")
    save_paths(sample_shard(count_head, lstm, shard, paths, seed), out)
