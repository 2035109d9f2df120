"""Turns the two trained networks and a history into shards of paths."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from models.actions.past import PastActions
from models.actions.shares import with_modelled_actions
from models.counts.daily import DailyCounts
from models.counts.distribution import draw_counts
from models.counts.features import Inputs, Windows, describe
from models.counts.network import CountNetwork
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, MONTH_SECONDS
from models.runs import runs
from models.simulator.calendar import fit_clock
from models.simulator.clock import Clock
from models.simulator.events.network import CONTEXT, EventNetwork
from models.simulator.events.sampler import Start, sample_events
from models.simulator.events.sequences import Sequences
from models.simulator.paths import Paths

PATHS_A_SHARD = 50_000
EVENTS_A_SHARD = 400_000
REPOS_A_BLOCK = 2_500  # with few paths, the repositories' own contexts take the memory
MAX_SHARDS = 64
FEWEST_SHARDS = 4  # so that one window of a middling cohort keeps several workers busy
SMALLEST_SHARD = 0.25  # as a share of a full one, since each is a task with a cost of its own


@dataclass(frozen=True)
class Block:
    """Repositories whose paths are stepped together."""

    repos: np.ndarray
    inputs: Inputs
    start: Start
    actions: PastActions


@dataclass(frozen=True)
class Shard:
    """One task's part of a window. Its number seeds its random draws."""

    number: int
    origin: int
    days: int
    clock: Clock
    blocks: list[Block]


def plan_shards(history: History, sequences: Sequences, days: int, paths: int) -> Iterator[Shard]:
    """Cut a window's sampling into shards of about equal work, the busiest repositories first.

    They depend on the history and the request alone, never on the number of workers.
    """
    if not len(history.live):
        return
    clock, expected = fit_clock(history), history.recent_rates * days
    repos = history.live[np.argsort(-expected[history.live], kind="stable")]
    load = (paths * (1 / PATHS_A_SHARD + expected[repos] / EVENTS_A_SHARD)).clip(1 / REPOS_A_BLOCK)
    daily, actions = DailyCounts.of(history), PastActions.of(history)

    def block(rows: np.ndarray) -> Block:
        last = sequences.last[repos[rows]]
        context = sequences.steps(last, CONTEXT)[0]
        # Markers stop where observation does, so the last token can be more than a month old.
        silence = (history.origin - sequences.tokens.time[last]).clip(max=MONTH_SECONDS)
        start = Start(
            context, sequences.usual_groups(last), silence, sequences.decayed_counts[last]
        )
        inputs = describe(daily, Windows.after(history, repos[rows], days))
        return Block(repos[rows], inputs, start, actions.take(repos[rows]))

    size = max(np.clip(load.sum() / FEWEST_SHARDS, SMALLEST_SHARD, 1), load.sum() / MAX_SHARDS)
    for number, rows in enumerate(runs(load / size)):
        blocks = [block(rows[part]) for part in runs(load[rows])]
        yield Shard(number, history.origin, days, clock, blocks)


def sample_shard(
    counts: CountNetwork, events: EventNetwork, shard: Shard, paths: int, seed: int
) -> Iterator[Paths]:
    """Yield the paths of each block of a shard, sorted by repository, path and time."""
    rng = np.random.default_rng([seed, shard.origin, shard.number])
    end, [action_rng] = shard.origin + shard.days * DAY_SECONDS, rng.spawn(1)
    for block in shard.blocks:
        with torch.inference_mode():
            drawn = draw_counts(counts(block.inputs), paths, rng)
        steps = sample_events(events, block.start, drawn, shard.clock, shard.origin, end, rng)
        sampled = with_modelled_actions(Paths.joined(steps), block.actions, shard.days, action_rng)
        yield sampled._replace(repo=block.repos[sampled.repo]).in_order()
