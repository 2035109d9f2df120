"""Turns daily counts into tokens. A token describes the ten days that end on any chosen day."""

from datetime import date
from typing import NamedTuple

import numpy as np
import torch

from models.popularity.horizons import BIN_DAYS
from models.popularity.lstm.levels import YEAR_DAYS, log_day, log_levels, rolling, weekday_effects
from models.popularity.panel import SIGNALS, Panel

TOKENS = 12
# No day longer ago than this changes the tokens.
CONTEXT_DAYS = 720
# The last days are, like the levels, candidates for what the next bin will be.
CANDIDATE_DAYS = 4
# The last axis of `Tokens.series`.
LEVELS, DAYS, WEEKDAYS, TRAITS = slice(0, 7), slice(7, 17), slice(17, 24), slice(24, 29)
CALENDAR_FEATURES = 6


class Tokens(NamedTuple):
    """Each field is [window, token, ...]. Of a signal that is unobserved, all is zero."""

    series: torch.Tensor  # [signal, feature], mostly log ratios to the anchor
    anchor: torch.Tensor  # [signal], the log of a usual bin's count
    calendar: torch.Tensor  # [feature]


def both_signals(panel: Panel) -> np.ndarray:
    """Return the counts with a column for each of SIGNALS, NaN for one that the panel lacks."""
    counts = np.full((*panel.counts.shape[:2], len(SIGNALS)), np.nan, np.float32)
    counts[..., [SIGNALS.index(signal) for signal in panel.signals]] = panel.counts
    return counts


def on_token_days(
    values: np.ndarray, rows: np.ndarray, last_days: np.ndarray, later: int = 0
) -> np.ndarray:
    """Take [window, token, ...] from [repo, day, ...], `later` days after each token's last."""
    days = _token_days(last_days) + later
    taken = values[rows[:, None], days.clip(0, values.shape[1] - 1)]
    taken[(days < 0) | (days >= values.shape[1])] = np.nan
    return taken


def tokenise(counts: np.ndarray, start: date, rows: np.ndarray, last_days: np.ndarray) -> Tokens:
    """Describe the window of each of `rows` of [repo, day, signal] that ends on its last day."""

    def now(values: np.ndarray) -> np.ndarray:
        return on_token_days(values, rows, last_days)

    def last(days: int, values: np.ndarray) -> np.ndarray:
        taken = [on_token_days(values, rows, last_days, later) for later in range(1 - days, 1)]
        return np.stack(taken, axis=-1)

    daily_levels, log_counts = log_levels(counts), np.log1p(counts)
    surprise = log_counts - log_day(daily_levels[..., 0])
    levels = now(daily_levels)
    anchor = levels[..., 0]
    days = last(BIN_DAYS, log_counts) - log_day(anchor)[..., None]
    traits = [
        (anchor - 4) / 2,
        np.isfinite(days).mean(axis=-1),
        now(rolling(np.isfinite(counts).astype(np.float32), YEAR_DAYS)),
        3 * now(rolling(np.abs(surprise).clip(max=1), 56)) - 1,  # how restless it is
        3 * now(rolling(surprise.clip(min=0), 196)),  # how given to spikes
    ]
    series = [
        levels[..., 1:] - anchor[..., None],
        days,
        2 * last(7, weekday_effects(surprise)),
        np.stack(traits, axis=-1),
    ]
    calendar = _calendar(np.datetime64(start) + _token_days(last_days))
    fields = np.concatenate(series, axis=-1), anchor, calendar
    return Tokens(*(torch.from_numpy(np.nan_to_num(each).astype(np.float32)) for each in fields))


def _token_days(last_days: np.ndarray) -> np.ndarray:
    return last_days[:, None] - BIN_DAYS * np.arange(TOKENS - 1, -1, -1)


def _calendar(days: np.ndarray) -> np.ndarray:
    """Give the weekday, and the share of year-end days in the last and the next bin."""
    angle = 2 * np.pi / 7 * (days.astype(np.int64) % 7)
    day_of_year = (days - days.astype("datetime64[Y]")).astype(np.int64)
    around = (day_of_year[..., None] + np.arange(1 - BIN_DAYS, 1 + BIN_DAYS)) % 365
    year_end = (around >= 356) | (around <= 1)
    weekday = [wave(turns * angle) for turns in (1, 2) for wave in (np.sin, np.cos)]
    shares = [half.mean(axis=-1) for half in np.split(year_end, 2, axis=-1)]
    return np.stack([*weekday, *shares], axis=-1)
