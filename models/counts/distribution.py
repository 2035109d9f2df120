"""The count head's forecast: a mixture of scenarios, with a negative binomial for each type."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.distributions import NegativeBinomial

from models.history.vocabulary import N_TYPES

STRATA = 8


def sum_by_window(values: Tensor, window: Tensor) -> Tensor:
    """Sum the series' `values` within each window, given each series' `window` in order."""
    return values.new_zeros(int(window[-1]) + 1, *values.shape[1:]).index_add(0, window, values)


class Counts(NamedTuple):
    """Types are independent within a scenario, so it is the scenarios that move them together."""

    log_weight: Tensor  # [windows, scenarios]
    mean: Tensor  # [series, scenarios]
    shape: Tensor  # [series, scenarios]
    window: Tensor  # [series], ascending
    kind: Tensor  # [series]

    def by_window(self, values: Tensor) -> Tensor:
        """Sum the series' `values` within each window."""
        return sum_by_window(values, self.window)

    def totals(self) -> "Counts":
        """Return each window's total, as the negative binomials of the same means and variances."""
        mean = self.by_window(self.mean)
        shape = 1 / self.by_window((self.mean / mean[self.window]) ** 2 / self.shape)
        window = torch.arange(len(mean), device=mean.device)
        return Counts(self.log_weight, mean, shape, window, torch.full_like(window, N_TYPES))

    def log_prob(self, counts: Tensor) -> Tensor:
        """Return [series]: the log chance of each one's count."""
        logits = self.mean.log() - self.shape.log()
        parts = NegativeBinomial(self.shape, logits=logits, validate_args=False)
        return (self.log_weight[self.window] + parts.log_prob(counts[:, None])).logsumexp(dim=1)


def draw_counts(forecast: Counts, paths: int, rng: np.random.Generator) -> np.ndarray:
    """Draw [windows, paths, types]. Totals are spread evenly over the distribution's quantiles.

    Each path alone is still a fair draw; together they carry less sampling noise.
    """
    weight = forecast.log_weight.double().softmax(dim=1).numpy()
    window, windows = forecast.window.numpy(), len(weight)
    uses = rng.multinomial(paths * STRATA, weight)[window].ravel()
    mean, shape = (
        part.double().numpy().ravel().repeat(uses).reshape(len(window), -1)
        for part in (forecast.mean, forecast.shape)
    )
    drawn = torch.from_numpy(rng.poisson(rng.gamma(shape, mean / shape)))
    ranked = forecast.by_window(drawn).numpy().argsort(axis=1, kind="stable")
    strata = rng.permuted(np.tile(np.arange(paths), (windows, 1)), axis=1)
    kept = np.take_along_axis(ranked, strata * STRATA + rng.integers(STRATA, size=strata.shape), 1)
    counts = np.zeros((windows, paths, N_TYPES), np.int64)
    counts[window, :, forecast.kind.numpy()] = np.take_along_axis(drawn.numpy(), kept[window], 1)
    return counts
