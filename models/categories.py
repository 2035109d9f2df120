"""One-hot columns for the commonest values of a category."""

import polars as pl


def commonest(values: pl.Series, most: int, at_least: int = 1) -> list[str]:
    """Return the `most` commonest values that occur `at_least` so often, the commonest first."""
    counts = values.drop_nulls().rename("value").value_counts().filter(pl.col("count") >= at_least)
    return counts.sort("count", "value", descending=[True, False])["value"].head(most).to_list()


def flags(column: str, values: list[str]) -> list[pl.Expr]:
    """Return a true-or-false column for each of some values of a column."""
    return [pl.col(column).eq_missing(value).alias(f"{column}_{value}") for value in values]
