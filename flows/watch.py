"""The watchlist's part of `simulate`: its stages, and the tables that a terminal shows."""

import shutil
from collections.abc import Callable
from datetime import datetime

import polars as pl

from flows.settings.simulate import SimulateSettings
from models.evaluation.names import BASELINES
from models.watch.names import CONCERNS, QUIET_DAYS, TYPE_WORDS
from storage.atomic import replacing
from storage.forecasts import Forecasts
from storage.store.store import Store
from tasks.report.wording import chance, mean, percent
from tasks.runtime.outcome import Outcome, Table
from tasks.runtime.stage import Result, gather
from tasks.simulation.files import load_notes
from tasks.simulation.results import Sampled
from tasks.watch.backtest import backtest_counts, train_backtest
from tasks.watch.development import forecast_development
from tasks.watch.listing import Roll, write_watchlist
from tasks.watch.results import Watched, read_table
from tasks.watch.trust import assess_trust

ROWS_SHOWN = 10


def watch(
    settings: SimulateSettings,
    past: tuple[Result, datetime],
    sampled: Sampled,
    summary: Result,
    end: datetime,
) -> Watched:
    """`past` is what the model was trained on, and `end` is where the cohort's data ends."""
    days, paths, seed, model = settings.days, settings.paths, settings.seed, settings.model
    selected, origin = sampled.history, sampled.origin
    training = None if model in BASELINES else settings.training
    holding_out = train_backtest.submit(*past, days, training, seed)
    developing = forecast_development.submit(selected, origin, seed)
    roll = _roll(settings, sampled, end)
    [held_out] = gather([holding_out])
    scoring = backtest_counts.submit(selected, origin, held_out, days, paths, seed)
    development, backtest = gather([developing, scoring], "Backtesting")

    forecasts = Forecasts.of(settings.space, settings.cohort, model, days, seed)
    listing = write_watchlist.submit(
        sampled, summary, development, backtest, roll, forecasts.before(origin), days, paths
    )
    trusting = assess_trust.submit(selected, origin, backtest, development, model, days)
    watched = Watched(*gather([listing, trusting]))
    with replacing(forecasts.at(origin)) as draft:
        shutil.copyfile(watched.watchlist / "moments.parquet", draft)
    return watched


def _roll(settings: SimulateSettings, sampled: Sampled, end: datetime) -> Roll:
    store, origin = Store(settings.space), sampled.origin
    absent = store.absent(settings.cohort, origin)
    keys = pl.Series([*read_table(sampled.history, "repos")["key"], *map(str.lower, absent)])
    # A fetch learns that a repository is archived some hours after the last whole day has ended.
    return Roll(absent, store.closed(keys, origin, latest=origin == end))


def _worded(column: str, wording: Callable[[float], str]) -> pl.Expr:
    return pl.col(column).map_elements(wording, pl.String)


def _top(title: str, rows: pl.DataFrame, columns: dict[str, pl.Expr]) -> Table:
    part = f", the first {ROWS_SHOWN} of {rows.height:,}" * (rows.height > ROWS_SHOWN)
    return Table(
        title + part, rows.head(ROWS_SHOWN).select(repository="repo", **columns).to_dicts()
    )


def watch_outcome(watched: Watched) -> Outcome:
    rows = read_table(watched.watchlist, "watchlist")
    alarms = {
        "alarm": pl.col("alarm"),
        "in": pl.col("alarm_type").replace(TYPE_WORDS),
        "events": pl.col("alarm_events"),
        "expected": _worded("alarm_expected", mean),
        "first-time accounts": _worded("first_time_share", percent),
    }
    concerns = {
        "state": pl.col("state"),
        "last development": pl.col("last_development"),
        f"chance of none in {QUIET_DAYS} days": _worded("p_no_development", chance),
        "user events": pl.col("user_events"),
    }
    changes = {
        "change": pl.col("change"),
        "mean before": _worded("previous_mean", mean),
        "mean now": _worded("mean", mean),
    }
    size = (pl.col("mean") - pl.col("previous_mean")).abs()
    changed = rows.drop_nulls("change").sort(-size, "repo")
    return Outcome(
        [*load_notes(watched.watchlist), *load_notes(watched.trust)],
        [
            _top("Surges and drops", rows.drop_nulls("alarm"), alarms),
            _top("Watchlist", rows.filter(pl.col("state").is_in(CONCERNS)), concerns),
            _top("Changed since the previous forecast", changed, changes),
        ],
    )
