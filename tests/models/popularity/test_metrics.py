import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats
from sklearn import metrics

from models.popularity.metrics import CRPS, bin_errors, scored
from models.popularity.protocol import backtest
from models.popularity.registry import MODELS
from tests.models.popularity.panels import drifting, panel_of_bins


def errors_of(panel):
    forecasts = backtest(MODELS["median5"].build(1), panel, panel.repos).with_columns(
        model=pl.lit("m")
    )
    return scored(forecasts, panel)


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(0, 1000), st.sampled_from([(), ("repo",), ("bin_start",)]))
def test_metrics_agree_with_scikit_learn(seed, by):
    errors = errors_of(drifting(3, 150, seed))
    for row in bin_errors(errors, *by).to_dicts():
        part = errors.filter(**{name: row[name] for name in ("signal", *by)})
        actual, forecast, low, high = part.select("actual", "forecast", "q10", "q90").to_numpy().T
        pinballs = [
            metrics.mean_pinball_loss(actual, q, alpha=a) for q, a in ((low, 0.1), (high, 0.9))
        ]
        assert row["rmse"] == pytest.approx(metrics.root_mean_squared_error(actual, forecast))
        assert row["mae"] == pytest.approx(metrics.mean_absolute_error(actual, forecast))
        assert row["pinball"] == pytest.approx(np.mean(pinballs))
        assert row["coverage"] == pytest.approx(np.mean((low <= actual) & (actual <= high)))


def test_mase_is_scaled_by_earlier_changes_and_skips_a_series_that_had_none():
    zigzag, flat = [10, 14] * 6 + [30, 14, 14], [5] * 12 + [500] * 3
    [row] = bin_errors(errors_of(panel_of_bins(np.array([zigzag, flat])[..., None]))).to_dicts()
    assert row["bins"] == 6
    assert row["mase"] == pytest.approx((16 + 0 + 0) / 3 / 4)


@pytest.mark.parametrize("actual", [100, 112, 140])
def test_the_crps_of_deciles_is_near_that_of_the_whole_distribution(actual):
    normal = stats.norm(100, 10)
    below = integrate.quad(lambda x: normal.cdf(x) ** 2, 0, actual)[0]
    above = integrate.quad(lambda x: normal.sf(x) ** 2, actual, 300)[0]
    table = pl.DataFrame({"deciles": normal.ppf(np.arange(1, 10) / 10)[None], "actual": actual})
    assert table.select(CRPS).item() == pytest.approx(below + above, rel=0.11)
