"""The backtest of the chance of no development, beside simpler ways to guess it."""

import numpy as np
import polars as pl

from models.evaluation.comparison import against_best_baseline
from models.history.vocabulary import DAY_SECONDS
from models.watch.activity import DevelopmentLog
from models.watch.cases import HORIZONS, Cases
from models.watch.development import DevelopmentForecaster
from models.watch.names import MODEL, QUIET_DAYS, YEAR_DAYS
from models.watch.states import risk_of

ORIGINS = 8
MOST_REPOS = 2_000
IDLE_DAYS = (7, 30, QUIET_DAYS, 180, YEAR_DAYS)
BASELINES = ("persistence", "base-rate", "own-rate", "own-share", "recency")


def backtest_origins(origin: int, days: int) -> np.ndarray:
    """Return the latest origins, 90 days apart, whose next `days` had passed by `origin`."""
    return origin - (days + QUIET_DAYS * np.arange(ORIGINS)[::-1]) * DAY_SECONDS


def backtest(log: DevelopmentLog, forecaster: DevelopmentForecaster, days: int) -> pl.DataFrame:
    """Return each model's chance of no development in `days` from earlier origins, and the truth.

    The columns are repo, first_day, last_day, idle_days, quiet, and one for each model.
    """
    horizon = HORIZONS.tolist().index(days)
    cases = Cases.at(log, backtest_origins(log.history.origin, days), MOST_REPOS)
    cases = cases.only(cases.outcomes[1][:, horizon])
    chances = {MODEL: forecaster.chances(cases)[:, horizon]} | _baselines(
        forecaster, cases, horizon
    )
    quiet = cases.outcomes[0][:, horizon]
    return cases.windows(days).with_columns(idle_days=cases.idle, quiet=quiet, **chances)


def _baselines(
    forecaster: DevelopmentForecaster, cases: Cases, horizon: int
) -> dict[str, np.ndarray]:
    past, days = forecaster.past.cases, HORIZONS[horizon]

    def cohort_share(past_class: np.ndarray, own_class: np.ndarray) -> np.ndarray:
        shares = np.zeros(len(cases))
        for origin in np.unique(cases.time):
            weights, rows = forecaster.evidence(origin)[:, horizon], cases.time == origin
            quiet, every = (
                np.bincount(past_class, weights * counted, len(IDLE_DAYS) + 1)
                for counted in (past.outcomes[0][:, horizon], 1)
            )
            shares[rows] = ((quiet + 0.5) / (every + 1))[own_class[rows]]
        return shares

    def idleness(of: Cases) -> np.ndarray:
        return np.where(of.last >= 0, np.digitize(of.idle, IDLE_DAYS), len(IDLE_DAYS))

    last_year = cases.log.development.between(cases.repo, cases.ago(YEAR_DAYS), cases.time)
    return {
        "persistence": (cases.last < cases.ago(days)).astype(float),
        "base-rate": cohort_share(np.zeros_like(past.repo), np.zeros_like(cases.repo)),
        "own-rate": np.exp(-last_year / cases.seen(YEAR_DAYS).clip(1) * days),
        "own-share": _own_share(cases, days),
        "recency": cohort_share(idleness(past), idleness(cases)),
    }


def _own_share(cases: Cases, days: int) -> np.ndarray:
    """Return the share of its own windows in five years that were quiet, favouring recent ones."""
    quiet, every = np.full(len(cases), 0.3), np.full(len(cases), 0.6)
    for back in range(5 * YEAR_DAYS // days):
        window = cases.ago((back + 1) * days), cases.ago(back * days)
        weight = 0.8**back * (cases.log.days_seen(cases.repo, cases.channel, *window) >= days / 2)
        quiet += weight * (cases.log.development.between(cases.repo, *window) == 0)
        every += weight
    return quiet / every


def brier_skill(forecasts: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Return each model's Brier score, and how it compares with the best baseline's."""
    names = [MODEL, *BASELINES]
    errors = forecasts.select("repo", (pl.col(names) - pl.col("quiet").cast(pl.Float64)) ** 2)
    losses = errors.unpivot(index="repo", variable_name="model", value_name="brier")
    return against_best_baseline(losses, ["brier"], BASELINES, seed, repo="repo")


def reliability(forecasts: pl.DataFrame) -> pl.DataFrame:
    """Return, for each tenth of probability, the mean chance given and how often it came true."""
    tenth = (pl.col(MODEL) * 10).floor().clip(0, 9)
    return (
        forecasts.group_by(low=tenth / 10, high=(tenth + 1) / 10)
        .agg(forecast=pl.mean(MODEL), observed=pl.mean("quiet"), scored=pl.len().cast(pl.Int64))
        .with_columns(pl.selectors.float().round(9))
        .sort("low")
    )


def track_record(forecasts: pl.DataFrame) -> pl.DataFrame:
    """Count how often each level of risk was followed by a year without development.

    The columns are already_silent, risk, cases and went_silent.
    """
    return (
        forecasts.group_by(
            already_silent=pl.col("idle_days") >= YEAR_DAYS, risk=risk_of(pl.col(MODEL))
        )
        .agg(cases=pl.len().cast(pl.Int64), went_silent=pl.sum("quiet").cast(pl.Int64))
        .sort("already_silent", "risk")
    )
