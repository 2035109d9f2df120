"""The paper's metrics, each for one repository's predicted and true sequence."""

import math
from collections import Counter

import numpy as np
from dtaidistance import dtw

from models.history.vocabulary import TYPES

NOTHING = -1  # the one token, or delay, of an empty sequence
POPULAR = (TYPES.index("WatchEvent"), TYPES.index("ForkEvent"))


def _or_nothing(sequence: np.ndarray) -> np.ndarray:
    return sequence if len(sequence) else np.array([NOTHING])


def average_precision(predicted: np.ndarray, truth: np.ndarray) -> float:
    """Return the precision averaged up to the true length.

    A label counts once, if it is anywhere in the truth.
    """
    labels, ranks = np.unique(predicted[: len(truth)], return_index=True)
    hits = np.sort(ranks[np.isin(labels, truth)]) + 1
    return float((np.arange(1, len(hits) + 1) / hits).sum() / max(len(truth), 1))


def macro_precision(predicted: np.ndarray, truth: np.ndarray) -> float:
    """Return the mean precision of the labels of two aligned sequences.

    A label that is never predicted scores 0.
    """
    _, label, times = np.unique(predicted, return_inverse=True, return_counts=True)
    right = np.bincount(label, predicted == truth)
    return float((right / times).sum() / len(np.union1d(predicted, truth)))


def _grams(sequence: list[int], n: int) -> Counter[tuple[int, ...]]:
    return Counter(zip(*(sequence[shift:] for shift in range(n)), strict=False))


def bleu(predicted: np.ndarray, truth: np.ndarray, k: int) -> float | None:
    """Return unsmoothed sentence BLEU up to k-grams, or None for a truth of under k tokens."""
    ours, theirs = (_or_nothing(side).tolist() for side in (predicted, truth))
    if len(theirs) < k:
        return None
    precisions = [
        (_grams(ours, n) & _grams(theirs, n)).total() / max(len(ours) - n + 1, 1)
        for n in range(1, k + 1)
    ]
    return math.exp(min(1 - len(theirs) / len(ours), 0)) * math.prod(precisions) ** (1 / k)


def warping_distance(predicted: np.ndarray, truth: np.ndarray) -> float:
    """Return the dynamic time warping distance on absolute differences, not normalised."""
    ours, theirs = (_or_nothing(side).astype(np.float64) for side in (predicted, truth))
    return float(dtw.distance(ours, theirs, use_c=True, inner_dist="euclidean"))


def count_error(predicted: np.ndarray, truth: np.ndarray) -> float:
    """Return the absolute error of the sequence's length."""
    return abs(len(predicted) - len(truth))


def popularity_error(predicted: np.ndarray, truth: np.ndarray) -> float:
    """Return the absolute error of the number of Watch and Fork events together."""
    return count_error(*(types[np.isin(types, POPULAR)] for types in (predicted, truth)))
