"""How a model's losses stand against the best baseline's."""

import polars as pl

# Resampling fewer repository-windows than this says little about chance.
FEW_WINDOWS = 30


def standings(metrics: pl.DataFrame, model: str) -> pl.DataFrame:
    """Its losses, each with a `verdict`, and the ratio's interval as `low` and `high`."""
    best = metrics.select("metric", best_baseline="model", best_value="value")
    verdict = (
        pl.when(pl.col("best_baseline") == model)
        .then(pl.lit("best baseline"))
        .when(pl.col("difference") >= 0)
        .then(pl.lit("lost"))
        .when((pl.col("difference_high") >= 0) | (pl.col("scored") < FEW_WINDOWS))
        .then(pl.lit("unsure"))
        .otherwise(pl.lit("won"))
    )
    scale = pl.when(pl.col("best_value") > 0).then("best_value")
    return (
        metrics.filter(model=model)
        .join(best, on=["metric", "best_baseline"], maintain_order="left")
        .with_columns(
            verdict=verdict,
            low=1 + pl.col("difference_low") / scale,
            high=1 + pl.col("difference_high") / scale,
        )
    )
