"""Pools the windows' losses, and compares each model with the best baseline."""

import numpy as np
import polars as pl

from models.evaluation.bootstrap import difference_interval
from models.evaluation.metrics import ks_distance
from models.evaluation.names import BASELINES, LOSSES

TRUTH = "truth"


def _gap_distances(gaps: pl.DataFrame) -> pl.DataFrame:
    table = gaps.pivot("model", index="seconds", values="count", aggregate_function="sum")
    table = table.sort("seconds").fill_null(0)
    models = [name for name in table.columns[1:] if name != TRUTH and TRUTH in table.columns]
    distances = [ks_distance(table[TRUTH].to_numpy(), table[name].to_numpy()) for name in models]
    return pl.DataFrame(
        [models, distances], {"model": pl.String, "gap_ks": pl.Float64}, orient="col"
    )


def _against_best(losses: pl.DataFrame, seed: int) -> pl.DataFrame:
    by_repo = (
        losses.group_by("model", "key").agg(pl.col(LOSSES).sum(), windows=pl.len()).sort("key")
    )
    parts = {
        name: part for (name,), part in sorted(by_repo.partition_by("model", as_dict=True).items())
    }
    sums = np.stack([part.select(LOSSES).to_numpy() for part in parts.values()])
    windows, names = parts[BASELINES[0]]["windows"].to_numpy(), list(parts)
    totals = sums.sum(axis=1)  # [models, losses]
    best = np.where(np.isin(names, BASELINES)[:, None], totals, np.inf).argmin(axis=0)
    of_best = np.take_along_axis(sums, best[None, None], axis=0)
    low, high = difference_interval(sums - of_best, windows, seed)
    return pl.DataFrame(
        {
            "model": model,
            "metric": loss,
            "best_baseline": names[best[j]],
            "ratio": totals[i, j] / totals[best[j], j] if totals[best[j], j] else None,
            "difference": (totals[i, j] - totals[best[j], j]) / windows.sum(),
            "difference_low": low[i, j],
            "difference_high": high[i, j],
        }
        for i, model in enumerate(names)
        for j, loss in enumerate(LOSSES)
    )


def compare(losses: pl.DataFrame, gaps: pl.DataFrame, seed: int) -> pl.DataFrame:
    """One row for each model and metric. Losses are means for one repository and window."""
    means = losses.group_by("model", maintain_order=True).agg(pl.col(*LOSSES, "cover80").mean())
    return (
        means.join(_gap_distances(gaps), on="model", how="left", maintain_order="left")
        .unpivot(index="model", variable_name="metric")
        .join(
            _against_best(losses, seed), on=["model", "metric"], how="left", maintain_order="left"
        )
        .with_columns(pl.selectors.float().round(9))
    )
