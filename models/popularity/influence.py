"""The paper's test of influence: does one repository's past help to predict another's next bin?"""

import numpy as np
import polars as pl
from scipy import stats

from models.popularity.panel import Panel, windows

LAGS = 2
TREND_BINS = 5
FALSE_DISCOVERY_RATE = 0.05
# The pairs grow with the square of this.
MOST_REPOS = 200
FEWEST_BINS = 20
# With fewer repositories, the cohort's median would be the source itself.
FEWEST_FOR_COHORT = 10

SCHEMA = pl.Schema(
    {
        "signal": pl.String,
        "source": pl.String,
        "target": pl.String,
        "bins": pl.Int64,
        "f": pl.Float64,
        "p": pl.Float64,
    }
)


def influence(panel: Panel) -> pl.DataFrame:
    """Granger-test every ordered pair, strongest first. `q` is p corrected for all the tests."""
    panel = panel.only(panel.repos[:MOST_REPOS])
    tests = []
    for column, signal in enumerate(panel.signals):
        series = normal_scores(_movements(panel.estimates[..., column]))
        # A holiday moves every repository, which is no influence of one on another.
        cohort = np.ma.median(np.ma.masked_invalid(series), axis=0).filled(np.nan)[None]
        controls = cohort if len(series) >= FEWEST_FOR_COHORT else cohort[:0]
        for target, name in enumerate(panel.repos):
            bins, f, p = granger(series[target], series, controls)
            tests += [
                (signal, source, name, int(bins[row]), float(f[row]), float(p[row]))
                for row, source in enumerate(panel.repos)
                if row != target and np.isfinite(p[row])
            ]
    table = pl.DataFrame(tests, SCHEMA, orient="row")
    # Benjamini-Yekutieli, since pairs that share a repository are not independent.
    q = pl.Series(stats.false_discovery_control(table["p"].to_numpy(), method="by"))
    return table.with_columns(q=q, significant=q <= FALSE_DISCOVERY_RATE).sort(
        "p", "signal", "source", "target"
    )


def normal_scores(series: np.ndarray) -> np.ndarray:
    """Return each series' ranks as Gaussian values.

    On raw counts, two chance spikes a bin apart would pass any F-test.
    """
    ranks = stats.rankdata(series, axis=1, nan_policy="omit")
    return stats.norm.ppf(ranks / (np.isfinite(series).sum(axis=1, keepdims=True) + 1))


def granger(
    target: np.ndarray, sources: np.ndarray, controls: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Test each of `sources` [source, bin], and return the bins used, F and p (NaN if untested)."""
    given = np.column_stack([np.ones(len(target)), *_lags(np.vstack([target, controls]))])
    added = _lags(sources)
    usable = np.isfinite(target + given.sum(axis=1) + added.sum(axis=2))  # [source, bin]
    restricted = np.where(usable[..., None], given, 0)
    full = np.concatenate([restricted, np.where(usable[..., None], added, 0)], axis=2)
    response = np.where(usable, target, 0)

    bins = usable.sum(axis=1)
    freedom = bins - full.shape[2]
    before, after = _squared_error(restricted, response), _squared_error(full, response)
    testable = (bins >= FEWEST_BINS) & (after > 1e-9)
    f = np.full(len(sources), np.nan)
    f[testable] = ((before - after).clip(0) * freedom / LAGS)[testable] / after[testable]
    return bins, f, stats.f.sf(f, LAGS, freedom)


def _lags(series: np.ndarray) -> np.ndarray:
    """Return the earlier values as [series, bin, lag]."""
    return windows(series[..., None], np.arange(series.shape[1]), LAGS)[..., 0]


def _squared_error(design: np.ndarray, response: np.ndarray) -> np.ndarray:
    moments = design.mT @ response[..., None]
    weights = np.linalg.pinv(design.mT @ design, 1e-10, hermitian=True) @ moments
    return ((response - (design @ weights)[..., 0]) ** 2).sum(axis=1)


def _movements(bins: np.ndarray) -> np.ndarray:
    """Compare each bin with those just before it, or series that merely grow together would pass.

    A series that is nearly always the same is left out, since ranks cannot tame its odd bins.
    """
    logs = np.log1p(bins)
    recent = windows(logs[..., None], np.arange(logs.shape[1]), TREND_BINS)[..., 0]
    level = np.ma.masked_invalid(recent).mean(axis=2).filled(np.nan)
    active = (np.abs(np.diff(bins)) > 0).sum(axis=1, keepdims=True) >= FEWEST_BINS
    return np.where(active, (logs - level).round(9), np.nan)  # rounding keeps ties tied
