import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl

import models
from tests.flows.simulation import SMALL, before, day, stages_of, write_table
from tests.shared_data import shared

LEARNED = {"group users", "embed repositories", "train counts", "train events"}
SAMPLED = {
    "report",
    "sample",
    "summarise",
    "collect paths",
    "backtest counts",
    "review counts",
    "watchlist",
}
AT_AN_ORIGIN = {"history", "survey", "plan", "forecast development", *SAMPLED}


def test_only_data_before_the_origin_counts_and_only_what_changed_is_computed(cli, tmp_path):
    def simulate(out, *more):
        ran = cli("simulate", "--origin", day(100), *SMALL, "--out", out, *more)
        return stages_of(ran.computed), pl.read_parquet(tmp_path / out / "paths.parquet")

    cli("ingest", write_table(tmp_path / "all.parquet"))
    computed, paths = simulate("whole")
    assert computed == {*AT_AN_ORIGIN, *LEARNED, "train backtest"}
    assert paths["created_at"].dt.date().is_between(day(100), day(115)).all()

    computed, again = simulate("again")
    assert computed == set()
    assert again.equals(paths)

    cut = ("--workspace", tmp_path / "cut")
    cli("ingest", write_table(tmp_path / "cut.parquet", keep=before(100)), *cut)
    computed, from_cut = simulate("cut-out", *cut, "--workers", 1)
    assert computed >= LEARNED
    assert from_cut.equals(paths)
    assert Path("cut-out/watchlist.csv").read_bytes() == Path("whole/watchlist.csv").read_bytes()

    cli("ingest", write_table(tmp_path / "later.parquet", days=150, keep=~before(120)))
    assert simulate("later")[0] == {"history"}

    for trained in cli.workspace.cache.glob("**/network.pt"):
        trained.unlink()
    computed, rebuilt = simulate("rebuilt")
    assert computed == {"train counts", "train events"}
    assert rebuilt.equals(paths)

    ran = cli("simulate", "--origin", day(100), *SMALL[:2], "--training.width", 6, *SMALL[4:])
    retrained = {"train counts", "train events", "train backtest"}
    assert stages_of(ran.computed) == retrained | SAMPLED

    ran = cli("simulate", "--origin", day(110), "--trained-before", day(100), *SMALL)
    assert stages_of(ran.computed) == AT_AN_ORIGIN
    assert f"Since the forecast of {day(100)}" in ran.out

    one = tmp_path / "one.csv"
    one.write_text(f"repo,type,actor,created_at\nnew/repo,Push,u,{day(95)}T10:00:00Z\n")
    cli("ingest", one)
    assert simulate("data")[0] >= LEARNED


def test_changed_model_code_is_noticed_and_a_run_is_quiet(cli, tmp_path):
    cli("ingest", write_table(tmp_path / "events.parquet"))
    cli("simulate", *SMALL, "--out", "first")
    edited = tmp_path / "edited"
    for package in ("flows", "tasks", "models", "storage"):
        shutil.copytree(Path(models.__file__).parents[1] / package, edited / package)
    with (edited / "models/simulator/counts/sampling.py").open("a") as source:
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
    assert len(list(cli.workspace.cache.glob("**/network.pt"))) == 2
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
