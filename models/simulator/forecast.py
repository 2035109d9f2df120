"""Turns the two trained networks and a history into shards of paths."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from models.history.history import History
from models.history.vocabulary import DAY
from models.simulator.calendar import fit_clock
from models.simulator.clock import Clock
from models.simulator.counts.features import WindowFeatures
from models.simulator.counts.network import CountNetwork, Windows
from models.simulator.counts.sampling import draw_counts
from models.simulator.events.network import EventNetwork
from models.simulator.events.sampler import Start, sample_events
from models.simulator.events.sequences import Sequences
from models.simulator.paths import Paths

CONTEXT = 40
PATHS_A_SHARD = 50_000
EVENTS_A_SHARD = 400_000
MAX_SHARDS = 64


@dataclass(frozen=True)
class Block:
    """Repositories whose paths are stepped together."""

    windows: Windows
    start: Start


@dataclass(frozen=True)
class Shard:
    number: int
    origin: int
    days: int
    clock: Clock
    blocks: list[Block]


def _runs(load: np.ndarray) -> list[np.ndarray]:
    """Consecutive runs of items, each with a load of about one."""
    run = np.floor(load.cumsum() - load)
    return np.split(np.arange(len(load)), np.flatnonzero(np.diff(run)) + 1)


def plan_shards(history: History, sequences: Sequences, days: int, paths: int) -> Iterator[Shard]:
    """Shards depend on the history and the request alone, never on the number of workers.

    Busy repositories share shards: their paths take many steps, which they then take together.
    """
    clock, expected = fit_clock(history), history.recent_rates * days
    features = WindowFeatures(history, clock, sequences.embeddings.numpy())
    repos = history.live[np.argsort(-expected[history.live], kind="stable")]
    load = paths * (1 / PATHS_A_SHARD + expected / EVENTS_A_SHARD)

    def block(repo: np.ndarray) -> Block:
        last = sequences.last[repo]
        context = sequences.steps(last, CONTEXT)[0]
        start = Start(
            context, sequences.usual_groups(last), sequences.tokens.time[last], sequences.heat[last]
        )
        now, length = np.full(len(repo), history.origin), np.full(len(repo), days)
        return Block(features.describe(repo, now, length), start)

    if not len(repos):
        return
    blocks_a_shard = max(1.0, load[repos].sum() / MAX_SHARDS)
    for number, rows in enumerate(_runs(load[repos] / blocks_a_shard)):
        blocks = [block(repos[rows][part]) for part in _runs(load[repos[rows]])]
        yield Shard(number, history.origin, days, clock, blocks)


def sample_shard(
    counts: CountNetwork, events: EventNetwork, shard: Shard, paths: int, seed: int
) -> Iterator[Paths]:
    """One part for each block, in order of repository, path and time."""
    rng = np.random.default_rng([seed, shard.origin, shard.number])
    end = shard.origin + shard.days * DAY
    for block in shard.blocks:
        with torch.inference_mode():
            drawn = draw_counts(counts(block.windows), paths, rng)
        steps = sample_events(events, block.start, drawn, shard.clock, shard.origin, end, rng)
        sampled = Paths.joined(steps)
        yield sampled._replace(repo=block.windows.repo.numpy()[sampled.repo]).in_order()
