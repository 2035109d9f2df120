import polars as pl

from models.paper.settings import PaperSettings
from tasks.paper.inputs import paper_groups
from tasks.paper.tables import verdicts
from tasks.runtime.stage import Result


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


def test_users_are_grouped_by_profile_alone_once_half_of_them_have_one(tmp_path):
    pl.DataFrame({"actor": ["a", "a", "b", "c", "d", None]}).write_parquet(
        tmp_path / "events.parquet"
    )

    def by_behaviour(followers, **settings):
        pl.DataFrame({"followers": followers}).write_parquet(tmp_path / "users.parquet")
        return paper_groups(PaperSettings(**settings), Result(tmp_path, "")).behaviour

    assert by_behaviour([3, None])
    assert not by_behaviour([3, 0])
    assert not by_behaviour([3, None], grouping="profile")
    assert by_behaviour([3, 0], grouping="behaviour")
