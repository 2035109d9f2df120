"""The stage that drops what came before the paper's training period."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl

from tasks.history import load_selection, save_selection
from tasks.runtime.result import Result
from tasks.runtime.stage import stage


@stage(name="history since {since:%Y-%m-%d}", in_worker=False)
def trim_history(out: Path, selected: Result, since: datetime) -> None:
    """Write a history without the events and the coverage before `since`."""
    whole = load_selection(selected)
    events = whole.events.filter(pl.col("created_at") >= since)
    coverage = whole.coverage.filter(pl.col("end") > since)
    coverage = coverage.with_columns(pl.col("start").clip(since))
    save_selection(replace(whole, events=events, coverage=coverage), out)
