from inspect import unwrap

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from models.errors import NotEnoughData
from storage.corpus import from_daily_counts
from tasks.popularity.pretraining import daily_table, pretrain_popularity
from tasks.runtime.result import Result
from tests.models.popularity.panels import drifting, table_of


def test_a_data_set_gives_back_its_zeros_and_its_unobserved_days():
    panel = drifting(3, 40)
    panel.counts[0, 5:9] = 0
    panel.counts[1, 10:20, 0] = float("nan")
    table = table_of(panel).with_columns(pushes=1)
    found = daily_table(from_daily_counts("counts", table), seed=0)
    assert_frame_equal(found, table.drop("pushes"), check_row_order=False, check_dtypes=False)


def test_data_without_stars_or_forks_is_refused(tmp_path):
    pushes = table_of(drifting(2, 200)).select("repo", "day", pushes=pl.col("stars"))
    from_daily_counts("pushes", pushes).save(tmp_path)
    with pytest.raises(NotEnoughData, match="No data set has stars or forks"):
        unwrap(pretrain_popularity)(tmp_path, [Result.of(tmp_path)], seed=0)
