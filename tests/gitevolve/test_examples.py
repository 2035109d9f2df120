import re
from pathlib import Path

import polars as pl

from models.simulator.events import training
from tests.models.popularity.panels import drifting, table_of

PAGE = Path(__file__).parents[2] / "docs/python.md"


def test_the_manuals_examples_run(workspace, monkeypatch):
    monkeypatch.chdir(workspace.parent)
    monkeypatch.setattr(training, "VALIDATION_BATCHES", 1)
    monkeypatch.setattr(training, "CHUNKS_A_BATCH", 2)
    table_of(drifting(2, 200)).write_csv("counts.csv")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
        exec(example, names)

    scores = names["scores"].filter(metric="count_crps")
    crps = dict(scores.select("model", "value").rows())
    assert max(crps["count-first"], crps["last-quarter"]) < crps["silence"]
    means = names["losses"].group_by("model").agg(value=pl.mean("count_crps").round(9))
    assert dict(means.rows()) == crps
    assert names["expected"]["repo"].n_unique() == 2
