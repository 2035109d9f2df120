import runpy

import polars as pl
import pytest

import gitevolve
from tests.flows.simulation import SMALL, day, write_table
from tests.shared_data import shared


def test_metrics_agree_with_the_outside_scorer(cli, tmp_path):
    outside = runpy.run_path(str(shared("tools/score_paths.py")))["score"]
    table = write_table(tmp_path / "events.parquet", repos=20, days=260)
    cli("ingest", table)
    models = ("--model", "count-first", "--model", "own-rate", "--model", "replay")
    cli("evaluate", "--windows", 2, "--days", 10, *models, *SMALL, "--out", "out")
    theirs = outside(table, "out/paths.parquet", day(240), 2, 10, 10)
    ours = pl.read_parquet("out/metrics.parquet")
    same = {"count-first": "count-first", "own-rate": "own-rate"}
    same |= {name: f"({name})" for name in ("silence", "replay", "resample")}
    for row in ours.to_dicts():
        expected = theirs.filter(model=same[row["model"]])[row["metric"]].item()
        assert row["value"] == pytest.approx(expected, abs=1e-6), row
    assert ours.height == 5 * 7
    losses = ["count_crps", "daily_crps"]
    assert theirs.filter(model="replay")[losses].equals(theirs.filter(model="(replay)")[losses])


def test_a_baseline_that_wins_is_named(cli, tmp_path):
    """Every day is alike, so replaying the last window is perfect."""
    rows = [f"a/{repo},Push,u,{day(n)}T12:00:00Z" for repo in range(30) for n in range(60)]
    (tmp_path / "events.csv").write_text("\n".join(["repo,type,actor,created_at", *rows]))
    cli("ingest", "events.csv")
    ran = cli("evaluate", "--windows", 1, "--days", 7, *SMALL, "--out", "out")
    assert "A baseline clearly beat count-first on:" in ran.out
    assert "count_crps (replay)" in ran.out
    metrics = pl.read_parquet("out/metrics.parquet")
    [silence] = metrics.filter(model="silence", metric="count_crps").to_dicts()
    assert [silence[name] for name in ("value", "difference_low", "difference_high")] == [7, 7, 7]


def test_windows_in_a_gap_are_not_scored(cli, tmp_path):
    """Two windows are unobserved, and at the origin of the next the repository is stale."""
    for name, days in (("early", range(45)), ("late", range(75, 105))):
        rows = [f"a/a,Push,u,{day(n)}T12:00:00Z" for n in days]
        (tmp_path / f"{name}.csv").write_text("\n".join(["repo,type,actor,created_at", *rows]))
        cli("ingest", f"{name}.csv", "--workspace", "odd [*]")
    request = ("--windows", 5, "--days", 15, "--model", "count-first", "--model", "replay")
    cli("evaluate", *request, *SMALL, "--workspace", "odd [*]", "--out", "out")
    [silence] = pl.read_parquet("out/metrics.parquet").filter(model="silence").head(1).to_dicts()
    assert (silence["scored"], silence["value"]) == (2, 15)


@pytest.mark.usefixtures("in_process")
def test_paths_from_a_file_get_the_scores_that_python_gives_them(cli, tmp_path):
    cli("ingest", write_table(tmp_path / "events.parquet"))
    mine, request = gitevolve.OwnRate(name="mine"), {"days": 7, "paths": 4, "seed": 0}
    pasts = [gitevolve.load_history(cli.workspace.root, before=day(n)) for n in (100, 107)]
    paths = [mine.sample(past, **request).with_columns(origin=past.end) for past in pasts]
    pl.concat(paths).write_csv("mine.csv")
    ran = cli("evaluate", "--score", "mine.csv", "--model", "replay", "--paths", 4, "--out", "out")
    assert f"2 windows of 7 days from {day(100)}" in ran.out

    history = gitevolve.load_history(cli.workspace.root, before=day(114))
    tables = gitevolve.backtest(history, [mine], windows=2, return_losses=True, **request)
    for name, table in zip(("metrics", "losses"), tables, strict=True):
        assert pl.read_parquet(f"out/{name}.parquet").equals(table)
