"""Compares each model's losses with the best baseline's, and says how sure the difference is."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

RESAMPLES = 1000


def difference_interval(differences: np.ndarray, cases: np.ndarray, seed: int) -> np.ndarray:
    """Return the 95% interval [2, ...] of a mean difference, by resampling whole repositories.

    `differences` [..., repos, losses] holds each repository's sums over its number of `cases`.
    """
    rng, n = np.random.default_rng(seed), len(cases)
    picks = (np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(RESAMPLES))
    means = np.stack([pick @ differences / (pick @ cases) for pick in picks])
    return np.quantile(means, [0.025, 0.975], axis=0)


def against_best_baseline(
    losses: pl.DataFrame,
    metrics: Sequence[str],
    baselines: Collection[str],
    seed: int,
    repo: str = "key",
) -> pl.DataFrame:
    """Return each model's mean of each metric, beside that of the best baseline for the metric.

    `losses` has a row for each `model` and case, with a column for each metric, and the case's
    repository in the column that `repo` names. All models have the same cases. The result has
    model, metric, value, best_baseline, ratio, difference, difference_low and difference_high.
    """
    names = losses["model"].unique(maintain_order=True).to_list()
    by_repo = losses.group_by("model", repo).agg(pl.col(metrics).sum(), cases=pl.len())
    by_repo = by_repo.sort(pl.col("model").cast(pl.Enum(names)), repo)
    sums = by_repo.select(metrics).to_numpy(order="c").reshape(len(names), -1, len(metrics))
    cases, totals = by_repo["cases"].to_numpy()[: sums.shape[1]], sums.sum(axis=1)
    rivals = np.array([names.index(name) for name in sorted(baselines)])
    best = rivals[totals[rivals].argmin(axis=0)]
    of_best = np.take_along_axis(sums, best[None, None], axis=0)
    low, high = difference_interval(sums - of_best, cases, seed)
    return pl.DataFrame(
        {
            "model": model,
            "metric": metric,
            "value": totals[i, j] / cases.sum(),
            "best_baseline": names[best[j]],
            "ratio": totals[i, j] / totals[best[j], j] if totals[best[j], j] else None,
            "difference": (totals[i, j] - totals[best[j], j]) / cases.sum(),
            "difference_low": low[i, j],
            "difference_high": high[i, j],
        }
        for i, model in enumerate(names)
        for j, metric in enumerate(metrics)
    ).cast({"ratio": pl.Float64})
