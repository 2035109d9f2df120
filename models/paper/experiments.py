"""Scores a model's sequences in the paper's two experiments."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from models.history.tokens import Triples
from models.history.vocabulary import HOUR_SECONDS
from models.paper import metrics
from models.paper.truth import Truth

Precision = Callable[[np.ndarray, np.ndarray], float]
Scores = dict[str, float | None]


def _by_repo(sequences: pl.DataFrame, repos: np.ndarray) -> Iterator[Triples]:
    triples = Triples(*(sequences[name].to_numpy() for name in Triples._fields))
    bounds = sequences["repo"].to_numpy().searchsorted([repos, repos + 1])
    return (triples.take(slice(first, end)) for first, end in bounds.T)


def _labels(name: str, predicted: np.ndarray, truth: np.ndarray, precision: Precision) -> Scores:
    bleus = {f"{name}_bleu{k}": metrics.bleu(predicted, truth, k) for k in range(1, 5)}
    return {f"{name}_map": precision(predicted, truth), **bleus}


def _scores(predicted: Triples, truth: Triples, precision: Precision) -> Scores:
    return {
        **_labels("type", predicted.type, truth.type, precision),
        "dtw": metrics.warping_distance(predicted.delay / HOUR_SECONDS, truth.delay / HOUR_SECONDS),
        **_labels("group", predicted.group, truth.group, precision),
        "count_mae": metrics.count_error(predicted.type, truth.type),
        "popularity_mae": metrics.popularity_error(predicted.type, truth.type),
    }


def _means(
    sequences: pl.DataFrame, truth: Truth, repos: np.ndarray, precision: Precision
) -> pl.DataFrame:
    """Return each metric, its mean value, and the number of repositories that it is a mean over."""
    pairs = zip(_by_repo(sequences, repos), _by_repo(truth.sequences, repos), strict=True)
    table = pl.DataFrame([_scores(*pair, precision) for pair in pairs], infer_schema_length=None)
    long = table.cast(pl.Float64).unpivot(variable_name="metric")
    return long.group_by("metric", maintain_order=True).agg(
        pl.col("value").mean().round(9), repos=pl.col("value").count()
    )


def simulation_scores(simulated: pl.DataFrame, truth: Truth) -> pl.DataFrame:
    """Return the metrics of Table 2 for simulated sequences."""
    return _means(simulated, truth, truth.repos, metrics.average_precision)


def single_event_scores(predicted: Triples, truth: Truth) -> pl.DataFrame:
    """Return the metrics of Tables 3 and 4, over the repositories with a token to predict."""
    repos = np.unique(truth.sequences["repo"])
    scores = _means(truth.predicted(predicted), truth, repos, metrics.macro_precision)
    return scores.filter(pl.col("metric") != "count_mae")
