import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import gitevolve
import models
from flows.cli.main import run
from tests.flows.simulation import SMALL, before, day, stages_of, write_table
from tests.shared_data import shared

NETWORKS = {"train counts", "train events"}
LEARNED = {"group users", "embed repositories", *NETWORKS}
ORIGIN = ("--origin", day(100))


@pytest.fixture(scope="module")
def first_run(prefect_server, tmp_path_factory):
    """A workspace in which `simulate` has run once, with its results in the folder `out`."""
    folder = tmp_path_factory.mktemp("first")
    space = ("--workspace", folder / "workspace")
    for command in (
        ("ingest", write_table(folder / "all.parquet"), *space),
        ("simulate", *ORIGIN, *SMALL, *space, "--out", folder / "out"),
    ):
        assert run([str(word) for word in command]) == 0
    return folder


@pytest.fixture
def again(cli, first_run, in_process):
    """Simulates in that workspace. Gives the stages computed, and if the paths are the same."""

    def again(*options, workspace=first_run / "workspace"):
        ran = cli("simulate", *options, "--workspace", workspace, "--out", "out")
        paths, first = (pl.read_parquet(f"{at}/out/paths.parquet") for at in (".", first_run))
        return stages_of(ran.computed), paths.equals(first)

    return again


def test_a_run_writes_its_paths_groups_and_embeddings(first_run):
    paths, groups, embeddings = (
        pl.read_parquet(first_run / f"out/{name}.parquet")
        for name in ("paths", "groups", "embeddings")
    )
    events = pl.read_parquet(first_run / "all.parquet").filter(before(100))
    assert paths["created_at"].dt.date().is_between(day(100), day(115)).all()
    assert set(groups["actor"]) == set(events["actor"].drop_nulls())
    assert set(embeddings["repo"]) == set(events["repo"])


def test_python_gives_the_paths_that_the_command_gives(first_run):
    history = gitevolve.load_history(first_run / "workspace", before=day(100))
    model = gitevolve.CountFirst(training={"epochs": 1, "width": 8}).fit(history)
    written = pl.read_parquet(first_run / "out/paths.parquet").drop("model", "origin")
    assert model.sample(history, paths=10).equals(written)


def test_a_second_run_computes_nothing(again):
    assert again(*ORIGIN, *SMALL) == (set(), True)


def test_lost_weights_are_trained_again_and_nothing_else_is(again, first_run):
    for weights in (first_run / "workspace").glob("cache/**/events.npz"):
        weights.unlink()
    assert again(*ORIGIN, *SMALL) == ({"train events"}, True)


def test_a_wider_lstm_keeps_the_groups_the_embeddings_and_the_count_head(again):
    computed, same = again(*ORIGIN, *SMALL[:2], "--training.width", 6, *SMALL[4:])
    assert computed & LEARNED == {"train events"}
    assert not same


def test_a_later_origin_can_reuse_the_trained_model(again):
    computed, _ = again("--origin", day(110), "--trained-before", day(100), *SMALL)
    assert "sample" in computed
    assert not computed & LEARNED
    assert pl.read_parquet("out/watchlist.parquet")["previous_origin"].dt.date()[0] == day(100)


def test_a_store_that_ends_at_the_origin_gives_the_same_forecast(cli, again, first_run, tmp_path):
    cli("ingest", write_table(tmp_path / "cut.parquet", keep=before(100)))
    computed, same = again(*ORIGIN, *SMALL, "--workers", 1, workspace=cli.workspace.root)
    assert computed >= LEARNED
    assert same
    assert Path("out/watchlist.csv").read_bytes() == (first_run / "out/watchlist.csv").read_bytes()


def test_data_after_the_origin_is_only_selected_again(cli, again, first_run, tmp_path):
    later = write_table(tmp_path / "later.parquet", days=150, keep=~before(120))
    cli("ingest", later, "--workspace", first_run / "workspace")
    assert again(*ORIGIN, *SMALL) == ({"end of the data", "history"}, True)


def test_new_data_before_the_origin_is_forecast_from(cli, again, tmp_path):
    cli("ingest", write_table(tmp_path / "events.parquet"))
    replay = (*ORIGIN, "--model", "replay", "--paths", 1)
    again(*replay, workspace=cli.workspace.root)
    Path("one.csv").write_text(f"repo,type,actor,created_at\nnew/repo,Push,u,{day(95)}T10:00:00Z\n")
    cli("ingest", "one.csv")
    assert "sample" in again(*replay, workspace=cli.workspace.root)[0]


def test_changed_model_code_is_noticed_and_a_run_is_quiet(cli, tmp_path):
    cli("ingest", write_table(tmp_path / "events.parquet"))
    cli("simulate", *SMALL, "--out", "first")
    edited = tmp_path / "edited"
    for package in ("flows", "tasks", "models", "storage"):
        shutil.copytree(Path(models.__file__).parents[1] / package, edited / package)
    with (edited / "models/counts/distribution.py").open("a") as source:
        source.write("STRATA = 3\n")
    ran = subprocess.run(
        [sys.executable, "-c", "from flows.cli.main import main; main()", "simulate"]
        + [str(word) for word in (*SMALL, "--out", "second")],
        env={**os.environ, "PYTHONPATH": str(edited)},
        capture_output=True,
        text=True,
        check=True,
    )
    first, second = (pl.read_parquet(f"{out}/paths.parquet") for out in ("first", "second"))
    assert not first.equals(second)
    assert len(list(cli.workspace.cache.glob("**/events.npz"))) == 1
    assert all(line.endswith(" ...") for line in ran.stderr.splitlines())


def test_the_forecast_of_one_repository_sums_up_its_paths(cli, tmp_path):
    table = write_table(tmp_path / "events.parquet")
    cli("ingest", table)
    repo = pl.read_parquet(table)["repo"].mode()[0]
    cohort = ("--repo", repo.upper(), "--repo", "https://github.com/no/Such")
    ran = cli("simulate", *cohort, *SMALL, "--out", "out")
    paths, forecast = (pl.read_parquet(f"out/{name}.parquet") for name in ("paths", "forecast"))
    [total] = forecast.filter(type="total").to_dicts()
    counts = sorted(paths.filter(path=number).height for number in range(10))
    assert total["mean"] == paths.height / 10 > 0
    assert [total[q] for q in ("q10", "q50", "q90")] == [counts[0], counts[4], counts[8]]
    assert (
        forecast.filter(type="PushEvent")["mean"][0] == paths.filter(type="PushEvent").height / 10
    )
    assert repo in ran.out
    assert f"Forecast for {day(120)} to {day(135)}" in ran.out

    watchlist = pl.read_parquet("out/watchlist.parquet")
    assert dict(watchlist.select("repo", "state").rows()) == {"no/Such": "missing", repo: "active"}
    [row] = watchlist.filter(repo=repo).to_dicts()
    assert (row["mean"], row["q90"]) == (total["mean"], total["q90"])
    assert row["latest"] == pl.read_parquet(table).filter(~before(104), repo=repo).height
    assert "no event before the origin: no/Such." in ran.out
    assert "Backtest of the counts, on 3 repository-windows" in ran.out


def test_repositories_whose_table_ends_early_are_stale_not_quiet(cli):
    numfocus = shared("data/events/numfocus.csv")
    cli("ingest", numfocus, shared("data/events/posit.parquet"))
    names = pl.read_csv(numfocus)["repo"].unique().to_list()
    cohort = [word for name in [*names, "tidyverse/ellmer"] for word in ("--repo", name)]
    ran = cli("simulate", *cohort, *SMALL, "--out", "out")
    totals = pl.read_parquet("out/forecast.parquet").filter(type="total")
    assert set(totals.filter(pl.col("mean").is_null(), status="stale")["repo"]) == set(names)
    assert pl.read_parquet("out/paths.parquet")["repo"].unique().to_list() == ["tidyverse/ellmer"]
    assert "Stale, and so not forecast (8; no data after 2024-11-30)" in ran.out
    watchlist = pl.read_parquet("out/watchlist.parquet")
    assert set(watchlist.filter(pl.col("p_no_development").is_null())["repo"]) == set(names)


def test_what_cannot_be_forecast_gets_one_clear_message(cli, tmp_path):
    def message(*arguments):
        [error] = [
            line for line in cli(*arguments, fails=True).err.splitlines() if "..." not in line
        ]
        return error

    assert "gitevolve ingest" in message("simulate")
    cli("ingest", write_table(tmp_path / "events.parquet"))
    assert "no/such" in message("simulate", "--repo", "no/such")
    assert "5 days of history" in message("simulate", "--origin", day(5))
    assert f"past the data, which ends on {day(119)}" in message("simulate", "--origin", day(121))
    assert f"history before {day(5)}" in message("simulate", "--trained-before", day(5))
    assert "after the origin" in message("simulate", "--trained-before", day(130))
    assert "Give --windows 1," in message("evaluate", "--origin", day(100))
    assert "fewer --windows" in message("evaluate")
