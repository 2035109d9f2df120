from typing import get_args

import polars as pl
import pytest

from models.paper.published import published
from models.paper.variants import Row
from tests.flows.simulation import SMALL, before, day, write_table

TINY = {"epochs": 1, "batch": 64, "window": 3, "first-lstm": 4, "second-lstm": 4, "embedding": 4}
PAPER = [
    *(word for name, value in TINY.items() for word in (f"--paper.{name}", value)),
    *("--paper.most-events", 30, "--origin", day(100), "--workers", 1, *SMALL),
]


def test_every_row_runs_and_evaluate_has_the_same_paper_model(cli, tmp_path):
    cli("ingest", write_table(tmp_path / "events.parquet"))
    assert "--since and --origin" in cli("reproduce", fails=True).err
    assert "past the data" in cli("reproduce", "--origin", day(110), fails=True).err

    ran = cli("reproduce", "--since", day(0), *PAPER, "--out", "out")
    tables = pl.read_parquet("out/tables.parquet")
    assert set(tables["model"]) == set(get_args(Row))
    assert set(tables.filter(model="count-first")["table"]) == {2, 3}
    assert tables["value"].is_finite().all(ignore_nulls=False)
    assert tables["published"].count() == published().height == 10 * 12 + 7 * 11 + 2 * 5 + 2
    [mae] = tables.filter(model="no-event", metric="count_mae")["value"]
    events = pl.read_parquet("events.parquet").filter(~before(100), before(116))
    assert mae == pytest.approx(events.height / 8, abs=1)  # but for markers
    assert f"| {mae:.1f} (2.10) |" in (tmp_path / "out/tables.md").read_text()
    assert "different data" in ran.out
    assert len(list((tmp_path / "out").glob("*.png"))) == 5

    ran = cli("evaluate", "--model", "paper", "--windows", 1, *PAPER, "--out", "scored")
    assert {"train paper", f"sample {day(100)} paper"} <= set(ran.cached)
    paths = pl.read_parquet("scored/paths.parquet")
    assert paths.equals(pl.read_parquet("out/paths.parquet").filter(model="paper"))
    assert paths.group_by(pl.exclude("path")).agg(pl.col("path").n_unique())["path"].min() == 10
