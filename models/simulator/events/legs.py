"""Cuts long paths into legs, spans of time that can be sampled side by side.

A path takes a step for each event, so a very busy repository would otherwise take very many.
"""

from typing import NamedTuple

import numpy as np

from models.history.vocabulary import HOUR
from models.simulator.clock import Clock

EVENTS_A_LEG = 200
LEGS_AN_HOUR = 16
STEADINESS = 12.0  # the gamma shape of a leg's pace; the legs of a path differ by about 30%


class Legs(NamedTuple):
    repo: np.ndarray
    path: np.ndarray
    counts: np.ndarray  # [legs, types]
    begin: np.ndarray
    end: np.ndarray

    def take(self, rows: np.ndarray) -> "Legs":
        return Legs(*(field[rows] for field in self))


def cut_legs(
    counts: np.ndarray, clock: Clock, origin: int, end: int, rng: np.random.Generator
) -> Legs:
    """The legs with events, fullest first. They add up to `counts` [repos, paths, types]."""
    wanted = np.ceil(counts.sum(axis=2) / EVENTS_A_LEG).clip(1)
    most = LEGS_AN_HOUR * (end - origin) // HOUR
    # Rounded up to a few distinct numbers, so that there are few kinds of path to cut.
    number = np.minimum(np.ceil(1.5 ** np.ceil(np.log(wanted) / np.log(1.5))), most).astype(int)
    parts, (first, last) = [], clock(np.array([origin, end]))
    for n in np.unique(number):
        repo, path = np.nonzero(number == n)
        shares = rng.dirichlet(np.full(n, STEADINESS), len(repo))
        split = rng.multinomial(counts[repo, path], shares[:, None]).swapaxes(1, 2)
        inner = clock.time_at(np.linspace(first, last, n + 1)[1:-1])
        bounds = np.array([origin, *inner, end], np.int64)
        row, leg = np.nonzero(split.any(axis=2))
        parts.append((repo[row], path[row], split[row, leg], bounds[leg], bounds[leg + 1]))
    legs = Legs(*map(np.concatenate, zip(*parts, strict=True)))
    return legs.take(np.argsort(-legs.counts.sum(axis=1), kind="stable"))
