"""Four untrained forecasts. Like the simulator, each gives its paths a few repositories at a time.

None reads an unobserved stretch of the past as silence.
"""

from collections.abc import Iterator

import numpy as np

from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, N_TYPES, UNKNOWN_GROUP, WEEK_SECONDS
from models.runs import runs
from models.simulator.paths import Paths

RESAMPLED_WEEKS = 12
MEMORY = 30 * DAY_SECONDS
GAMMA_SHAPE = 5
REPOS_A_PART = 500
PATHS_A_PART = 50_000
EVENTS_A_PART = 2_000_000
SEARCHED_WEEKS = 64


def distinct_paths(name: str, paths: int) -> int:
    return {"silence": 1, "replay": 1, "resample": RESAMPLED_WEEKS}.get(name, paths)


def _observed_starts(
    history: History, repos: np.ndarray, lags: np.ndarray, horizon: int, wanted: int
) -> tuple[np.ndarray, np.ndarray]:
    """[repos, types, wanted]: the first `lags` whose stretch was observed, repeated if too few.

    Also [repos, types]: whether there was any.
    """
    start = np.tile(history.origin - lags, len(repos))
    seen = history.observed.between(repos.repeat(len(lags)), start, start + horizon)[:, :N_TYPES]
    whole = (seen >= 0.95 * horizon).reshape(len(repos), len(lags), -1).transpose(0, 2, 1)
    nth = np.arange(wanted) % whole.sum(axis=2, keepdims=True).clip(1)
    chosen = np.take_along_axis(np.argsort(~whole, kind="stable"), nth, 2)
    return history.origin - lags[chosen], np.any(whole, axis=2)


def _copied(history: History, repos: np.ndarray, starts: np.ndarray, horizon: int) -> Paths:
    rows = history.rows(repos, since=int(starts.min()))
    offset = (
        history.time[rows, None]
        - starts[repos.searchsorted(history.repo[rows]), history.type[rows]]
    )
    event, path = np.nonzero((offset >= 0) & (offset < horizon))
    return _paths(
        history.repo[rows[event]],
        path,
        history.type[rows[event]],
        history.origin + offset[event, path],
    )


def own_rates(history: History, repos: np.ndarray) -> np.ndarray:
    """[repos, types]: events a second, forgetting the past over 30 days of what was observed."""
    rows = history.rows(repos)
    cell = repos.searchsorted(history.repo[rows]) * N_TYPES + history.type[rows]

    def remembered(time: np.ndarray) -> np.ndarray:
        return MEMORY * np.exp(np.minimum(time - history.origin, 0) / MEMORY)

    count = np.bincount(cell, remembered(history.time[rows]) / MEMORY, len(repos) * N_TYPES)
    seen = history.observed.between(repos, 0 * repos, 0 * repos + history.origin, remembered)
    return count.reshape(-1, N_TYPES) / seen[:, :N_TYPES].clip(1e-3)


def _at_own_rate(
    history: History,
    repos: np.ndarray,
    types: np.ndarray,
    horizon: int,
    n: int,
    rng: np.random.Generator,
) -> Paths:
    """`types` [repos, types] says which to draw."""
    mood = rng.gamma(GAMMA_SHAPE, 1 / GAMMA_SHAPE, (len(repos), n, 1))
    counts = rng.poisson((own_rates(history, repos) * types)[:, None] * horizon * mood)
    repo, path, kind = (axis.repeat(counts[counts > 0]) for axis in np.nonzero(counts))
    return _paths(repos[repo], path, kind, history.origin + rng.integers(horizon, size=len(repo)))


def _paths(repo: np.ndarray, path: np.ndarray, kind: np.ndarray, time: np.ndarray) -> Paths:
    return Paths(repo, path, kind, np.full(len(repo), UNKNOWN_GROUP), time)


def _parts(history: History, days: int, paths: int) -> Iterator[np.ndarray]:
    size = min(REPOS_A_PART, PATHS_A_PART // paths)
    for first in range(0, len(history.live), size):
        repos = history.live[first : first + size]
        for rows in runs(history.recent_rates[repos] * days * paths / EVENTS_A_PART):
            yield repos[rows]


def baseline_paths(
    name: str, history: History, days: int, paths: int, seed: int
) -> Iterator[Paths]:
    """`replay` repeats the last window, `resample` twelve earlier ones that start on the same
    weekday, and `own-rate` draws gamma-Poisson counts at uniform times.

    A type with no observed stretch long enough to copy is drawn at its own rate too.
    """
    if name == "silence":
        return
    horizon, n = days * DAY_SECONDS, distinct_paths(name, paths)
    rng = np.random.default_rng([seed, history.origin])
    same_weekday = (np.arange(SEARCHED_WEEKS) - (-horizon // WEEK_SECONDS)) * WEEK_SECONDS
    lags = {"replay": np.append(horizon, same_weekday), "resample": same_weekday}
    for repos in _parts(history, days, paths):
        to_draw, copies = history.forecast_types[repos], Paths.joined([])
        if name in lags:
            starts, found = _observed_starts(history, repos, lags[name], horizon, n)
            copies = _copied(history, repos, starts, horizon)
            copies = copies.take((to_draw & found)[repos.searchsorted(copies.repo), copies.type])
            to_draw &= ~found
        drawn = _at_own_rate(history, repos, to_draw, horizon, n, rng)
        yield Paths.joined([copies, drawn]).in_order()
