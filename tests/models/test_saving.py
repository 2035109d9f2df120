from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
import torch

from models.saving import load, save
from models.simulator.events.network import EventNetwork


@dataclass
class Learned:
    table: pl.DataFrame
    numbers: np.ndarray
    network: EventNetwork


def learned():
    torch.manual_seed(0)
    return Learned(pl.DataFrame({"a": [1]}), np.eye(2), EventNetwork(torch.ones(4, 3), 2, 4))


def test_equal_values_are_equal_bytes_and_load_as_they_were(tmp_path):
    for stem in "ab":
        save(learned(), tmp_path / stem)
    for suffix in (".json", ".npz", "-0.parquet"):
        assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()
    loaded, original = load(Learned, tmp_path / "a"), learned()
    assert loaded.table.equals(original.table)
    torch.testing.assert_close(loaded.network.state_dict(), original.network.state_dict())


def test_a_pickled_array_is_refused(tmp_path):
    save(np.zeros(1), tmp_path / "a")
    np.savez(tmp_path / "a.npz", np.array([print]), **{"0": np.array([print])})
    with pytest.raises(ValueError, match="allow_pickle=False"):
        load(np.ndarray, tmp_path / "a")
