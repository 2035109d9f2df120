"""What the count head minimises, in pretraining and on a cohort alike."""

import torch
from torch import Tensor

from models.counts.distribution import Counts
from models.counts.examples import Examples
from models.counts.features import Inputs
from models.counts.network import CountNetwork
from models.simulator.learning import Annealed

CRPS_WEIGHT = 4
# Six evenly spread quantiles of the standard normal, stretched to keep its variance.
_NODES = 1.08 * torch.special.ndtri((torch.arange(6) + 0.5) / 6)


def approximate_crps(forecast: Counts, counts: Tensor) -> Tensor:
    """Return each series' CRPS, in a form that has gradients.

    Each negative binomial is taken as the gamma of the same mean and variance, whose quantiles
    follow from the normal's by the cube of Wilson and Hilferty.
    """
    shape = (1 / (1 / forecast.shape + 1 / forecast.mean)).clamp(min=0.15)[..., None]
    root = 1 - 1 / (9 * shape) + _NODES.to(shape) / (3 * shape.sqrt())
    values, order = (forecast.mean[..., None] * root.clamp(min=0) ** 3).flatten(1).sort(dim=1)
    weight = forecast.log_weight.exp()[forecast.window] / len(_NODES)
    weight = weight.gather(1, order // len(_NODES))
    level, error = weight.cumsum(dim=1) - weight / 2, values - counts[:, None]
    return 2 * (weight * error * ((error > 0).float() - level)).sum(dim=1)


def scaled_crps(forecast: Counts, inputs: Inputs, counts: Tensor) -> Tensor:
    """Return each total's CRPS, over a scale that keeps busy and quiet windows comparable."""
    usual = forecast.by_window(inputs.usual_rate * inputs.exposure)
    crps = approximate_crps(forecast.totals(), forecast.by_window(counts))
    return crps * usual / (usual + 3) ** 1.8


def count_loss(forecast: Counts, inputs: Inputs, counts: Tensor) -> Tensor:
    """Return the mean loss of a window: the total's surprise and CRPS, and its types' surprise.

    The surprise makes tails honest, and the CRPS keeps rare bursts from moving the centre.
    """
    size = (forecast.log_weight.exp()[forecast.window] * forecast.mean).sum(dim=1).detach().sqrt()
    types = forecast.by_window(size * forecast.log_prob(counts)) / forecast.by_window(size)
    total = forecast.totals().log_prob(forecast.by_window(counts))
    return (CRPS_WEIGHT * scaled_crps(forecast, inputs, counts) - total - types).mean()


class CountModule(Annealed):
    """Trains a count network on batches of examples."""

    def __init__(self, network: CountNetwork, rate: float, decay: float) -> None:
        super().__init__(rate, decay)
        self.network = network

    def loss(self, batch: Examples) -> Tensor:
        """Return the batch's mean loss."""
        inputs, counts = batch
        return count_loss(self.network(inputs), inputs, counts)
