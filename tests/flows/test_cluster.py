"""The real commands on a real Dask cluster."""

import polars as pl
from polars.testing import assert_frame_equal

from storage.synthetic.activity import generate
from storage.synthetic.files import write_archive
from tests.flows.simulation import SMALL


def test_ingest_simulation_and_arima_equal_a_local_run(cli, dask, tmp_path):
    from distributed import Client

    write_archive(generate(4, 300, events=6000), tmp_path / "archive")
    with Client(dask.address, set_as_default=False) as client:

        def sent():
            return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

        for line in (
            ["ingest", "archive"],
            ["simulate", *SMALL],
            ["popularity", "--model", "arima", "--top", 2, "--steps", 1],
        ):
            before = sent()
            for place, options in (("here", []), ("there", ["--cluster", dask.address])):
                out = [] if line[0] == "ingest" else ["--out", place]
                cli(*line, *out, "--workspace", f"{place}/workspace", *options)
            assert sent() > before

    for name in ("paths.parquet", "forecasts.parquet"):
        here, there = (pl.read_parquet(tmp_path / place / name) for place in ("here", "there"))
        assert here.height
        assert_frame_equal(here, there, check_exact=True)
