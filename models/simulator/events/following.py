"""Predicts the one token that follows a real one, with no count drawn first."""

from typing import NamedTuple

import numpy as np
import torch

from models.history.vocabulary import MARKER, MONTH_SECONDS, NO_GROUP
from models.simulator.clock import Clock
from models.simulator.events import delays
from models.simulator.events.network import CONTEXT, EventNetwork
from models.simulator.events.remaining import RemainingWindow
from models.simulator.events.sequences import Sequences

BLOCK = 1000


class NextTokens(NamedTuple):
    """One predicted token for each real one."""

    type: np.ndarray  # the likeliest; a marker if no event within a month is likelier still
    delay: np.ndarray  # the median, in seconds
    group: np.ndarray  # the likeliest, given the type


@torch.inference_mode()
def _predict(network: EventNetwork, remaining: RemainingWindow, last: np.ndarray) -> NextTokens:
    steps, _ = remaining.sequences.steps(last, CONTEXT)
    window, left, even = remaining.open(last)
    situation = network.situation(network.encode(steps)[1][0], window, left)
    hazard = network.hazard(situation, even)
    outlasting = torch.nn.functional.pad(-hazard.cumsum(dim=1), (1, 0)).exp()
    chances = -outlasting.diff(dim=1)[..., None]

    timed = network.with_delay(situation[:, None], torch.arange(delays.MARKER_BIN))
    by_type = (chances * network.type_logits(timed, left[:, None]).softmax(dim=2)).sum(dim=1)
    chance, kind = by_type.max(dim=1)
    chosen, share = delays.where_reached(hazard.numpy(), np.full(len(last), np.log(2)))
    inside, rows = chosen.clip(max=delays.MARKER_BIN - 1), torch.arange(len(last))
    delay = delays.EDGES[inside] + share * np.diff(delays.EDGES)[inside]

    usual = remaining.sequences.usual_groups(last)[rows, kind]
    groups = network.group_logits(timed[rows, inside], kind, usual, steps.group[:, -1])
    quiet = (outlasting[:, -1] > chance).numpy()
    return NextTokens(
        np.where(quiet, MARKER, kind.numpy()),
        np.where(chosen == delays.MARKER_BIN, MONTH_SECONDS, delay.astype(np.int64)),
        np.where(quiet, NO_GROUP, groups.argmax(dim=1).numpy()),
    )


def predict_next(
    network: EventNetwork, sequences: Sequences, clock: Clock, last: np.ndarray
) -> NextTokens:
    """Predict the token after each of the tokens `last`, reading none that comes later."""
    remaining = RemainingWindow(sequences, clock)
    blocks = np.array_split(last, len(last) // BLOCK + 1)
    parts = [_predict(network, remaining, block) for block in blocks if len(block)]
    empty = [np.zeros(0, np.int64)] * len(NextTokens._fields)
    return NextTokens(*map(np.concatenate, zip(empty, *parts, strict=True)))
