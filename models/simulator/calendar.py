"""A clock that runs fast when a cohort is usually busy: by hour, weekday and date in the year."""

import numpy as np

from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, HOUR_SECONDS, N_TYPES
from models.simulator.clock import Clock

RHYTHM_DAYS = 364
DAYS_AHEAD = 2 * 366  # how far past the origin the clock runs
YEARS = 8
STANDARD_ERRORS = 3  # at which a date's usual excess is half believed


def _observed_share(history: History, first_hour: int, hours: int) -> np.ndarray:
    """Return, for each hour, the share of the cohort's usual activity that could have been seen."""
    observed = history.observed
    scopes = observed.scope[-1] + 1
    seen, start, end = observed.seen[:, :N_TYPES], observed.start, observed.end
    events, seconds = np.zeros((2, scopes, N_TYPES))
    np.add.at(events, (observed.repo_scope[history.repo], history.type), 1)
    np.add.at(seconds, observed.scope, (end - start)[:, None] * seen)
    rate = ((events / seconds.clip(DAY_SECONDS))[observed.scope] * seen).sum(axis=1)
    change = np.zeros(hours + 1)
    for times, sign in ((start, 1), (end, -1)):
        np.add.at(change, (times // HOUR_SECONDS - first_hour).clip(0, hours), sign * rate)
    share = change.cumsum()[:hours].clip(0)
    return share / max(share.max(), 1e-12)


def _profile(cell: np.ndarray, actual: np.ndarray, expected: np.ndarray, size: int) -> np.ndarray:
    """Return actual over expected events in each cell, drawn toward 1 where there are few."""
    expected = expected * actual.sum() / max(expected.sum(), 1e-12)
    prior = 60 / size + 0.02 * actual.sum() / size
    return (np.bincount(cell, actual, size) + prior) / (np.bincount(cell, expected, size) + prior)


def _smooth(values: np.ndarray, width: int) -> np.ndarray:
    return np.convolve(values, np.ones(width))[width // 2 :][: len(values)]


def _season(actual: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return each day's pace from its date in earlier years, as far as that tends to repeat."""
    usual = expected * _smooth(actual, 57) / _smooth(expected, 57).clip(1e-9)
    weight = np.minimum(_smooth(usual, 3) / 30, 1)
    excess = (_smooth(actual, 3) / _smooth(usual, 3).clip(1e-9)).clip(0, 2) - 1
    total, years = np.zeros((2, len(actual)))
    for year in range(1, YEARS + 1):
        shift = round(365.25 * year)
        total[shift:] += (weight * excess)[:-shift]
        years[shift:] += weight[:-shift]
    earlier = total / (years + 0.5)
    # Most dates differ by chance alone, and would dilute the trust in the few real holidays.
    noise = (weight * excess**2).sum() / (weight.sum() + 1) + 1e-9
    evidence = (earlier**2 * years / noise / STANDARD_ERRORS**2) ** 2
    earlier *= evidence / (evidence + 1)
    trust = (weight * earlier * excess).sum() / ((weight * earlier**2).sum() + 1)
    return (1 + trust.clip(0, 1.2) * earlier).clip(0.1)


def fit_clock(history: History) -> Clock:
    """Fit a clock to a cohort's rhythm. It runs from the first event to well past the origin."""
    first_day = int(history.time.min() // DAY_SECONDS)
    past_days = history.origin // DAY_SECONDS - first_day
    days = past_days + DAYS_AHEAD
    hour = np.arange(days * 24)
    share = _observed_share(history, first_day * 24, len(hour))

    # A burst in one repository counts for less than its size.
    cell, size = np.unique(
        history.repo * len(hour) + history.time // HOUR_SECONDS - first_day * 24, return_counts=True
    )
    actual = np.bincount(cell % len(hour), np.sqrt(size), len(hour))

    pace = np.ones(len(hour))
    recent = slice(max(0, past_days - RHYTHM_DAYS) * 24, past_days * 24)
    for cells, n in ((hour % 24, 24), (hour // 24 % 7, 7), (hour // 6 % 28, 28)):
        pace *= _profile(cells[recent], actual[recent], (pace * share)[recent], n)[cells]
    pace /= pace[: 7 * 24].mean()
    by_day = (values.reshape(days, 24).sum(axis=1) for values in (actual, pace * share))
    pace *= _season(*by_day).repeat(24)
    return Clock(first_day * DAY_SECONDS, np.concatenate([[0], pace.cumsum() / 24]))
