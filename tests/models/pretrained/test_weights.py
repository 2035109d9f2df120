from datetime import date

import numpy as np
import polars as pl
import pytest

from models.errors import NotEnoughData
from models.pretrained.weights import SEEN, Weights, WeightsFiles


def spans(*rows):
    days = [(repo, date(2020, 1, first), date(2020, 1, last)) for repo, first, last in rows]
    return pl.DataFrame(days, list(SEEN), orient="row")


@pytest.fixture
def saved(tmp_path):
    seen = spans(("A/one", 5, 8), ("a/one", 9, 10), ("a/two", 1, 31))
    Weights({"w": np.arange(3.0)}, {"seed": 7}, seen).save(tmp_path, "counts")
    return tmp_path


def test_weights_come_back_as_they_were_saved(saved):
    weights = WeightsFiles.find("counts", saved).load()
    assert weights.arrays["w"].tolist() == [0, 1, 2]
    assert weights.card == {"seed": 7}
    assert weights.seen.equals(spans(("a/one", 5, 10), ("a/two", 1, 31)))


def test_overlap_counts_windows_that_share_a_repository_and_a_day(saved):
    weights = WeightsFiles.find("counts", saved).load()
    windows = spans(("a/ONE", 1, 4), ("a/ONE", 10, 12), ("a/ONE", 11, 20), ("b/other", 1, 31))
    [note] = weights.overlap(windows).notes()
    assert "1 of the 4 scored windows (25%, in 1 repository)" in note
    assert weights.overlap(windows[2:]).notes() == []


def test_missing_and_damaged_weights_are_named(saved):
    with pytest.raises(NotEnoughData, match=r"has no popularity\.npz"):
        WeightsFiles.find("popularity", saved)
    arrays = saved / "counts.npz"
    arrays.write_bytes(arrays.read_bytes()[:50])
    with pytest.raises(NotEnoughData, match="damaged"):
        WeightsFiles.find("counts", saved).load()
