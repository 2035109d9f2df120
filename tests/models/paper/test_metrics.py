import math

import numpy as np
import pytest
from sklearn.metrics import precision_score
from torchmetrics.functional.text import bleu_score

from models.history.vocabulary import MARKER, TYPES
from models.paper import metrics

A = np.array
NONE = np.zeros(0, np.int64)


def pairs(aligned=False):
    rng = np.random.default_rng(0)
    for _ in range(25):
        first, second = rng.integers(4, 15, 2)
        yield rng.integers(3, size=first), rng.integers(1, 4, size=first if aligned else second)


@pytest.mark.parametrize(
    ("predicted", "truth", "expected"),
    [
        ([1, 9, 2], [2, 1, 3], (1 / 1 + 2 / 3) / 3),
        ([1, 1, 1], [1, 1, 1], 1 / 3),  # a label counts once
        ([9, 9, 1], [1, 2], 0),  # beyond k
        ([], [1], 0),
        ([], [], 0),
    ],
)
def test_average_precision(predicted, truth, expected):
    assert metrics.average_precision(A(predicted), A(truth)) == pytest.approx(expected)


def test_macro_precision_is_scikit_learns():
    assert metrics.macro_precision(A([1, 1, 2]), A([1, 3, 2])) == pytest.approx((0.5 + 1 + 0) / 3)
    for predicted, truth in pairs(aligned=True):
        expected = precision_score(truth, predicted, average="macro", zero_division=0)
        assert metrics.macro_precision(predicted, truth) == pytest.approx(expected)


def test_bleu_on_worked_examples():
    predicted, truth = A([1, 1, 2]), A([1, 2, 3, 4])
    assert metrics.bleu(predicted, truth, 2) == pytest.approx(math.exp(-1 / 3) * (2 / 3 / 2) ** 0.5)
    assert metrics.bleu(predicted, truth, 3) == metrics.bleu(predicted, truth, 4) == 0
    assert [metrics.bleu(NONE, NONE, k) for k in (1, 2)] == [1, None]
    assert metrics.bleu(NONE, A([1]), 1) == metrics.bleu(A([1]), NONE, 1) == 0


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_bleu_is_that_of_torchmetrics(k):
    for predicted, truth in pairs():
        ours, theirs = (" ".join(map(str, side)) for side in (predicted, truth))
        expected = float(bleu_score([ours], [[theirs]], n_gram=k))
        assert metrics.bleu(predicted, truth, k) == pytest.approx(expected, abs=1e-6)


def test_warping_sums_absolute_differences():
    assert metrics.warping_distance(A([1, 5]), A([2, 2, 8])) == 1 + 1 + 3
    assert metrics.warping_distance(NONE, A([3, 720])) == 4 + 721
    assert metrics.warping_distance(NONE, NONE) == 0
    for first, second in pairs():
        cost = np.full((len(first) + 1, len(second) + 1), np.inf)
        cost[0, 0] = 0
        for i, j in np.ndindex(len(first), len(second)):
            cheapest = min(cost[i, j], cost[i + 1, j], cost[i, j + 1])
            cost[i + 1, j + 1] = abs(first[i] - second[j]) + cheapest
        assert metrics.warping_distance(first, second) == cost[-1, -1]


def test_counts_include_markers_and_popularity_only_watches_and_forks():
    watch, fork, push = (TYPES.index(f"{name}Event") for name in ("Watch", "Fork", "Push"))
    predicted, truth = A([watch, push, push, push, MARKER]), A([fork, fork, watch, watch])
    assert metrics.count_error(predicted, truth) == 1
    assert metrics.popularity_error(predicted, truth) == 3
