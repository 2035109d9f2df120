"""The network. Untrained, it forecasts an average of a series' levels and last days."""

import torch
from torch import nn

from models.popularity.lstm.features import Tokens

WIDTH = 64
DROPOUT = 0.1


class Network(nn.Module):
    """Gives [window, token, step, signal, (forecast, q10, q90, median)], each as log(1 + count)."""

    def __init__(self, example: Tokens, steps: int, cross: bool) -> None:
        super().__init__()
        own, others = example.own.shape[-1], example.others.shape[-1]
        signals, candidates = example.candidates.shape[-2:]
        self.shape = steps, signals, -1
        self.encode = nn.Sequential(nn.Linear(own, WIDTH), nn.SiLU())
        self.lstm = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.mix = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(WIDTH + WIDTH // 2, WIDTH), nn.SiLU()
        )
        self.trust = _silent(WIDTH, steps * signals * candidates)
        self.adjust = _silent(WIDTH + own, steps * signals * 4)
        # Other repositories' days identify the date, which hidden layers would memorise.
        self.cross = _silent(others, steps * signals * 4) if cross else None

    def forward(self, tokens: Tokens) -> torch.Tensor:
        encoded = self.encode(tokens.own)
        state = self.mix(torch.cat([encoded, self.lstm(encoded)[0]], dim=-1))
        adjustments = self.adjust(torch.cat([state, tokens.own], dim=-1))
        if self.cross is not None:
            adjustments = adjustments + self.cross(tokens.others)
        shift, skew, below, above = adjustments.unflatten(-1, self.shape).unbind(-1)

        trust = self.trust(state).unflatten(-1, self.shape).softmax(dim=-1)
        ratio = (trust * tokens.candidates[:, :, None]).sum(dim=-1)
        median = tokens.anchor[:, :, None] + ratio + shift
        # Small counts are noisier, as a Poisson count is.
        spread = (0.3 + 2 * (-median.detach().clamp(min=0)).exp()).sqrt()
        low = median - spread * nn.functional.softplus(below)
        high = median + spread * nn.functional.softplus(above)
        return torch.stack([median + skew, low, high, median], dim=-1)


def _silent(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
