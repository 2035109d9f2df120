from dataclasses import replace
from datetime import date, timedelta
from inspect import unwrap

import numpy as np
import polars as pl
import pytest

from models.errors import NotEnoughData
from models.pretrained.weights import WeightsFiles
from storage.corpus import from_daily_counts
from tasks.runtime.result import Result
from tasks.watch.pretraining import pretrain_risk

FIRST, DAYS, REPOS = date(2020, 1, 1), 1500, 100


@pytest.fixture(scope="module")
def dataset():
    """Repositories that are pushed to weekly until a random day, and never again."""
    rng = np.random.default_rng(0)
    repo, day = np.divmod(np.arange(REPOS * DAYS), DAYS)
    alive = day < rng.integers(100, 2 * DAYS, REPOS)[repo]
    table = pl.DataFrame(
        {"repo": repo, "day": day, "pushes": alive & (rng.random(len(day)) < 1 / 7)}
    )
    table = table.select(
        repo=pl.format("o/r{}", "repo"),
        day=pl.lit(FIRST) + pl.duration(days="day"),
        pushes=pl.col("pushes").cast(pl.Int32),
    )
    return from_daily_counts("made-up", table)


@pytest.fixture
def pretrained(tmp_path, monkeypatch):
    monkeypatch.setattr("models.watch.pretraining.DRAWS", 5_000)

    def pretrained(dataset):
        dataset.save(tmp_path)
        unwrap(pretrain_risk)(tmp_path, [Result.of(tmp_path)], 0)
        return WeightsFiles.find("risk", tmp_path).load()

    return pretrained


def test_the_network_learns_what_holds_for_repositories_that_it_left_out(dataset, pretrained):
    validation = pretrained(dataset).card["validation"]
    assert validation["auc"] > 0.7
    assert validation["high_right"] / validation["high"] > 2 * validation["silent"]


def test_windows_that_were_selected_for_survival_are_not_learned(dataset, pretrained):
    chosen_on, collected = FIRST + timedelta(300), FIRST + timedelta(1300)
    last_day = pl.when(pl.col("repo") == "o/r0").then(collected).otherwise("last_day")
    listed = replace(
        dataset,
        chosen=dataset.coverage.select("repo", chosen_on=chosen_on),
        coverage=dataset.coverage.with_columns(last_day=last_day),
    )
    seen = pretrained(listed).seen
    assert chosen_on <= seen["first_day"].min() < seen["last_day"].max() <= collected


def test_data_without_a_year_of_development_is_refused(dataset, pretrained):
    with pytest.raises(NotEnoughData, match="observed for a year"):
        pretrained(dataset.before(FIRST + timedelta(300)))
