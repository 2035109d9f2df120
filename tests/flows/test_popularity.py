import runpy
from datetime import UTC, date, datetime
from inspect import unwrap

import polars as pl
import pytest

from flows.popularity import _history
from flows.settings.popularity import PopularitySettings
from storage.cohort import Cohort
from storage.errors import InputError
from storage.schema import DAILY, REPO_FACTS, Batch
from storage.store import cohorts
from storage.store.store import Store
from storage.synthetic.activity import generate
from storage.tables.events import read_events
from storage.workspace import Workspace
from tasks.popularity import counts as counting
from tasks.popularity.files import load_counts
from tasks.runtime.result import Result
from tests.models.popularity.panels import drifting, panel_of, table_of
from tests.shared_data import shared

TODAY = date(2026, 1, 1)


def from_table(tmp_path, table, cohort=None, listed=()):
    table.write_csv(tmp_path / "counts.csv")
    arguments = cohort or Cohort(), list(listed), TODAY, 100, 3, 0
    unwrap(counting.table_counts)(tmp_path, tmp_path / "counts.csv", None, *arguments)
    counts = load_counts(Result.of(tmp_path))
    return counts.panel, counts.notes


def test_counts_are_backtested_forecast_and_cached(cli, tmp_path):
    counts = drifting(3, 200).counts
    counts[1, 50, 0] = -40
    counts[..., 1] = 1
    panel = panel_of(counts)
    table_of(panel).write_csv("counts.csv")
    command = "popularity", "--counts", "counts.csv", "--top", 2, "--steps", 2, "--workers", 1
    ran = cli(*command, "--model", "lstm", "--model", "arima", "--out", "first", "--verbose")

    future = pl.read_parquet("first/forecasts.parquet").filter("future")
    assert dict(future.group_by("model").agg(pl.n_unique("repo")).rows()) == {
        "lstm": 3,
        "last": 3,
        "median5": 3,
        "arima": 2,
    }
    assert set(future["bin_start"]) == {date(2023, 7, 20), date(2023, 7, 30)}
    assert "count as zero: 1, taking back 40." in ran.out
    assert "arima could not fit 2 series" in ran.out
    assert "Forks, the next bin: the simple rule last made no error" in ran.out
    year = pl.read_parquet("first/totals.parquet").filter("future", model="lstm", days=365)
    assert f"{year['forecast'].max():,.0f} (" in ran.out

    again = cli(*command, "--model", "lstm", "--out", "second")
    assert again.computed == ["score popularity", "report"]


def test_the_store_feeds_the_paper_model(cli):
    events = generate(repos=4, days=160, events=20_000)
    events.write_parquet("events.parquet")
    Store(cli.workspace).add(read_events(cli.workspace.root.parent / "events.parquet"))
    cli("popularity", "--model", "paper-lstm", "--top", 3, "--workers", 1, "--out", "out")

    forecasts = pl.read_parquet("out/forecasts.parquet").filter(model="paper-lstm", future=False)
    assert forecasts["repo"].n_unique() == 3
    assert not forecasts["fallback"].any()
    for row in forecasts.filter(step=1).iter_rows(named=True):
        days = (pl.col("created_at").dt.date() - row["bin_start"]).dt.total_days()
        kind = {"stars": "WatchEvent", "forks": "ForkEvent"}[row["signal"]]
        happened = events.filter(days.is_between(0, 9), repo=row["repo"], type=kind)
        assert row["actual"] == happened.height


def test_real_scores_agree_with_an_outside_scorer(cli):
    counts = shared("data/popularity/ranking-2022-2024.parquet")
    score = runpy.run_path(shared("tools/score_popularity.py"))["score"]
    cli("popularity", "--counts", counts, "--model", "last", "--workers", 1, "--out", "out")

    ours = pl.read_parquet("out/metrics.parquet").filter(step=1)
    theirs = score(counts, "out/forecasts.parquet").rename({"cover80": "coverage"})
    for row in ours.filter(pl.col("metric") != "mase").iter_rows(named=True):
        # The scorer makes the baselines' point forecasts for itself.
        model = f"({row['model']})" if row["metric"] in ("rmse", "mae") else row["model"]
        expected = theirs.filter(model=model, signal=row["signal"])[row["metric"]].item()
        assert row["value"] == pytest.approx(expected)


def test_a_cohort_narrows_a_table(tmp_path):
    table = table_of(drifting(4, 150))
    cohort = Cohort(owner=["OWNER1"], repo=["https://github.com/Owner0/repo002"])
    panel, notes = from_table(tmp_path, table, cohort, listed=["no/such"])
    assert panel.repos == ["owner0/repo002", "owner1/repo001", "owner1/repo003"]
    assert notes == ["Listed repositories that counts.csv lacks: 1."]
    assert len(from_table(tmp_path, table, Cohort(sample=2))[0].repos) == 2
    with pytest.raises(InputError, match="a/typo"):
        from_table(tmp_path, table, Cohort(repo=["a/typo"]))


def test_too_many_repository_days_are_refused(tmp_path):
    table = pl.DataFrame({"repo": [f"a/{n}" for n in range(3000)], "stars": 1}).join(
        pl.DataFrame({"day": [date(2010, 1, 1), date(2025, 1, 1)]}), how="cross"
    )
    with pytest.raises(InputError, match="Choose at most 1,824"):
        from_table(tmp_path, table)


def test_a_large_store_is_narrowed_on_the_bins_before_the_scored_ones(tmp_path, monkeypatch):
    days = pl.date_range(date(2023, 1, 1), date(2023, 7, 19), eager=True).to_list()
    stars = {"a/steady": days, "a/late": [days[0], *days[170:] * 20], "a/quiet": days[::50]}
    rows = [(repo, day) for repo, starred in stars.items() for day in starred]
    pl.DataFrame(rows, ["repo", "created_at"], orient="row").with_columns(
        type=pl.lit("WatchEvent"), actor=pl.format("user{}", pl.int_range(pl.len()))
    ).write_csv(tmp_path / "events.csv")
    workspace = Workspace(tmp_path / "workspace")
    Store(workspace).add(read_events(tmp_path / "events.csv"))
    monkeypatch.setattr(cohorts, "MAX_UNCHOSEN_REPOS", 2)
    monkeypatch.setattr(counting, "LARGE_STORE_POOL", 2)

    unwrap(counting.stored_counts)(tmp_path, workspace, Cohort(), [], TODAY, 100, 3, 0)
    assert load_counts(Result.of(tmp_path)).top == ["a/steady", "a/quiet"]


def test_a_plain_cohort_keeps_the_default_top():
    cohort = PopularitySettings(cohort=Cohort(owner=["a"])).cohort
    assert (cohort.top, cohort.pool) == (100, Cohort(owner=["a"]))


def test_a_signal_that_was_never_observed_is_named(tmp_path):
    panel, [note] = from_table(tmp_path, table_of(drifting(1, 150)).with_columns(stars=None))
    assert panel.signals == ["forks"]
    assert note.startswith("Stars were never observed")


def test_a_total_that_the_store_knows_is_brought_forward_to_the_end(tmp_path):
    days = pl.date_range(date(2023, 1, 1), date(2023, 7, 19), eager=True)
    daily = pl.DataFrame({"repo": "a/b", "type": "WatchEvent", "day": days, "count": 2})
    observed = {"observed_at": datetime(2023, 7, 9, 23, tzinfo=UTC), "timeless": True}
    workspace = Workspace(tmp_path / "workspace")
    Store(workspace).add(
        Batch(
            "stars",
            "api",
            daily=pl.DataFrame(daily.to_dicts(), DAILY),
            repo_facts=pl.DataFrame([{"repo": "a/b", "stars": 900, **observed}], REPO_FACTS),
        )
    )
    unwrap(counting.stored_counts)(tmp_path, workspace, Cohort(), [], TODAY, 100, 3, 0)
    assert load_counts(Result.of(tmp_path)).current.rows() == [("a/b", "stars", 920)]


def test_star_counts_alone_give_the_paper_model_no_users(tmp_path):
    days = pl.date_range(date(2024, 1, 1), date(2024, 12, 31), eager=True)
    rows = [{"repo": "o/a", "type": "WatchEvent", "day": day, "count": 3} for day in days]
    settings = PopularitySettings(workspace=tmp_path / "workspace")
    Store(settings.space).add(Batch("stars", "api", daily=pl.DataFrame(rows, DAILY)))
    unwrap(counting.stored_counts)(tmp_path, settings.space, Cohort(), [], TODAY, 100, 3, 0)
    assert _history(Result.of(tmp_path), settings) is None
