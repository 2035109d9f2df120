"""What the LSTM's heads are told of the time after a token."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.history.vocabulary import ALL_SECONDS, DAY_SECONDS, N_TYPES
from models.simulator.clock import Clock
from models.simulator.events import delays
from models.simulator.events.inputs import MEMORIES, open_inputs, window_inputs
from models.simulator.events.sequences import Sequences

RECENT_TOKENS = 64


class Remainder(NamedTuple):
    """What the heads are told of the time after each of some tokens."""

    window: Tensor  # [tokens, window inputs]
    left: Tensor  # [tokens, types]: events to come, or numbers in proportion to them
    even_hazard: Tensor  # [tokens, bins]


class RemainingWindow:
    """Finds the `Remainder` after real tokens, for training and for predicting one event."""

    def __init__(self, sequences: Sequences, clock: Clock) -> None:
        self.sequences, self.clock, tokens = sequences, clock, sequences.tokens
        self.moments = tokens.repo * ALL_SECONDS + tokens.time
        of_type = {kind: np.flatnonzero(tokens.type == kind) for kind in range(N_TYPES)}
        self.of_type = {kind: tokens for kind, tokens in of_type.items() if len(tokens)}

    def _counts(self, first: np.ndarray, end: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(first), N_TYPES), np.float32)
        for kind, tokens in self.of_type.items():
            counts[:, kind] = tokens.searchsorted(end) - tokens.searchsorted(first)
        return counts

    def until(self, now: np.ndarray, stop: np.ndarray) -> Remainder:
        """Describe the time from each token to `stop`, with the events in it known."""
        tokens = self.sequences.tokens
        left = self._counts(
            now + 1, self.moments.searchsorted(tokens.repo[now] * ALL_SECONDS + stop)
        )
        time, events = tokens.time[now], left.sum(axis=1)
        log_left = delays.log_time_left(self.clock, time[:, None] + delays.EDGES, stop)
        return Remainder(
            window_inputs(log_left[:, 0], events),
            torch.from_numpy(left),
            delays.even_hazard(log_left, events),
        )

    def open(self, now: np.ndarray) -> Remainder:
        """Describe an unknown future, for which the recent rate and mix of types stand in."""
        tokens = self.sequences.tokens
        since = np.maximum(now + 1 - RECENT_TOKENS, tokens.first[tokens.repo[now]])
        rate = (self.sequences.decayed_counts[now, -2:] * DAY_SECONDS / MEMORIES[-2:]).mean(axis=1)
        passing = np.diff(self.clock(tokens.time[now, None] + delays.EDGES))
        return Remainder(
            open_inputs(rate),
            torch.from_numpy(self._counts(since, now + 1) + 0.5),
            torch.from_numpy((rate[:, None] * passing).astype(np.float32)),
        )
