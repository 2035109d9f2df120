"""Places each path's events in time and gives them types and groups, all live paths at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.history.vocabulary import MARKER, MONTH_SECONDS, NO_GROUP
from models.simulator.clock import Clock
from models.simulator.events import delays
from models.simulator.events.encoder import State, Steps
from models.simulator.events.inputs import next_decayed_counts, token_inputs, window_inputs
from models.simulator.events.network import EventNetwork
from models.simulator.events.segments import Segments, cut_segments
from models.simulator.paths import Paths

SEGMENTS_A_BATCH = 2048  # their tensors then fit in the processor's cache


class Start(NamedTuple):
    """Where each repository stands at the origin."""

    context: Steps
    usual: Tensor  # [repos, types, groups]
    silence: np.ndarray  # seconds since the last token, a month at most
    decayed_counts: np.ndarray


def _draw(logits: Tensor, rng: np.random.Generator) -> Tensor:
    reached = logits.softmax(dim=1).cumsum(dim=1)
    level = torch.from_numpy(1 - rng.random((len(logits), 1), np.float32)) * reached[:, -1:]
    return torch.searchsorted(reached, level)[:, 0]


def _walk(
    network: EventNetwork,
    start: Start,
    state: State,
    segments: Segments,
    clock: Clock,
    rng: np.random.Generator,
) -> Iterator[Paths]:
    """Step all segments until they have no event left, and yield the events of each step."""
    hidden, cell = (part[segments.repo] for part in state)
    time, decayed_counts = (
        segments.begin - start.silence[segments.repo],
        start.decayed_counts[segments.repo],
    )
    group = start.context.group[segments.repo, -1]
    while len(time):
        repo, path, counts, begin, end = segments
        left, due = torch.from_numpy(counts).float(), counts.sum(axis=1)
        window = window_inputs(delays.log_time_left(clock, time[:, None], end)[:, 0], due)
        situation = network.situation(hidden, window, left)
        # Nothing happened between the last token and the origin.
        edges = np.maximum(time[:, None] + delays.EDGES, begin[:, None])
        log_left = delays.log_time_left(clock, edges, end)
        hazard = network.hazard(situation, delays.even_hazard(log_left, due))
        delay_bin, drawn = delays.draw_delay(clock, log_left, end, hazard, rng)
        real = (delay_bin != delays.MARKER_BIN) | (time + MONTH_SECONDS >= end)
        drawn = np.where(
            real, np.minimum(np.maximum(drawn, edges[:, 0]), end - 1), time + MONTH_SECONDS
        )

        timed = network.with_delay(situation, torch.from_numpy(delay_bin))
        kind = _draw(network.type_logits(timed, left), rng)
        group = _draw(network.group_logits(timed, kind, start.usual[repo, kind], group), rng)
        events = Paths(repo, path, kind.numpy(), group.numpy(), drawn).take(real)
        yield events
        counts[real, events.type] -= 1
        kind.numpy()[~real], group.numpy()[~real] = MARKER, NO_GROUP

        delay, time, live = drawn - time, drawn, np.flatnonzero(due > real)
        if len(live) < len(time):
            segments, delay, time, decayed_counts = (
                segments.take(live),
                delay[live],
                time[live],
                decayed_counts[live],
            )
            rows = torch.from_numpy(live)
            hidden, cell, kind, group = (
                part.index_select(0, rows) for part in (hidden, cell, kind, group)
            )
        decayed_counts = next_decayed_counts(decayed_counts, delay)
        numbers = token_inputs(time, delay, decayed_counts)[:, None]
        token = Steps(
            kind[:, None], group[:, None], numbers, start.context.embedding[segments.repo]
        )
        hidden, cell = network.advance(token, (hidden, cell))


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
    """Yield parts of paths that together hold exactly `counts` [repos, paths, types] events."""
    segments, (_, state) = (
        cut_segments(counts, clock, origin, end, rng),
        network.encode(start.context),
    )
    every = np.arange(len(segments.repo))
    for first in every[::SEGMENTS_A_BATCH]:
        batch = segments.take(every[first : first + SEGMENTS_A_BATCH])
        yield from _walk(network, start, state, batch, clock, rng)
