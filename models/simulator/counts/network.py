"""An ensemble of small networks, each giving a window's total and its split into types."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.distributions import NegativeBinomial

from models.history.vocabulary import MEMORY_DAYS, N_TYPES

LAGS = (1, 3, 7, 14, 28, 56, 112, 224, MEMORY_DAYS)
MEMBERS = 5
TYPE_WIDTH = 24
TINY = 1e-8

# Before training, and on data too thin to train on, the network gives these: a blend of recent
# rates, spread by a mixture with a lull, an ordinary spell and a surge.
_LAG_PRIOR = (0.03, 0.05, 0.1, 0.1, 0.15, 0.17, 0.17, 0.13, 0.1)
_WEIGHT_PRIOR = (0.2, 0.7, 0.1)
_SCALE_PRIOR = (0.45, 0.85, 1.8)
_SHAPE_PRIOR = (1.0, 2.5, 0.7)
_FLOOR_PRIOR = 3e-4  # events a day, of each type
_CONCENTRATION_PRIOR = 5.0


class CountInputs(NamedTuple):
    repo: Tensor  # [windows]
    features: Tensor  # [windows, features]
    rates: Tensor  # [windows, lags, types], events a day
    exposure: Tensor  # [windows, types], days; zero for a type that is unknown

    def take(self, rows: Tensor | slice) -> "CountInputs":
        return CountInputs(*(field[rows] for field in self))


class Counts(NamedTuple):
    """A mixture of negative binomials for the total, and a Dirichlet-multinomial for the types."""

    log_weight: Tensor  # [members, windows, components]
    mean: Tensor  # [members, windows, components]
    shape: Tensor  # [members, windows, components]
    expected: Tensor  # [members, windows, types]
    tilt: Tensor  # [members, windows, types]: which types gain when the total is high
    concentration: Tensor  # [members, windows, 1]

    def total_log_prob(self, total: Tensor) -> Tensor:
        logits = self.mean.log() - self.shape.log()
        parts = NegativeBinomial(self.shape, logits=logits, validate_args=False)
        return (self.log_weight + parts.log_prob(total[:, None])).logsumexp(dim=-1)

    def alpha(self, total: Tensor) -> Tensor:
        """The Dirichlet's parameters, given a total [..., 1]."""
        surprise = ((total + 1) / (self.expected.sum(-1, keepdim=True) + 1)).log()
        share = self.expected * (self.tilt * surprise).exp()
        return self.concentration * share / share.sum(-1, keepdim=True).clamp(TINY)

    def split_log_prob(self, counts: Tensor) -> Tensor:
        """Up to the multinomial coefficient, which no weight changes."""
        total = counts.sum(-1, keepdim=True)
        alpha = self.alpha(total) + TINY
        whole = alpha.sum(-1)
        each = (alpha + counts).lgamma() - alpha.lgamma()
        return each.sum(-1) + whole.lgamma() - (whole + total[:, 0]).lgamma()


class _Layers(nn.Module):
    """One linear layer for each member, applied in a single product."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(MEMBERS, inputs, outputs) * gain / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(MEMBERS, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x, self.weight)


def _around(prior: float | tuple[float, ...], shift: Tensor, reach: float) -> Tensor:
    """The log of `prior`, moved by at most `reach`, so that no input makes a forecast run away."""
    return shift.new_tensor(prior).log() + reach * (shift / reach).tanh()


class _Rates(nn.Module):
    """One small network for all types: from a type's own past, which of its rates to go by."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = _Layers(2 * len(LAGS) - 1, TYPE_WIDTH)
        self.context = _Layers(width, TYPE_WIDTH)
        self.kind = nn.Parameter(0.3 * torch.randn(MEMBERS, 1, N_TYPES, TYPE_WIDTH))
        self.layers = nn.Sequential(
            nn.SiLU(),
            _Layers(TYPE_WIDTH, TYPE_WIDTH),
            nn.SiLU(),
            _Layers(TYPE_WIDTH, len(LAGS) + 3, gain=0.0),
        )
        self.lag_by_type = nn.Parameter(torch.zeros(MEMBERS, 1, N_TYPES, len(LAGS)))

    def forward(self, windows: CountInputs, context: Tensor) -> Tensor:
        """[2, members, windows, types]: events a day, and the tilt."""
        [used] = windows.exposure.any(dim=0).nonzero(as_tuple=True)
        rates = windows.rates[:, :, used].transpose(1, 2)
        level = (rates + 0.5 / rates.new_tensor(LAGS)).log()
        own = torch.cat([level / 2, level.diff(dim=2)], dim=2).flatten(0, 1)
        hidden = self.own(own.expand(MEMBERS, -1, -1)).unflatten(1, rates.shape[:2])
        hidden = hidden + self.context(context)[:, :, None] + self.kind[:, :, used]
        outputs = self.layers(hidden.flatten(1, 2)).unflatten(1, rates.shape[:2])
        lag, (gain, floor, tilt) = outputs[..., :-3], outputs[..., -3:].unbind(dim=-1)
        attention = (_around(_LAG_PRIOR, lag, 4) + self.lag_by_type[:, :, used]).exp()
        rate = (attention * rates).sum(dim=-1) / attention.sum(dim=-1)
        rate = rate * _around(1.0, gain, 2).exp() + _around(_FLOOR_PRIOR, floor, 8).exp()
        found = torch.stack([rate, tilt.tanh()])
        return found.new_zeros(*found.shape[:3], N_TYPES).index_copy(3, used, found)


class CountNetwork(nn.Module):
    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.arguments = {"features": features, "width": width}
        self.layers = nn.Sequential(
            _Layers(features, width), nn.SiLU(), _Layers(width, width), nn.SiLU()
        )
        self.spread = _Layers(width, 3 * len(_WEIGHT_PRIOR) + 1, gain=0.0)
        self.rates = _Rates(width)

    @torch.no_grad()
    def shrink(self, kept: float) -> None:
        """Toward what the untrained network gives, in which these weights are zero."""
        last = [*self.spread.parameters(), *self.rates.layers[-1].parameters()]
        for weight in (*last, self.rates.lag_by_type):
            weight.mul_(kept)

    def forward(self, windows: CountInputs) -> Counts:
        context = self.layers(windows.features.expand(MEMBERS, -1, -1))
        weight, scale, shape, concentration = self.spread(context).split(len(_WEIGHT_PRIOR), dim=-1)
        rate, tilt = self.rates(windows, context)
        expected = rate * windows.exposure
        total = expected.sum(-1, keepdim=True)
        # The busier a repository, the steadier its count and its mix of types.
        size = (total.detach() + 1).log()
        scale = _around(_SCALE_PRIOR, scale, 3) * (-0.15 * size).exp()
        return Counts(
            log_weight=_around(_WEIGHT_PRIOR, weight, 5).log_softmax(dim=-1),
            mean=total * scale.exp() + TINY,
            shape=(_around(_SHAPE_PRIOR, shape, 3) + 0.3 * size).exp(),
            expected=expected,
            tilt=tilt,
            concentration=(_around(_CONCENTRATION_PRIOR, concentration, 4) + 0.5 * size).exp(),
        )
