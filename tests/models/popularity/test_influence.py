import numpy as np
import pytest
from statsmodels.tsa.stattools import grangercausalitytests

from models.popularity.influence import granger, influence
from tests.models.popularity.panels import panel_of_bins


def test_granger_agrees_with_statsmodels():
    target, *sources = np.random.default_rng(0).normal(size=(4, 60))
    target[1:] += 0.4 * sources[0][:-1]
    bins, f, p = granger(target, np.array(sources), np.empty((0, 60)))
    for row, source in enumerate(sources):
        expected = grangercausalitytests(np.column_stack([target, source]), [2])[2][0]["ssr_ftest"]
        assert (f[row], p[row], bins[row]) == pytest.approx((*expected[:2], 58))


def spiky_and_growing(repos, bins):
    rng = np.random.default_rng(1)
    growth = rng.normal(0.03, 0.05, (repos, bins)).cumsum(axis=1)
    spikes = 1 + 30 * (rng.random((repos, bins)) < 0.02)
    return rng.poisson(50 * np.exp(growth + rng.normal(0, 0.2, (repos, bins))) * spikes)


def test_shared_growth_and_chance_spikes_are_no_influence():
    tests = influence(panel_of_bins(spiky_and_growing(30, 100)[..., None]))
    assert tests.height == 30 * 29
    assert not tests["significant"].any()
    assert (tests["p"] < 0.05).mean() < 0.09


def test_a_leader_is_found_in_the_right_direction_despite_a_gap():
    bins = spiky_and_growing(12, 100).astype(float)
    bins[5, 1:] = (0.7 * bins[2, :-1] + 0.1 * bins[5, 1:]).round()
    bins[2, 40:45] = np.nan
    panel = panel_of_bins(bins[..., None])
    found = influence(panel).filter("significant")
    assert found.select("source", "target").rows() == [(panel.repos[2], panel.repos[5])]


def test_nearly_silent_series_are_not_tested():
    bins = np.zeros((2, 80, 1))
    bins[0, [20, 50]] = bins[1, [21, 51]] = 1
    assert influence(panel_of_bins(bins)).is_empty()
