"""Four simulators that learn nothing. None reads an unobserved stretch of the past as silence."""

from collections.abc import Iterator

import numpy as np

from models.actions.past import PastActions, action_numbers
from models.actions.shares import with_recent_actions
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, N_TYPES, UNKNOWN_GROUP, WEEK_SECONDS
from models.runs import runs
from models.simulator.interface import Simulator
from models.simulator.paths import Paths

MEMORY = 30 * DAY_SECONDS
GAMMA_SHAPE = 5
REPOS_A_PART = 500
PATHS_A_PART = 50_000
EVENTS_A_PART = 2_000_000
SEARCHED_WEEKS = 64


def _observed_starts(
    history: History, repos: np.ndarray, lags: np.ndarray, horizon: int, wanted: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return where the stretches to copy start [repos, types, wanted], and whether any was found.

    They are at the first `lags` whose stretch was observed, repeated if there are too few.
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
    repo, kind = history.repo[rows[event]], history.type[rows[event]]
    time = history.origin + offset[event, path]
    action = action_numbers(history.events[rows])[event]
    return Paths(repo, path, kind, np.full(len(repo), UNKNOWN_GROUP), time, action)


def own_rates(history: History, repos: np.ndarray) -> np.ndarray:
    """Return events an observed second [repos, types], forgetting the past over 30 days."""
    rows = history.rows(repos)
    cell = repos.searchsorted(history.repo[rows]) * N_TYPES + history.type[rows]

    def remembered(time: np.ndarray) -> np.ndarray:
        return MEMORY * np.exp(np.minimum(time - history.origin, 0) / MEMORY)

    count = np.bincount(cell, remembered(history.time[rows]) / MEMORY, len(repos) * N_TYPES)
    seen = history.observed.between(repos, 0 * repos, 0 * repos + history.origin, remembered)
    return count.reshape(-1, N_TYPES) / seen[:, :N_TYPES].clip(1e-3)


def _parts(history: History, days: int, paths: int) -> Iterator[np.ndarray]:
    size = min(REPOS_A_PART, PATHS_A_PART // paths)
    for first in range(0, len(history.live), size):
        repos = history.live[first : first + size]
        for rows in runs(history.recent_rates[repos] * days * paths / EVENTS_A_PART):
            yield repos[rows]


def _same_weekday(horizon: int) -> np.ndarray:
    """Return the lags of whole weeks at which a window ends before the origin."""
    return (np.arange(SEARCHED_WEEKS) - (-horizon // WEEK_SECONDS)) * WEEK_SECONDS


class Baseline(Simulator):
    """Copies a repository's earlier stretches, and draws at its own rate where it has none."""

    def lags(self, horizon: int) -> np.ndarray | None:
        """Return how long before the origin the stretches to copy start, the preferred first."""
        return None

    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        """Yield the distinct paths, repeated until there are `paths` of them."""
        for part in self.draw_distinct(history, days, paths, seed):
            yield part.repeated(self.distinct or paths, paths)

    def draw_distinct(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        """Yield only the paths that differ. They are all that scoring needs."""
        horizon, n = days * DAY_SECONDS, self.distinct or paths
        rng, lags = np.random.default_rng([seed, history.origin]), self.lags(horizon)
        actions, [action_rng] = PastActions.of(history), rng.spawn(1)
        for repos in _parts(history, days, paths):
            to_draw, copies = history.forecast_types[repos], Paths.joined([])
            if lags is not None:
                starts, found = _observed_starts(history, repos, lags, horizon, n)
                copies = _copied(history, repos, starts, horizon)
                cells = repos.searchsorted(copies.repo), copies.type
                copies = copies.take((to_draw & found)[cells])
                to_draw &= ~found
            pace = rng.gamma(GAMMA_SHAPE, 1 / GAMMA_SHAPE, (len(repos), n, 1))
            counts = rng.poisson((own_rates(history, repos) * to_draw)[:, None] * horizon * pace)
            end = history.origin + horizon
            drawn = Paths.at_uniform_times(repos, counts, history.origin, end, rng)
            yield Paths.joined([copies, with_recent_actions(drawn, actions, action_rng)]).in_order()


class Silence(Baseline):
    """Forecasts that nothing will happen."""

    name: str = "silence"
    distinct = 1

    def draw_distinct(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        """Yield nothing, since no path has an event."""
        return iter(())


class Replay(Baseline):
    """Forecasts that the last window will repeat."""

    name: str = "replay"
    distinct = 1

    def lags(self, horizon: int) -> np.ndarray:
        """Look at the last window first, and then at earlier ones on the same weekdays."""
        return np.append(horizon, _same_weekday(horizon))


class Resample(Baseline):
    """Takes as its paths twelve earlier windows that start on the origin's weekday."""

    name: str = "resample"
    distinct = 12

    def lags(self, horizon: int) -> np.ndarray:
        """Look at the earlier windows that start on the same weekday."""
        return _same_weekday(horizon)


class OwnRate(Baseline):
    """Draws gamma-Poisson counts at each repository's recent rate, at uniform times."""

    name: str = "own-rate"
