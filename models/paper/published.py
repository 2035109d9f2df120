"""Tables 2 to 4 of "GitEvolve: Predicting the Evolution of GitHub Repositories", as printed."""

import polars as pl

_LABELS = ("map", "bleu1", "bleu2", "bleu3", "bleu4")
TYPE_METRICS = tuple(f"type_{name}" for name in _LABELS)
METRICS = (*TYPE_METRICS, "dtw", *(f"group_{name}" for name in _LABELS), "count_mae")

# The paper prints Table 2's DTW in thousands of hours. Here it is in hours, as in Table 3.
_TABLES: dict[int, dict[str, tuple[float, ...]]] = {
    2: {
        "random": (0.04, 0.03, 0.16, 0.00, 0.00, 14_600, 0.42, 0.01, 0.04, 0.00, 0.00, 22.8),
        "previous": (0.41, 0.03, 0.16, 0.07, 0.07, 4_637_000, 0.40, 0.01, 0.04, 0.06, 0.06, 14_469),
        "no-event": (0.40, 0.03, 0.16, 0.00, 0.00, 70, 0.01, 0.40, 0.04, 0.00, 0.00, 2.1),
        "baseline": (0.04, 0.03, 0.16, 0.15, 0.11, 30_000, 0.01, 0.01, 0.04, 0.05, 0.06, 161.8),
        "no-embedding": (0.47, 0.85, 0.17, 0.16, 0.13, 700, 0.45, 0.83, 0.06, 0.08, 0.09, 7.1),
        "no-activity": (0.47, 0.84, 0.17, 0.17, 0.15, 1200, 0.45, 0.82, 0.06, 0.08, 0.09, 10.4),
        "repo-index": (0.45, 0.84, 0.13, 0.14, 0.13, 1330, 0.45, 0.85, 0.06, 0.09, 0.10, 9.5),
        "repo-profile": (0.46, 0.85, 0.15, 0.16, 0.14, 620, 0.45, 0.85, 0.07, 0.08, 0.09, 8.5),
        "no-marker": (0.04, 0.04, 0.16, 0.16, 0.14, 10_900, 0.01, 0.02, 0.08, 0.09, 0.10, 260.6),
        "paper": (0.46, 0.85, 0.16, 0.18, 0.16, 280, 0.46, 0.85, 0.08, 0.11, 0.12, 5.0),
    },
    3: {
        "baseline": (0.49, 0.69, 0.59, 0.43, 0.42, 931, 0.16, 0.26, 0.28, 0.29, 0.32),
        "no-embedding": (0.80, 0.86, 0.46, 0.47, 0.40, 162, 0.78, 0.80, 0.23, 0.29, 0.32),
        "no-activity": (0.80, 0.86, 0.50, 0.47, 0.43, 130, 0.78, 0.80, 0.23, 0.27, 0.28),
        "repo-index": (0.80, 0.85, 0.46, 0.47, 0.40, 176, 0.78, 0.81, 0.22, 0.27, 0.31),
        "repo-profile": (0.81, 0.86, 0.47, 0.47, 0.41, 150, 0.78, 0.80, 0.24, 0.30, 0.31),
        "no-marker": (0.49, 0.68, 0.57, 0.48, 0.47, 898, 0.15, 0.28, 0.23, 0.30, 0.32),
        "paper": (0.82, 0.87, 0.48, 0.48, 0.41, 129, 0.78, 0.82, 0.31, 0.31, 0.32),
    },
    4: {
        "single-task-no-groups": (0.07, 0.11, 0.30, 0.27, 0.21),
        "single-task": (0.80, 0.85, 0.49, 0.45, 0.41),
    },
}
_POPULARITY_MAE = {2: 1.19, 3: 0.85}  # from the text of Section 7


def published() -> pl.DataFrame:
    """Return the printed values: table, model, metric, published."""
    rows = [
        (table, model, metric, value)
        for table, models in _TABLES.items()
        for model, values in models.items()
        for metric, value in zip(METRICS, values, strict=False)
    ]
    rows += [(table, "paper", "popularity_mae", value) for table, value in _POPULARITY_MAE.items()]
    schema = {"table": pl.Int64, "model": pl.String, "metric": pl.String, "published": pl.Float64}
    return pl.DataFrame(rows, pl.Schema(schema), orient="row")
