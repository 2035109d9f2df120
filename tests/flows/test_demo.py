from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

from storage.store.store import Store
from tests.browser import plotted, report_page


def test_the_demo_runs_everything_on_labelled_data_apart_from_the_users_store(cli):
    ran = cli("demo", "--repos", 3, "--days", 200, "--verbose")
    written = [line.removeprefix("Wrote ") for line in ran.out.splitlines() if "Wrote " in line]
    tables = {path.split("-")[-1]: pl.read_parquet(path) for path in written if ".parquet" in path}
    assert set(tables["evaluate/metrics.parquet"]["model"]) >= {"count-first", "own-rate"}
    assert tables["simulate/forecast.parquet"].filter(type="total")["mean"].sum() > 0
    assert set(tables["popularity/forecasts.parquet"]["model"]) >= {"lstm", "arima", "paper-lstm"}
    assert "All of this data is synthetic" in ran.out
    assert not Store(cli.workspace).exists()

    reports = {path.split("-")[-1]: Path(path).as_uri() for path in written}
    [total] = (
        tables["simulate/forecast.parquet"].filter(type="total").top_k(1, by="mean").to_dicts()
    )
    repo = total["repo"]
    with report_page() as page:

        def open_charts(command):
            page.goto(reports[f"{command}/report.html"] + f"#repo={repo}")
            expect(page.locator("dialog")).to_contain_text("Synthetic data.")
            expect(page.locator(".chart:not(.js-plotly-plot)")).to_have_count(0)
            assert page.title().startswith("Synthetic data")

        open_charts("check")
        assert sum(filter(None, plotted(page, "Days with development")["days"])) > 0
        expect(page.get_by_text("Open on GitHub")).to_have_count(0)

        open_charts("simulate")
        fan = plotted(page, "History and forecast")
        assert (fan["median"][-1], fan["80% range"][-1]) == (total["q50"], total["q90"])
        expect(page.locator("figure", has_text="Who acts")).to_contain_text("who mostly")
        expect(page.locator("figure", has_text="Most similar").get_by_role("link")).to_have_count(2)

        open_charts("evaluate")
        happened = plotted(page, "Each window")["what happened"]
        assert happened == fan["observed"][-33::16]
        assert plotted(page, "History and forecast")["what happened"] == fan["observed"][-17:]
        crps = tables["evaluate/metrics.parquet"].filter(metric="count_crps")["value"]
        shown = page.locator("#scores tr", has_text="count_crps").locator(".number")
        values = [float(text.replace(",", "")) for text in shown.all_text_contents()]
        assert values == pytest.approx(crps.to_list(), rel=0.01)

        open_charts("popularity")
        stars, coming = (plotted(page, f"Stars {when}") for when in ("in the backtest", "to come"))
        forecasts = tables["popularity/forecasts.parquet"].filter(repo=repo, signal="stars")
        for model in ("lstm", "arima", "paper-lstm"):
            own = forecasts.filter(pl.col("future") | (pl.col("step") == 1), model=model)
            assert stars[model] + coming[model] == pytest.approx(
                own["forecast"].to_list(), abs=0.051
            )
        actual = own["actual"].drop_nulls().to_list()
        assert stars["what happened"][-len(actual) :] == actual
