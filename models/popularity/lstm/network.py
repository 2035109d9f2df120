"""The network. Untrained, it forecasts an average of a series' levels and last days."""

import torch
from torch import nn
from torch.nn import functional

from models.popularity.forecaster import DECILES
from models.popularity.horizons import BIN_DAYS
from models.popularity.lstm.features import (
    CALENDAR_FEATURES,
    CANDIDATE_DAYS,
    DAYS,
    LEVELS,
    TRAITS,
    WEEKDAYS,
    Tokens,
)
from models.popularity.panel import SIGNALS

WIDTH = 64
DROPOUT = 0.1
# The bins and the totals that are forecast directly. Those between them are interpolated.
STEPS = (1, 2, 3, 12)
TOTAL_DAYS = (30, 60, 120, 365)
TARGET_DAYS = (BIN_DAYS,) * len(STEPS) + TOTAL_DAYS


class Network(nn.Module):
    """Forecasts the deciles of each target's rate, as the log of a count a bin."""

    def __init__(self) -> None:
        super().__init__()
        inputs = len(SIGNALS) * TRAITS.stop + CALENDAR_FEATURES
        outputs = len(SIGNALS) * len(TARGET_DAYS)
        self.encode = nn.Sequential(nn.Linear(inputs, WIDTH), nn.SiLU())
        self.lstm = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.mix = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(WIDTH + WIDTH // 2, WIDTH), nn.SiLU()
        )
        self.trust = _silent(WIDTH, (1 + LEVELS.stop + CANDIDATE_DAYS) * outputs)
        self.shift = _silent(WIDTH + inputs, outputs)
        self.gaps = _silent(WIDTH, (len(DECILES) - 1) * outputs)

    def forward(self, tokens: Tokens) -> torch.Tensor:
        """Return [window, token, decile, signal, target]."""
        shape = (-1, len(SIGNALS), len(TARGET_DAYS))
        inputs = torch.cat([tokens.series.flatten(2), tokens.calendar], dim=-1)
        encoded = self.encode(inputs)
        state = self.mix(torch.cat([encoded, self.lstm(encoded)[0]], dim=-1))

        trust = self.trust(state).unflatten(-1, shape).softmax(dim=2)
        ratio = (trust * _candidates(tokens.series).mT[..., None]).sum(dim=2, keepdim=True)
        shift = self.shift(torch.cat([state, inputs], dim=-1)).unflatten(-1, shape)
        median = tokens.anchor[:, :, None, :, None] + ratio + shift

        gaps = functional.softplus(self.gaps(state)).unflatten(-1, shape)
        below, above = gaps.chunk(2, dim=2)
        offsets = torch.cat(
            [-below.cumsum(2).flip(2), torch.zeros_like(median), above.cumsum(2)], 2
        )
        # Small counts are noisier, as a Poisson count is.
        count = (median.detach().exp() * torch.tensor(TARGET_DAYS) / BIN_DAYS).clamp(min=0.4)
        return median + offsets * 0.35 * (0.1 + 2 / count).sqrt()


def _candidates(series: torch.Tensor) -> torch.Tensor:
    """Return what the next bin might be, as log ratios to the anchor, which is the first."""
    days, weekdays = (series[..., part][..., -CANDIDATE_DAYS:] for part in (DAYS, WEEKDAYS))
    return functional.pad(torch.cat([series[..., LEVELS], days - weekdays / 2], dim=-1), (1, 0))


def _silent(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
