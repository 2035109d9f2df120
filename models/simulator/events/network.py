"""GitEvolve's multi-task LSTM, whose heads give distributions and see the window's remainder."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from models.history.vocabulary import N_TOKENS, N_TYPES
from models.simulator.events.delays import MARKER_BIN, N_BINS
from models.simulator.events.inputs import TOKEN_INPUTS, WINDOW_INPUTS

SMALL = 12  # the size of each categorical input
NEVER = -1e9
BURST_PRIOR = 0.012

State = tuple[Tensor, Tensor]


class Steps(NamedTuple):
    """Sequences of tokens, [sequences, steps, ...], and what is fixed for each sequence."""

    type: Tensor
    group: Tensor
    numbers: Tensor
    embedding: Tensor  # [sequences, embedding]


def _untrained(inputs: int, outputs: int) -> nn.Linear:
    """A head starts at zero, where it leaves its base distribution as it is."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class EventNetwork(nn.Module):
    activity: Tensor

    def __init__(self, activity: Tensor, embedding: int, width: int) -> None:
        """`activity` [groups, features] holds the groups' activity features."""
        super().__init__()
        groups = len(activity)
        self.register_buffer("activity", activity)
        self.token = nn.Embedding(N_TOKENS, SMALL)
        self.group = nn.Embedding(groups, SMALL)
        nn.init.normal_(self.group.weight, std=0.3)
        self.group_activity = nn.Linear(activity.shape[1], SMALL)
        self.repo = nn.Sequential(nn.Dropout(0.2), nn.Linear(embedding, SMALL))
        self.lstm = nn.LSTM(3 * SMALL + TOKEN_INPUTS, width, batch_first=True)
        self.window = nn.Sequential(nn.Linear(width + WINDOW_INPUTS + N_TYPES, width), nn.SiLU())
        self.given_delay = nn.Embedding(N_BINS, width)
        self.given_type = nn.Embedding(N_TYPES, width)
        self.mix = nn.Linear(width, width)
        self.delay_head = _untrained(width, 2 * MARKER_BIN)
        self.type_head = _untrained(width, N_TYPES)
        self.group_head = _untrained(width, groups + 2)

    def _inputs(self, steps: Steps) -> Tensor:
        group = self.group.weight + self.group_activity(self.activity / 10)
        repo = self.repo(steps.embedding)[:, None].expand(-1, steps.type.shape[1], -1)
        inputs = [
            self.token(steps.type),
            nn.functional.embedding(steps.group, group),
            repo,
            steps.numbers,
        ]
        return torch.cat(inputs, dim=-1)

    def encode(self, steps: Steps) -> tuple[Tensor, State]:
        encoded, (hidden, cell) = self.lstm(self._inputs(steps))
        return encoded, (hidden[0], cell[0])

    def advance(self, step: Steps, state: State) -> State:
        """One more token. The sequence kernel would rearrange its weights at each call."""
        return torch.lstm_cell(self._inputs(step)[:, 0], state, *self.lstm.parameters())

    def situation(self, encoded: Tensor, window: Tensor, left: Tensor) -> Tensor:
        share = (left / left.sum(dim=-1, keepdim=True).clamp(1)).sqrt()
        return self.window(torch.cat([encoded, window, share], dim=-1))

    def hazard(self, situation: Tensor, even: Tensor) -> Tensor:
        """The even hazard, scaled, plus that of a burst, which does not depend on the rate."""
        scale, burst = (5 * (self.delay_head(situation) / 5).tanh()).exp().chunk(2, dim=-1)
        return even * scale + (even > 0) * burst * BURST_PRIOR

    def with_delay(self, situation: Tensor, delay_bin: Tensor) -> Tensor:
        return nn.functional.silu(self.mix(situation) + self.given_delay(delay_bin))

    def type_logits(self, timed: Tensor, left: Tensor) -> Tensor:
        return self.type_head(timed) + left.log().clamp(NEVER)

    def group_logits(self, timed: Tensor, kind: Tensor, usual: Tensor, last: Tensor) -> Tensor:
        """`usual` [n, groups] is the repository's past mix for the type; `last` who acted last."""
        outputs = self.group_head(nn.functional.silu(timed + self.given_type(kind)))
        own, trust, repeat = outputs[:, :-2], outputs[:, -2:-1], outputs[:, -1:]
        logits = own + (1 + trust) * usual.clamp(1e-12).log()
        return logits.scatter_add(1, last[:, None], 4 * repeat).masked_fill(usual == 0, NEVER)
