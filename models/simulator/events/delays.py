"""The delay to the next event, as a hazard over log-spaced bins.

If the events left fell at random on the cohort's clock, the hazard would be their number over the
time left. The network scales that hazard in each bin, which makes bursts and pauses. The hazard
grows without bound toward the window's end, so every event that was drawn finds a place inside it.
An event that outlasts the last edge leaves a month marker, and is drawn again from there.
"""

import numpy as np
import torch
from torch import Tensor

from models.history.vocabulary import MONTH_SECONDS
from models.simulator.clock import Clock

EDGES = np.unique(np.concatenate([np.arange(4), np.geomspace(5, MONTH_SECONDS, 45).round()]))
EDGES = EDGES.astype(np.int64)
MARKER_BIN = len(EDGES) - 1
N_BINS = MARKER_BIN + 1
# Stands for no time left. Its log makes the last bin's hazard too large to outlast.
_EMPTY = 1e-300


def bin_of(delay: np.ndarray) -> np.ndarray:
    """Return the bin of each delay in seconds."""
    return np.searchsorted(EDGES, delay, "right") - 1


def log_time_left(clock: Clock, time: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return the log of the clock's time from each of `time` [..., edges] to `end`."""
    return np.log((clock(end)[..., None] - clock(time)).clip(_EMPTY))


def even_hazard(log_left: np.ndarray, events_left: np.ndarray) -> Tensor:
    """Return each bin's whole hazard [..., bins], were the events left to fall at random."""
    return torch.from_numpy((-np.diff(log_left) * events_left[..., None]).astype(np.float32))


def delay_loss(hazard: Tensor, target: Tensor) -> Tensor:
    """Return minus the log chance of outlasting the bins before `target`, but not that one."""
    bins = torch.arange(MARKER_BIN, device=target.device)
    outlasted = (hazard * (bins < target[:, None])).sum(dim=1)
    own = hazard.gather(1, target.clamp(max=MARKER_BIN - 1)[:, None])[:, 0]
    return outlasted - (target < MARKER_BIN) * (-(-own).expm1()).clamp(1e-12).log()


def where_reached(hazard: np.ndarray, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the bin in which each running hazard reaches its level, and how far through it."""
    rows, reached = np.arange(len(hazard)), hazard.cumsum(axis=1)
    chosen = np.count_nonzero(reached <= level[:, None].astype(np.float32), axis=1)
    inside = np.minimum(chosen, MARKER_BIN - 1)
    before = np.where(inside > 0, reached[rows, inside - 1], 0)
    return chosen, ((level - before) / np.maximum(hazard[rows, inside], 1e-30)).clip(0, 1)


def draw_delay(
    clock: Clock, log_left: np.ndarray, end: np.ndarray, hazard: Tensor, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw each path's bin and the time of its event. In the marker bin, the time means nothing."""
    chosen, share = where_reached(hazard.numpy(), rng.exponential(size=len(hazard)))
    rows, inside = np.arange(len(hazard)), np.minimum(chosen, MARKER_BIN - 1)
    upper, lower = log_left[rows, inside], log_left[rows, inside + 1]
    time = clock.time_at(clock(end) - np.exp(upper + share * (lower - upper)))
    return chosen, time.astype(np.int64)
