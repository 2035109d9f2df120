"""Trains the LSTM on whole chunks of sequence, each step with a window end of its own."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from models.history.history import History
from models.history.observed import ANY
from models.history.vocabulary import DAY_SECONDS, MARKER, MONTH_SECONDS, START
from models.simulator.calendar import fit_clock
from models.simulator.events import delays
from models.simulator.events.encoder import Steps
from models.simulator.events.network import EventNetwork
from models.simulator.events.remaining import Remainder, RemainingWindow
from models.simulator.events.sequences import Sequences
from models.simulator.learning import Annealed
from models.simulator.settings import TrainingSettings
from models.simulator.split import validation_start
from models.training import FitReport, TrainerOptions, seeded

CHUNK = 48
WARM_UP = 8  # a chunk's first steps only build up the state
CHUNKS_A_BATCH = 32
VALIDATION_BATCHES = 12
STEPS = 80
REACH_DAYS = 90  # how far ahead a window ends in training, beyond a month's silence
HALF_LIFE_DAYS = 200
OPEN_SHARE = 0.25  # of the targets come with no window, as when one next event is predicted


class EventBatch(NamedTuple):
    """Chunks of sequence, and the tokens to predict at some of their steps."""

    steps: Steps
    usual: Tensor  # [chunks, types, groups]
    chunk: Tensor  # [targets], as is each field below
    step: Tensor
    remainder: Remainder
    delay_bin: Tensor
    type: Tensor
    group: Tensor


class EventModule(Annealed):
    """Trains the LSTM on the sum of its three losses."""

    def __init__(self, network: EventNetwork) -> None:
        super().__init__(rate=8e-3, decay=0.05)
        self.network = network

    def losses(self, batch: EventBatch) -> Tensor:
        """Return the delay, type and group losses, each summed and over the number of targets."""
        network, (window, left, even_hazard) = self.network, batch.remainder
        encoded, _ = network.encode(batch.steps)
        situation = network.situation(encoded[batch.chunk, batch.step], window, left)
        hazard = network.hazard(situation, even_hazard)
        real = batch.type != MARKER
        timed = network.with_delay(situation[real], batch.delay_bin[real])
        chunk, kind = batch.chunk[real], batch.type[real]
        last = batch.steps.group[chunk, batch.step[real]]
        groups = network.group_logits(timed, kind, batch.usual[chunk, kind], last)
        sums = [
            delays.delay_loss(hazard, batch.delay_bin).sum(),
            cross_entropy(network.type_logits(timed, left[real]), kind, reduction="sum"),
            cross_entropy(groups, batch.group[real], reduction="sum"),
        ]
        return torch.stack(sums) / max(len(real), 1)

    def loss(self, batch: EventBatch) -> Tensor:
        """Return the sum of the batch's losses."""
        return self.losses(batch).sum()


class Examples:
    """Draws batches whose targets and window ends lie in [first, end)."""

    def __init__(self, history: History, sequences: Sequences) -> None:
        self.sequences, self.observed = sequences, history.observed
        self.remaining = RemainingWindow(sequences, fit_clock(history))

    def weights(self, first: int, end: int) -> np.ndarray:
        """Return the tokens' running weights as ends of chunks. Recent ones weigh more."""
        tokens = self.sequences.tokens
        inside = (tokens.time >= first) & (tokens.time < end) & (tokens.type < START)
        weights = (end - tokens.time).clip(0) / (DAY_SECONDS * HALF_LIFE_DAYS)
        np.power(0.5, weights, out=weights)  # in place, as there can be tens of millions
        weights *= inside
        return weights.cumsum(out=weights)

    def draw(
        self, weights: np.ndarray, first: int, end: int, rng: np.random.Generator
    ) -> EventBatch:
        """Draw one batch of chunks, by those weights."""
        tokens, observed = self.sequences.tokens, self.observed
        final = np.searchsorted(weights, rng.random(CHUNKS_A_BATCH) * weights[-1], "right")
        steps, at = self.sequences.steps(final - 1, CHUNK)
        follows = np.column_stack([at[:, 1:], final]) > at
        chunk, step = np.nonzero(follows & (np.arange(CHUNK) >= WARM_UP))
        now = at[chunk, step]
        time, then = tokens.time[now], tokens.time[now + 1]

        # The end is drawn without looking ahead, and stops where coverage changes.
        reach = (REACH_DAYS * DAY_SECONDS + MONTH_SECONDS) * rng.random(len(now)) ** 3
        segment = observed.segment(tokens.repo[now], time)
        limit = observed.end[segment].clip(max=end)
        stop = np.minimum(time + 1 + reach.astype(np.int64), limit)
        usable = observed.seen[segment, ANY] & (tokens.type[now] != START) & (then >= first)
        is_open = rng.random(len(now)) < OPEN_SHARE
        closed = np.flatnonzero(usable & ~is_open & (then < stop))
        known = self.remaining.until(now[closed], stop[closed])
        eventful = known.left.any(dim=1)
        unknown = np.flatnonzero(usable & is_open & (then < limit))
        pairs = zip(known, self.remaining.open(now[unknown]), strict=True)
        keep = np.concatenate([closed[eventful.numpy()], unknown])
        return EventBatch(
            steps=steps,
            usual=self.sequences.usual_groups(at[:, WARM_UP]),
            chunk=torch.from_numpy(chunk[keep]),
            step=torch.from_numpy(step[keep]),
            remainder=Remainder(*(torch.cat([one[eventful], other]) for one, other in pairs)),
            delay_bin=torch.from_numpy(delays.bin_of((then - time)[keep])),
            type=torch.from_numpy(tokens.type[now[keep] + 1]).long(),
            group=torch.from_numpy(tokens.group[now[keep] + 1]).long(),
        )


def fit_events(
    history: History,
    sequences: Sequences,
    settings: TrainingSettings,
    seed: int,
    options: TrainerOptions | None = None,
) -> tuple[EventNetwork, FitReport]:
    """Train the LSTM. A history with nothing to validate on leaves it untrained."""
    split, rng = validation_start(history), np.random.default_rng(seed)
    with seeded(seed):
        network = EventNetwork(
            torch.tensor(sequences.activity), sequences.embeddings.shape[1], settings.width
        )
    examples = Examples(history, sequences)
    early, late = examples.weights(0, split), examples.weights(split, history.origin)
    if not (early[-1] and late[-1]):
        return network.eval(), FitReport([])
    validation = [
        examples.draw(late, split, history.origin, rng) for _ in range(VALIDATION_BATCHES)
    ]
    everything = examples.weights(0, history.origin)
    report = EventModule(network).learn(
        partial(examples.draw, early, 0, split),
        validation,
        partial(examples.draw, everything, 0, history.origin),
        int(np.clip(len(history.time) // (CHUNK * CHUNKS_A_BATCH // 2), 10, STEPS)),
        settings,
        seed,
        options,
    )
    return network, report
