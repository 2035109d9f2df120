"""The page of `popularity` in a browser."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from models.popularity.registry import with_baselines
from tasks.popularity.binning import bin_table
from tasks.popularity.files import load_popularity, save_counts
from tasks.popularity.forecasts import rank_influence, run_popularity_model, score_popularity
from tasks.report.page import Remarks
from tasks.report.popularity import report_popularity
from tests.browser import assert_fits, plotted

BINS, SCORED_BINS, SPIKE = 350, 70, 500
FIRST = date(2012, 1, 1)


@pytest.fixture(scope="module")
def popularity(run):
    """Each repository's stars are steady, but for a spike in the second of the scored bins."""
    days = [FIRST + timedelta(number) for number in range(10 * BINS)]
    stars = np.ones(len(days), int)
    stars[10 * (BINS - SCORED_BINS + 1)] += SPIKE
    table = pl.concat(
        pl.DataFrame({"day": days, "stars": size * stars, "forks": 1}).with_columns(
            repo=pl.lit(repo)
        )
        for repo, size in {"a/small": 1, "a/large": 3}.items()
    )
    counts = run(lambda out: save_counts(out, bin_table(table, date(2024, 1, 1), 2, 3, [])))

    def popularity(model):
        models = with_baselines([model])
        runs = [run(run_popularity_model, counts, name, 3, [30, 120], {}) for name in models]
        scores = run(score_popularity, counts, models, runs, run(rank_influence, counts), 0)
        remarks = Remarks(["A limit."], synthetic=False)
        return load_popularity(scores), run(report_popularity, counts, scores, remarks)

    return popularity


def test_totals_lead_and_every_forecast_of_a_long_backtest_has_its_outcome(read, popularity):
    found, report = popularity("median5")
    page = read(report, width=360)
    verdict = page.locator("#verdict")
    expect(verdict).to_contain_text("a/large can expect about 90 new stars in the next 30 days")
    expect(verdict).to_contain_text("In the next 120 days, it can expect about 360")
    expect(verdict).not_to_contain_text("too short")
    expect(verdict).to_contain_text("A limit.")
    page.get_by_label("Show").select_option("forks")
    [forks] = found.totals.filter(
        "future", model="median5", repo="a/large", signal="forks", days=120
    ).to_dicts()
    shown = "{forecast:.0f}{q10:.0f} to {q90:.0f}".format(**forks)
    expect(page.locator("#table tbody tr").first.locator("td").last).to_have_text(shown)

    page.locator("#table .repo").last.click()
    backtest = plotted(page, "Stars in the backtest")
    assert len(backtest["median5"]) == SCORED_BINS
    assert backtest["what happened"] == [10, 10 + SPIKE] + [10] * (SCORED_BINS - 2)
    assert plotted(page, "Stars to come")["median5"] == [10] * 3
    band = page.locator("dialog figure", has_text="Stars to come").locator(
        ".cartesianlayer .js-fill"
    )
    assert band.bounding_box()["width"] > 30
    assert_fits(page)


def test_a_model_without_totals_shows_its_next_bin_and_marks_its_fallbacks(
    read, popularity, monkeypatch
):
    monkeypatch.setattr("models.popularity.arima.FEWEST_BINS", BINS + 1)
    page = read(popularity("arima")[1], "#repo=a/small")
    expect(page.locator("#verdict")).to_contain_text("about 30 new stars in the next 10 days")
    expect(page.locator("#verdict")).to_contain_text("arima could not fit 4 series")
    expect(page.locator("#verdict")).to_contain_text("neither clearly better nor clearly worse")
    expect(page.locator("figure", has_text="What to expect")).to_contain_text("fallback")
    assert plotted(page, "Stars to come")["arima: fallback"] == [10] * 3
