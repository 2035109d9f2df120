"""What the count head sees of a window: each type's past, their total's, and the calendar.

Nothing here names a repository or a year, and unobserved days add neither events nor time.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from models.counts.calendar import days_off, usual_pace
from models.counts.daily import ACTIVE_DAYS, EVENTS, POWERS, ROOTS, WEEKEND_ROOTS, DailyCounts
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS

# The past is read in bins that end these many days before the window: days, weeks, then months.
EDGES = np.array([*range(7), *range(7, 112, 7), *range(112, 449, 28), 728, 1456])
LAGS = (1, 3, 7, 14, 21, 28, 42, 56, 84, 112, 224, 448, 1456)  # spans over which rates are taken
YEARS = np.array([1096, 730, 365])

_LAG_BINS = EDGES.searchsorted(LAGS) - 1
_SHORT, _MONTH, _SEASON, _LONG = (LAGS.index(days) for days in (7, 28, 112, 448))
_SPANS = [_SHORT, _MONTH, _SEASON, _LONG]
_CALENDAR_LAGS = np.array([1, 3, 7, 14, 28, 56])


@dataclass(frozen=True)
class Windows:
    """Spans of days to forecast, each for one repository and some of its types."""

    repo: np.ndarray  # [windows]
    start: np.ndarray  # [windows], days since 1970
    days: np.ndarray  # [windows]
    types: np.ndarray  # [windows, types]: which to read and forecast; at least one
    # Training varies these, to make short histories, busy repositories and changes of level.
    since: np.ndarray | int = 0  # [windows]: days before this are treated as unobserved
    scale: np.ndarray | float = 1.0  # [windows]: each event counts as this many
    changed_on: np.ndarray | int = 0  # [windows]
    earlier_scale: np.ndarray | float = 1.0  # [windows]: a further factor before that day

    @classmethod
    def alike(cls, repo: np.ndarray, start: int, days: int, types: np.ndarray) -> "Windows":
        """Return the same window for several repositories, each with its whole past."""
        return cls(repo, np.full_like(repo, start), np.full_like(repo, days), types)

    @classmethod
    def after(cls, history: History, repo: np.ndarray, days: int) -> "Windows":
        """Return the windows that follow a history, for the types that can be forecast."""
        return cls.alike(repo, history.origin // DAY_SECONDS, days, history.forecast_types[repo])


class Inputs(NamedTuple):
    """The network's inputs. A series is one type of one window; they are in window order."""

    shared: Tensor  # [windows, features]
    own: Tensor  # [series, features]
    rates: Tensor  # [series, lags], events a day
    exposure: Tensor  # [series], days at the usual pace
    window: Tensor  # [series]
    kind: Tensor  # [series]

    @property
    def usual_rate(self) -> Tensor:
        """[series]: the mean of the rates over two weeks or more."""
        return self.rates[:, LAGS.index(14) :].mean(dim=1)


def _read(
    counts: DailyCounts, windows: Windows, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each series' sums between its window's `edges`, and the days observed at the usual pace."""
    window, kind = np.nonzero(windows.types)
    asked = windows.repo[window], kind, edges[window]
    seen = counts.days_observed(*asked) * usual_pace(edges[:, :-1], edges[:, 1:])[window]
    earlier = np.where(windows.changed_on >= edges.T[1:], windows.earlier_scale, 1)
    scale = (windows.scale * earlier).T[window, :, None] ** POWERS
    sums = counts.sums(*asked) * scale * (seen > 0)[..., None]
    return sums.astype(np.float32), seen.astype(np.float32)


def _log_ratio(actual: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.log((actual + 1) / (expected + 1))


def _unsteadiness(events: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """How far neighbouring bins differ, against Poisson noise. A change of level counts once."""
    both = (seen[:, 1:] + seen[:, :-1]).clip(1e-6)
    pair, share = events[:, 1:] + events[:, :-1], seen[:, 1:] / both
    actual = np.abs(events[:, 1:] - pair * share).sum(axis=1)
    return 2 * _log_ratio(actual, np.sqrt(pair * share * (1 - share)).sum(axis=1))


def _describe_past(sums: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features of bins that run from the latest back, and the rates over the LAGS."""
    nested, length = sums.cumsum(axis=1)[:, _LAG_BINS], seen.cumsum(axis=1)[:, _LAG_BINS]
    # A span that was hardly observed leans on the next longer one.
    rates, missing = nested[..., EVENTS] / length.clip(0.5), (1 - length / LAGS / 0.4).clip(0)
    for lag in reversed(range(len(LAGS) - 1)):
        rates[:, lag] += missing[:, lag] * (rates[:, lag + 1] - rates[:, lag])
    usual = rates[:, [_MONTH, _SEASON, _LONG]].mean(axis=1, keepdims=True)
    level = np.log(usual + 0.5 / length[:, [_LONG]].clip(1))
    spans = length.clip(1)

    events, roots = sums[..., EVENTS], nested[..., ROOTS]
    weeks, week_seen = (np.column_stack([x[:, :7].sum(1), x[:, 7:22]]) for x in (events, seen))
    root_rate = roots[:, [_SEASON]] / spans[:, [_SEASON]]
    weekend = (nested[:, _LONG, WEEKEND_ROOTS] + 2) / (roots[:, _LONG] + 10)
    features = [
        level / 2,
        np.log(rates + 0.5 / spans) - level,
        _log_ratio(events, usual * seen),
        np.sort(_log_ratio(weeks, usual * week_seen), axis=1)[:, [1, 4, 7, 8, 11, 14]],
        2 * _log_ratio(roots, root_rate * length),
        _log_ratio(nested[:, _SPANS, EVENTS], roots[:, _SPANS]),
        _log_ratio(roots[:, _SPANS], nested[:, _SPANS, ACTIVE_DAYS]),
        2 * nested[:, _SPANS, ACTIVE_DAYS] / spans[:, _SPANS] - 1,
        _unsteadiness(events[:, :7], seen[:, :7]),
        _unsteadiness(weeks, week_seen),
        _unsteadiness(events[:, 22:34], seen[:, 22:34]),
        (length / LAGS)[:, [*_SPANS, -1]] - 1,
        np.log(spans[:, -1]) / 2 - 3,
        (weekend - 0.2) * 10,
    ]
    return np.column_stack(features), rates


def _describe_season(roots: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """How the window's dates, and the two weeks before them, stood out in earlier years.

    Each year has five bins: before, those two weeks, the window, after, and the rest of the year.
    """
    roots, seen = (np.pad(x, [(0, 0), (0, 1)]).reshape(len(x), -1, 5) for x in (roots, seen))
    around = roots[..., :4].sum(axis=2, keepdims=True) / seen[..., :4].sum(2, keepdims=True).clip(1)
    actual, expected = roots[..., 1:3], (around * seen)[..., 1:3]
    last_year = np.log((actual[:, -1] + 3) / (expected[:, -1] + 3))
    return 2 * np.column_stack([last_year, np.log((actual.sum(1) + 5) / (expected.sum(1) + 5))])


def _season_edges(start: np.ndarray, days: np.ndarray) -> np.ndarray:
    length = days.clip(max=240)
    offsets = np.column_stack([0 * days - 70, 0 * days - 14, 0 * days, length, length + 50])
    return ((start[:, None] - YEARS)[..., None] + offsets[:, None]).reshape(len(start), -1)


def describe(counts: DailyCounts, windows: Windows) -> Inputs:
    """Return the network's inputs, from the days before each window alone."""
    window, kind = np.nonzero(windows.types)
    first = np.flatnonzero(np.diff(window, prepend=-1))
    start, days, birth = windows.start, windows.days, counts.birth[windows.repo]
    repo, opening = windows.repo[window], np.maximum(birth, windows.since)

    def read(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _read(counts, windows, np.maximum(edges, opening[:, None]))

    sums, seen = (part[:, ::-1] for part in read(start[:, None] - EDGES[::-1]))
    yearly, yearly_seen = read(_season_edges(start, days))
    share = (sums[..., EVENTS].sum(axis=1) + 0.1) / seen.sum(axis=1).clip(1)
    share = (share / np.add.reduceat(share, first)[window])[:, None]

    def with_totals(values: np.ndarray, weight: np.ndarray | int = 1) -> np.ndarray:
        return np.concatenate([values, np.add.reduceat(values * weight, first)])

    past, rates = _describe_past(with_totals(sums), with_totals(seen, share))
    season = _describe_season(with_totals(yearly[..., ROOTS]), with_totals(yearly_seen, share))
    last = np.maximum(counts.last_active(repo, kind, start[window]) + 1, opening[window])
    quiet = counts.days_observed(repo, kind, np.column_stack([last, start[window]]))[:, 0]
    quiet = np.append(quiet, np.minimum.reduceat(quiet, first))
    described = np.column_stack([past, season, np.log1p(quiet) / 2 - 1])

    # A first event that follows an observed silence is a launch, and not where the data begins.
    before = np.maximum(birth[:, None] + [-30, 0], np.minimum(windows.since, birth)[:, None])
    unborn = np.maximum.reduceat(counts.days_observed(repo, kind, before[window])[:, 0], first)
    shared = [
        described[len(window) :],
        unborn / 30 / (1 + (start - birth) / 60),
        np.log(days) - 3,
        *(4 * part for part in days_off(start, start + days)),
        *(2 * part for part in days_off(start[:, None] - _CALENDAR_LAGS, start[:, None])),
    ]
    exposure = (days * usual_pace(start, start + days))[window]
    numbers = (np.column_stack(shared), described[: len(window)], rates[: len(window)], exposure)
    fields = (*(part.astype(np.float32) for part in numbers), window, kind)
    return Inputs._make(map(torch.from_numpy, fields))


def with_outcomes(counts: DailyCounts, windows: Windows) -> tuple[Inputs, Tensor]:
    """Describe past windows, each as far as it was observed, and count their events."""
    sums, seen = _read(
        counts, windows, np.column_stack([windows.start, windows.start + windows.days])
    )
    inputs = describe(counts, windows)._replace(exposure=torch.from_numpy(seen[:, 0]))
    return inputs, torch.from_numpy(sums[:, 0, EVENTS].round())
