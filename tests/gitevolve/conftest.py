from datetime import date

import polars as pl
import pytest

from models.repos import sage
from storage.store.store import Store
from storage.synthetic.activity import generate
from storage.tables.events import read_events
from storage.workspace import Workspace


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """Generated events of six repositories of tidyverse, from 2025 until March 2026."""
    folder = tmp_path_factory.mktemp("python")
    events = generate(6, 440, seed=2, start=date(2025, 1, 1), events=4000)
    name = "tidyverse/r" + pl.col("repo_id").rank("dense").cast(pl.String)
    table = events.select("type", "action", "actor", "created_at", repo=name)
    table.write_parquet(folder / "events.parquet")
    space = Workspace(folder / "gitevolve-workspace")
    Store(space).add(read_events(folder / "events.parquet"))
    return space.root


@pytest.fixture(autouse=True)
def brief_embedding(monkeypatch):
    monkeypatch.setattr(sage, "STEPS", 2)
