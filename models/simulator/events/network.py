"""GitEvolve's multi-task LSTM, whose heads give distributions and see the window's remainder."""

import torch
from torch import Tensor, nn

from models.history.vocabulary import N_TYPES, NO_GROUP
from models.simulator.events.delays import MARKER_BIN, N_BINS
from models.simulator.events.encoder import LearnedInputs, TokenEncoder
from models.simulator.events.inputs import TOKEN_INPUTS, WINDOW_INPUTS

CONTEXT = 40  # tokens read before a forecast starts
NEVER = -1e9
BURST_PRIOR = 0.012


def _untrained(inputs: int, outputs: int) -> nn.Linear:
    """Return a head of zeros, which leaves its base distribution as it is."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class EventNetwork(TokenEncoder):
    """Gives the distribution of the next delay, then of the type, and then of the group."""

    def __init__(self, activity: Tensor, embedding: int, width: int) -> None:
        """`activity` [groups, features] holds the groups' activity features."""
        super().__init__(LearnedInputs(activity, embedding, TOKEN_INPUTS), width)
        self.arguments = {"activity": activity, "embedding": embedding, "width": width}
        groups = len(activity)
        self.window = nn.Sequential(nn.Linear(width + WINDOW_INPUTS + N_TYPES, width), nn.SiLU())
        self.given_delay = nn.Embedding(N_BINS, width)
        self.given_type = nn.Embedding(N_TYPES, width)
        self.mix = nn.Linear(width, width)
        self.delay_head = _untrained(width, 2 * MARKER_BIN)
        self.type_head = _untrained(width, N_TYPES)
        self.group_head = _untrained(width, groups + 2)

    def situation(self, encoded: Tensor, window: Tensor, left: Tensor) -> Tensor:
        """Combine the LSTM's output with the rest of the window, as the heads' input."""
        share = (left / left.sum(dim=-1, keepdim=True).clamp(1)).sqrt()
        return self.window(torch.cat([encoded, window, share], dim=-1))

    def hazard(self, situation: Tensor, even: Tensor) -> Tensor:
        """Return each bin's hazard: the even one, scaled, plus a burst's that ignores the rate."""
        scale, burst = (5 * (self.delay_head(situation) / 5).tanh()).exp().chunk(2, dim=-1)
        return even * scale + (even > 0) * burst * BURST_PRIOR

    def with_delay(self, situation: Tensor, delay_bin: Tensor) -> Tensor:
        """Add the delay's bin to a situation, as the input of the type and group heads."""
        return nn.functional.silu(self.mix(situation) + self.given_delay(delay_bin))

    def type_logits(self, timed: Tensor, left: Tensor) -> Tensor:
        """Return the logits of the types, which start from the events left of each."""
        return self.type_head(timed) + left.log().clamp(NEVER)

    def group_logits(self, timed: Tensor, kind: Tensor, usual: Tensor, last: Tensor) -> Tensor:
        """Return the logits of the groups.

        `usual` [n, groups] is the log of the type's past mix, and `last` the group that acted last.
        """
        outputs = self.group_head(nn.functional.silu(timed + self.given_type(kind)))
        own, trust, repeat = outputs[:, :-2], outputs[:, -2:-1], outputs[:, -1:]
        logits = torch.addcmul(own, 1 + trust, usual).scatter_add_(1, last[:, None], 4 * repeat)
        logits[:, NO_GROUP] = NEVER
        return logits
