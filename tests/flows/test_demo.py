import polars as pl

from storage.store.store import Store


def test_the_demo_runs_everything_on_labelled_data_apart_from_the_users_store(cli):
    ran = cli("demo", "--repos", 3, "--days", 200)
    written = [line.removeprefix("Wrote ") for line in ran.out.splitlines() if "Wrote " in line]
    tables = {path.split("-")[-1]: pl.read_parquet(path) for path in written if ".parquet" in path}
    assert set(tables["evaluate/metrics.parquet"]["model"]) >= {"count-first", "own-rate"}
    assert tables["simulate/forecast.parquet"].filter(type="total")["mean"].sum() > 0
    assert set(tables["popularity/forecasts.parquet"]["model"]) >= {"lstm", "arima", "paper-lstm"}
    assert "All of this data is synthetic" in ran.out
    assert not Store(cli.workspace).exists()
