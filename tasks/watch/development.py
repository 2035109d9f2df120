"""The stage that says how development stands, and backtests that."""

from datetime import datetime
from pathlib import Path

import polars as pl

from storage.schema import TIME
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, profiled_bots
from tasks.watch.results import save_skill


@stage(name="forecast development")
def forecast_development(out: Path, selected: Result, origin: datetime, seed: int) -> None:
    from models.watch.activity import Activity
    from models.watch.development import Examples
    from models.watch.reliability import backtest, brier_skill, reliability
    from models.watch.states import standings

    activity = Activity.of(load_history(selected, origin), profiled_bots(selected))
    examples = Examples.of(activity, seed)
    standings(activity, examples).write_parquet(out / "standings.parquet")
    forecasts = backtest(activity, examples)
    reliability(forecasts).write_parquet(out / "reliability.parquet")
    skill = brier_skill(forecasts, seed) if forecasts.height else pl.DataFrame()
    save_skill(out, "development", skill, pl.from_epoch(forecasts["origin"]).cast(TIME))
