"""Trains the network behind the chance of no development on other repositories."""

import warnings
from dataclasses import asdict
from typing import Any
from zlib import crc32

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from models.errors import NotEnoughData
from models.pretrained.weights import Weights
from models.watch.cases import Cases
from models.watch.features import ISSUE_COLUMNS, STAR_COLUMNS, network_features
from models.watch.names import HIGH, RISK_FROM, YEAR_DAYS
from models.watch.network import RiskNetwork, encode

MEMBERS, UNITS, PENALTY, EPOCHS = 5, 32, 2.0, 10
DRAWS = 120_000  # the examples that one member is trained on
HIDE_USE = 0.35  # how often a type of use is hidden, so that any source can be served
SILENT_WEIGHT = 0.3  # repositories that are already silent are many, and easy
MIN_EXAMPLES = 1_000


def pretrain(whole: list[Cases], shortened: list[Cases], seed: int) -> Weights:
    """Train on cases whose next year was observed. `shortened` are the same with less past.

    Each member leaves out a fifth of the repositories, which gives the card its figures.
    """
    parts = [*whole, *shortened]
    if (examples := sum(map(len, whole))) < MIN_EXAMPLES:
        raise NotEnoughData(
            f"The chance of no development needs {MIN_EXAMPLES:,} months of repositories whose "
            f"pushes or merges were observed for a year after, and the data has {examples:,}."
        )
    features = np.concatenate([network_features(part) for part in parts])
    silent = np.concatenate([part.outcomes[0] for part in parts])
    idle = np.concatenate([part.idle for part in parts])
    windows = pl.concat(part.windows(YEAR_DAYS) for part in parts)
    fold = np.array([crc32(name.encode()) % MEMBERS for name in windows["repo"]])
    shares = [1.0] * len(whole) + [0.25] * len(shortened)
    weight = np.concatenate([_weights(*pair) for pair in zip(parts, shares, strict=True)])

    known = np.ma.masked_invalid(features)
    mean, scale = known.mean(axis=0).filled(0), known.std(axis=0).filled(1).clip(0.3)
    rng, members = np.random.default_rng(seed), []
    for member in range(MEMBERS):
        chance = weight * (fold != member)
        rows = rng.choice(len(chance), DRAWS, p=chance / chance.sum())
        inputs = encode(_hide_use(features[rows], rng), mean, scale)
        members.append(_fit(inputs, silent[rows], int(rng.integers(2**31))))
    network = RiskNetwork(mean, scale, *map(np.stack, zip(*members, strict=True)))

    rows = np.flatnonzero(idle[:examples] < YEAR_DAYS)
    left_out = network.log_odds(features[rows])[fold[rows], np.arange(len(rows))]
    card = {
        "examples": examples,
        "repositories": windows["repo"].n_unique(),
        "seed": seed,
        "validation": _validation(expit(left_out[:, 1]), silent[rows, 1]),
    }
    return Weights(asdict(network), card, windows)


def _weights(part: Cases, share: float) -> np.ndarray:
    """Weigh a part's cases so that a source four times as large counts only twice as much."""
    weight = np.where(part.idle < YEAR_DAYS, 1, SILENT_WEIGHT)
    return share * weight / np.sqrt(weight.sum())


def _hide_use(features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    for columns in (STAR_COLUMNS, ISSUE_COLUMNS):
        features[rng.random(len(features)) < HIDE_USE, columns] = np.nan
    return features


def _fit(inputs: np.ndarray, silent: np.ndarray, seed: int) -> list[np.ndarray]:
    """Return one member's arrays, in the order of RiskNetwork's fields."""
    member = MLPClassifier(
        (UNITS,),
        alpha=PENALTY,
        batch_size=512,
        learning_rate_init=2e-3,
        max_iter=EPOCHS,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        member.fit(inputs.astype(np.float32), silent)
    (hidden, output), (hidden_bias, output_bias) = member.coefs_, member.intercepts_
    return [hidden, hidden_bias[None], output, output_bias[None]]


def _validation(chance: np.ndarray, silent: np.ndarray) -> dict[str, Any]:
    """Score a year's chances for left-out repositories that were developed in the year before."""
    high = chance >= RISK_FROM[HIGH]
    return {
        "cases": len(chance),
        "silent": round(float(silent.mean()), 3),
        "mean_chance": round(float(chance.mean()), 3),
        "auc": round(float(roc_auc_score(silent, chance)), 3),
        "high": int(high.sum()),
        "high_right": int(silent[high].sum()),
    }
