"""Draws each path's number of events of each type."""

import numpy as np
import torch

from models.simulator.counts.network import MEMBERS, Counts

STRATA = 16


def draw_counts(forecast: Counts, paths: int, rng: np.random.Generator) -> np.ndarray:
    """[windows, paths, types]. Totals are spread evenly over the distribution's quantiles.

    Each path alone is still a fair draw; together they carry less sampling noise.
    """
    windows = np.arange(forecast.mean.shape[1])[:, None]
    weight, mean, shape = (
        part.transpose(0, 1).flatten(1).double().numpy()
        for part in (forecast.log_weight.exp(), forecast.mean, forecast.shape)
    )
    uses = rng.multinomial(paths * STRATA, weight / weight.sum(axis=1, keepdims=True)).ravel()
    mean, shape = (part.ravel().repeat(uses).reshape(len(windows), -1) for part in (mean, shape))
    totals = np.sort(rng.poisson(rng.gamma(shape, mean / shape)), axis=1)
    strata = rng.permuted(np.tile(np.arange(paths), (len(windows), 1)), axis=1)
    total = totals[windows, strata * STRATA + rng.integers(STRATA, size=strata.shape)]

    member = rng.integers(MEMBERS, size=total.shape)
    chosen = Counts(*(part[member, windows] for part in forecast))
    alpha = chosen.alpha(torch.from_numpy(total)[..., None]).double().numpy()
    share = rng.gamma(alpha) + 1e-30 * alpha  # the gamma of a small alpha can round to zero
    return rng.multinomial(total, share / share.sum(axis=2, keepdims=True).clip(1e-300))
