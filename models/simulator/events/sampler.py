"""Places each path's events in time and gives them types and groups, all live paths at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.history.vocabulary import MARKER, MONTH, NO_GROUP
from models.simulator.clock import Clock
from models.simulator.events import delays
from models.simulator.events.encoder import Steps
from models.simulator.events.inputs import next_heat, token_inputs, window_inputs
from models.simulator.events.network import EventNetwork
from models.simulator.paths import Paths


class Start(NamedTuple):
    """Where each repository stands at the origin."""

    context: Steps
    usual: Tensor  # [repos, types, groups]
    time: np.ndarray  # of the last token
    heat: np.ndarray


def _draw(logits: Tensor, rng: np.random.Generator) -> Tensor:
    reached = logits.softmax(dim=1).cumsum(dim=1)
    level = torch.from_numpy(1 - rng.random((len(logits), 1), np.float32)) * reached[:, -1:]
    return torch.searchsorted(reached, level)[:, 0]


@torch.inference_mode()
def sample_events(
    network: EventNetwork,
    start: Start,
    counts: np.ndarray,
    clock: Clock,
    origin: int,
    end: int,
    rng: np.random.Generator,
) -> Iterator[Paths]:
    """One part for each step. The paths hold exactly `counts` [repos, paths, types] events."""
    repo, path = np.nonzero(counts.any(axis=2))
    left = counts[repo, path]
    # Markers stop where observation does, so the last token can be more than a month old.
    time, heat = start.time[repo].clip(origin - MONTH), start.heat[repo]
    group = start.context.group[repo, -1]
    _, (hidden, cell) = network.encode(start.context)
    hidden, cell = hidden[repo], cell[repo]

    while len(repo):
        remaining, ends = torch.from_numpy(left).float(), np.full(len(repo), end)
        situation = network.situation(hidden, window_inputs(clock, time, ends, left), remaining)
        # Nothing happened between the last token and the origin.
        log_left = delays.log_time_left(clock, (time[:, None] + delays.EDGES).clip(origin), ends)
        hazard = network.hazard(situation, delays.even_hazard(log_left, left.sum(axis=1)))
        delay_bin, drawn = delays.draw_delay(clock, log_left, end, hazard, rng)
        real = (delay_bin != delays.MARKER_BIN) | (time + MONTH >= end)
        drawn = np.where(real, drawn.clip(np.maximum(time, origin), end - 1), time + MONTH)

        timed = network.with_delay(situation, torch.from_numpy(delay_bin))
        kind = _draw(network.type_logits(timed, remaining), rng)
        group = _draw(network.group_logits(timed, kind, start.usual[repo, kind], group), rng)
        events = Paths(repo, path, kind.numpy(), group.numpy(), drawn).take(real)
        yield events
        left[real, events.type] -= 1
        kind[~real], group[~real] = MARKER, NO_GROUP

        live = np.flatnonzero(left.any(axis=1))
        delay, time = (drawn - time)[live], drawn[live]
        repo, path, left, group = repo[live], path[live], left[live], group[live]
        heat = next_heat(heat[live], delay)
        numbers = token_inputs(time, delay, heat)
        token = Steps(
            kind[live, None], group[:, None], numbers[:, None], start.context.embedding[repo]
        )
        if len(live) < len(hidden):
            hidden, cell = hidden[live], cell[live]
        hidden, cell = network.advance(token, (hidden, cell))
