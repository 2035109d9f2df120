import polars as pl

from tasks.paper.tables import verdicts


def test_verdicts_know_which_way_each_metric_points():
    rows = [
        (table, model, metric, value, None if model == "count-first" else 1.0)
        for table, model, *values in [
            (2, "no-event", 0.1, 5.0),
            (2, "paper", 0.3, 9.0),
            (2, "count-first", 0.4, 4.0),
            (3, "paper", 0.3, 9.0),
        ]
        for metric, value in zip(("type_map", "dtw"), values, strict=True)
    ]
    scores = pl.DataFrame(rows, ["table", "model", "metric", "value", "published"], orient="row")
    assert verdicts(scores) == [
        "Table 2: paper is the best of the paper's rows that were run, or tied, on 1 of 2 metrics.",
        "Table 2: an untrained row did as well as paper or better on: DTW.",
    ]
