import numpy as np
import polars as pl
import pytest

from models.history.vocabulary import DAY_SECONDS
from models.simulator.calendar import fit_clock
from tests.models.histories import T0, history_of, poisson_events


def test_the_clock_learns_weekends_and_a_yearly_break():
    events = poisson_events([30, 30], 1400)
    at = pl.col("created_at").dt
    working = events.filter(at.weekday() < 6, ~((at.month() == 12) & (at.day() > 20)))
    clock = fit_clock(history_of(working, 1400))
    # Day 1400 is Monday 2026-11-02, and day 1449 Monday 2026-12-21.
    pace = np.diff(clock(T0 + DAY_SECONDS * np.arange(1400, 1460)))
    assert pace[:5] == pytest.approx(1.4, abs=0.2)
    assert pace[5:7].max() < 0.1
    assert pace[50:54].max() < 0.4
    moments = T0 + np.random.default_rng(0).integers(1400 * DAY_SECONDS, size=50)
    assert clock.time_at(clock(moments)) == pytest.approx(moments, abs=0.01)


def test_a_holiday_stands_out_from_dates_that_differ_by_chance():
    events, rng = poisson_events([3] * 30, 2860), np.random.default_rng(0)
    at = pl.col("created_at").dt
    day, holiday = events.select(at.epoch("d") - T0 // DAY_SECONDS, holiday=at.ordinal_day() > 355)
    kept = rng.uniform(0.4, 1, 1000)[day.to_numpy() // 3] * np.where(holiday, 0.4, 1)
    clock = fit_clock(history_of(events.filter(rng.random(len(kept)) < kept), 2860))
    # Day 2860 is 2030-11-01, and day 2913 is 2030-12-24.
    pace = np.diff(clock(T0 + DAY_SECONDS * np.arange(2860, 2920)))
    assert pace[53:].mean() == pytest.approx(0.45, abs=0.12)
    assert pace[:28] == pytest.approx(1, abs=0.15)
