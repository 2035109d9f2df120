"""How a model's losses stand against the best baseline's."""

import polars as pl

from models.registry import BASELINES

# Resampling fewer repository-windows than this says little about chance.
FEW_WINDOWS = 30
BETTER, WORSE, UNCLEAR, UNTESTED, BEST_BASELINE = (
    "better",
    "worse",
    "unclear",
    "untested",
    "best baseline",
)


def standings(metrics: pl.DataFrame, model: str) -> pl.DataFrame:
    """Return the model's losses, each with a `verdict` and its ratio's `low` and `high` bounds.

    A lead and a loss are judged alike: either is `unclear` unless its 95% interval excludes zero.
    A loss that has no interval is `untested`.
    """
    best = metrics.select("metric", best_baseline="model", best_value="value")
    rules = {
        BEST_BASELINE: pl.col("best_baseline") == model,
        UNTESTED: pl.col("difference_low").is_null(),
        UNCLEAR: pl.col("scored") < FEW_WINDOWS,
        BETTER: pl.col("difference_high") < 0,
        WORSE: pl.col("difference_low") > 0,
    }
    verdicts = (pl.when(holds).then(pl.lit(name)) for name, holds in rules.items())
    scale = pl.when(pl.col("best_value") > 0).then("best_value")
    return (
        metrics.filter(model=model)
        .with_columns(best_baseline=pl.coalesce("best_baseline", _best_at_gaps(metrics)))
        .join(best, on=["metric", "best_baseline"], maintain_order="left")
        .drop_nulls("value")
        .with_columns(
            verdict=pl.coalesce(*verdicts, pl.lit(UNCLEAR)),
            ratio=pl.coalesce("ratio", pl.col("value") / scale),
            low=1 + pl.col("difference_low") / scale,
            high=1 + pl.col("difference_high") / scale,
        )
    )


def _best_at_gaps(metrics: pl.DataFrame) -> pl.Expr:
    """Name the best baseline for `gap_ks`, which is no mean and so comes without a comparison."""
    rivals = metrics.filter(pl.col("model").is_in(BASELINES), metric="gap_ks").drop_nulls("value")
    best = rivals.sort("value", "model")["model"].first()
    return pl.when(pl.col("metric") == "gap_ks").then(pl.lit(best, pl.String))
