"""The network that turns a window's inputs into the distribution of its counts."""

import numpy as np
import torch
from torch import Tensor, nn

from models.counts.distribution import Counts, sum_by_window
from models.counts.features import LAGS, Inputs
from models.errors import NotEnoughData
from models.history.vocabulary import N_TYPES
from models.pretrained.weights import WeightsFiles

OWN_FEATURES = 96
SHARED_FEATURES = OWN_FEATURES + 16
WIDTH, TYPE_WIDTH = 128, 64
NOISE = 0.1
TINY = 1e-8

# Untrained, the network gives these: a blend of recent rates, in scenarios from a lull to a surge.
_LAG_PRIOR = (0.02, 0.04, 0.08, 0.08, 0.08, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.08, 0.02)
_WEIGHT_PRIOR = (0.12, 0.25, 0.33, 0.22, 0.08)
_SCALE_PRIOR = (0.25, 0.6, 0.9, 1.3, 2.4)
_SHAPE_PRIOR = (1.0, 3.0, 4.0, 3.0, 1.0)
_FLOOR_PRIOR = 3e-4  # events a day, of each type
SCENARIOS = len(_WEIGHT_PRIOR)


def _around(prior: float | tuple[float, ...], shift: Tensor, reach: float) -> Tensor:
    """The log of `prior`, moved by at most `reach`, so that no input makes a forecast run away."""
    return shift.new_tensor(prior).log() + reach * (shift / reach).tanh()


def _starting_at_zero(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class CountNetwork(nn.Module):
    """All types pass through the same layers, so it also serves those that it never saw."""

    def __init__(self) -> None:
        super().__init__()
        self.arguments: dict[str, int] = {}
        self.own = nn.Linear(OWN_FEATURES, TYPE_WIDTH)
        # A type's vector starts at zero, which is also how training presents an unnamed type.
        self.kind = nn.Embedding.from_pretrained(
            torch.zeros(N_TYPES + 1, TYPE_WIDTH), freeze=False, padding_idx=N_TYPES
        )
        self.context = nn.Sequential(
            nn.Linear(SHARED_FEATURES + TYPE_WIDTH, WIDTH),
            nn.SiLU(),
            nn.Dropout(0.1),
            nn.Linear(WIDTH, WIDTH),
            nn.SiLU(),
        )
        self.to_types = nn.Linear(WIDTH, TYPE_WIDTH)
        self.types = nn.Sequential(nn.SiLU(), nn.Linear(TYPE_WIDTH, TYPE_WIDTH), nn.SiLU())
        self.shared_outputs = _starting_at_zero(WIDTH, len(LAGS) + 2 + 4 * SCENARIOS)
        self.own_outputs = _starting_at_zero(TYPE_WIDTH, len(LAGS) + 2 + 3 * SCENARIOS)

    @classmethod
    def pretrained(cls, files: WeightsFiles) -> "CountNetwork":
        """Return the network that `gitevolve pretrain` saved."""
        arrays = files.load().arrays
        with torch.random.fork_rng(devices=[]):
            network = cls()
        try:
            network.load_state_dict({name: torch.from_numpy(a) for name, a in arrays.items()})
        except RuntimeError as error:
            raise NotEnoughData(
                f"{files.arrays} does not hold this version's count head. Rebuild it with "
                "`gitevolve pretrain`."
            ) from error
        return network.eval()

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the weights at half precision, which halves their file."""
        return {name: weight.half().numpy() for name, weight in self.state_dict().items()}

    def _blurred(self, features: Tensor) -> Tensor:
        """Noise in training keeps the network from knowing single repositories by their past."""
        return features + NOISE * torch.randn_like(features) if self.training else features

    def forward(self, inputs: Inputs) -> Counts:
        """Forecast each series as a blend of its own past rates, scaled in each scenario."""
        window, rates = inputs.window, inputs.rates
        own = self.own(self._blurred(inputs.own)) + self.kind(inputs.kind)
        share = inputs.usual_rate[:, None] + 1e-3
        share = share / sum_by_window(share, window)[window]
        mix = sum_by_window(share * nn.functional.silu(own), window)
        context = self.context(torch.cat([self._blurred(inputs.shared), mix], dim=1))

        shared = self.shared_outputs(context)
        outputs = self.own_outputs(self.types(own + self.to_types(context)[window]))
        outputs = outputs + shared[window, SCENARIOS:]
        lag, gain, spread, scale, shape, floor = outputs.split(
            [len(LAGS), 1, 1, *[SCENARIOS] * 3], 1
        )
        rate = (_around(_LAG_PRIOR, 2 * lag, 6).softmax(dim=1) * rates).sum(dim=1, keepdim=True)
        # The busier a repository, the steadier its count.
        size = (rate.detach() * 16 + 1).log()
        spread = _around(1.0, spread, 3).exp() * (-0.15 * size).exp()
        scale = (_around(_SCALE_PRIOR, scale, 3) * spread).clamp(-8, 4) + _around(1.0, gain, 2)
        rate = rate * scale.exp() + _around(_FLOOR_PRIOR, 2 * floor, 8).exp()
        # Cutting the same activity into more types must not make its total look surer.
        alone = sum_by_window(share**2, window)[window]
        return Counts(
            log_weight=_around(_WEIGHT_PRIOR, shared[:, :SCENARIOS], 5).log_softmax(dim=1),
            mean=rate * inputs.exposure[:, None] + TINY,
            shape=(_around(_SHAPE_PRIOR, shape, 4) - spread.log()).exp() * alone,
            window=window,
            kind=inputs.kind,
        )
