import numpy as np
import pytest
import torch
from scipy import stats

from models.counts.distribution import Counts, draw_counts
from models.counts.learning import approximate_crps

WEIGHT = [0.3, 0.7]
MEAN, SHAPE = np.array([[2.0, 30.0], [1.0, 10.0]]), np.array([[1.0, 6.0], [0.5, 2.0]])
KNOWN = Counts(*map(torch.tensor, (np.log([WEIGHT]), MEAN, SHAPE, [0, 0], [3, 8])))
AT = np.arange(300)
# [types, scenarios, counts]. Both types have the same odds, so their sum is a negative binomial.
CHANCES = stats.nbinom.pmf(AT, SHAPE[..., None], (SHAPE / (SHAPE + MEAN))[..., None])
TOTAL = sum(w * np.convolve(*CHANCES[:, n])[: len(AT)] for n, w in enumerate(WEIGHT))


def test_likelihoods_match_scipy():
    each = KNOWN.log_prob(torch.tensor([7.0, 2.0])).exp()
    assert each.tolist() == pytest.approx([CHANCES[0, :, 7] @ WEIGHT, CHANCES[1, :, 2] @ WEIGHT])
    assert KNOWN.totals().log_prob(torch.tensor([9.0])).exp().item() == pytest.approx(TOTAL[9])


def test_draws_follow_the_distribution():
    [drawn] = draw_counts(KNOWN, 1000, np.random.default_rng(0))
    reached = (drawn.sum(axis=1)[:, None] <= AT).mean(axis=0)
    assert np.abs(reached - TOTAL.cumsum()).max() < 0.015
    assert drawn.mean(axis=0)[[3, 8]] == pytest.approx(MEAN @ WEIGHT, rel=0.06)
    assert np.flatnonzero(drawn.any(axis=0)).tolist() == [3, 8]


@pytest.mark.parametrize("count", [0, 10, 35, 150])
def test_the_crps_that_is_trained_on_is_close_to_the_real_one(count):
    exact = ((TOTAL.cumsum() - (count <= AT)) ** 2).sum()
    found = approximate_crps(KNOWN.totals(), torch.tensor([float(count)]))
    assert found.item() == pytest.approx(exact, rel=0.05)
