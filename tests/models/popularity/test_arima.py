import numpy as np
import pmdarima
import pytest

from models.popularity.arima import Arima, _filtered
from models.popularity.protocol import backtest
from tests.models.popularity.panels import drifting, panel_of, panel_of_bins


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("order", [(0, 0, 0), (2, 0, 1), (0, 1, 1), (1, 2, 0)])
def test_one_filter_pass_gives_what_statsmodels_forecasts_from_each_origin(order, intercept):
    series = drifting(1, 400).bins[0, :, 0]
    model = pmdarima.ARIMA(order, with_intercept=intercept).fit(series[:30])
    series[33] = np.nan
    origins = np.array([30, 34, 40])
    found = _filtered(model, np.r_[np.nan, series], origins + 1, steps=3)
    for origin, values in zip(origins, found, strict=True):
        expected = model.arima_res_.apply(series[:origin]).get_forecast(3)
        np.testing.assert_allclose(values[:, 0], expected.predicted_mean, atol=1e-4)
        np.testing.assert_allclose(values[:, 1:], expected.conf_int(alpha=0.2), atol=1e-4)


def test_only_the_series_that_cannot_be_fitted_falls_back():
    counts = drifting(2, 200, signals=1).counts
    counts[1] = 3
    panel = panel_of(counts)
    forecasts = backtest(Arima(1), panel, panel.repos)
    assert forecasts.filter("fallback").select("repo", "forecast").unique().rows() == [
        (panel.repos[1], 30)
    ]


def test_a_series_that_is_nearly_all_zeros_gets_its_mean_without_a_search(monkeypatch):
    monkeypatch.delattr(pmdarima, "auto_arima")
    bins = np.tile([0, 0, 0, 0, 0, 0, 0, 4], 10)[None, :, None]
    panel = panel_of_bins(bins)
    forecasts = backtest(Arima(1), panel, panel.repos)
    assert not forecasts["fallback"].any()
    np.testing.assert_allclose(forecasts["forecast"], 0.5, atol=1e-3)
