"""Cuts long paths into segments, spans of time that can be sampled side by side.

A path takes a step for each event, so a very busy repository would otherwise take very many.
"""

from typing import NamedTuple

import numpy as np

from models.history.vocabulary import HOUR_SECONDS
from models.simulator.clock import Clock

EVENTS_A_SEGMENT = 200
SEGMENTS_AN_HOUR = 16
STEADINESS = 12.0  # the gamma shape of a segment's pace; the segments of a path differ by about 30%


class Segments(NamedTuple):
    """Spans of paths, each with the events that it is to hold."""

    repo: np.ndarray
    path: np.ndarray
    counts: np.ndarray  # [segments, types]
    begin: np.ndarray
    end: np.ndarray

    def take(self, rows: np.ndarray) -> "Segments":
        """Return some of the segments."""
        return Segments(*(field[rows] for field in self))


def cut_segments(
    counts: np.ndarray, clock: Clock, origin: int, end: int, rng: np.random.Generator
) -> Segments:
    """Share `counts` [repos, paths, types] out among segments, and return the fullest first."""
    wanted = np.ceil(counts.sum(axis=2) / EVENTS_A_SEGMENT).clip(1)
    most = SEGMENTS_AN_HOUR * (end - origin) // HOUR_SECONDS
    # Rounded up to a few distinct numbers, so that there are few kinds of path to cut.
    number = np.minimum(np.ceil(1.5 ** np.ceil(np.log(wanted) / np.log(1.5))), most).astype(int)
    parts, (first, last) = [], clock(np.array([origin, end]))
    for n in np.unique(number):
        repo, path = np.nonzero(number == n)
        shares = rng.dirichlet(np.full(n, STEADINESS), len(repo))
        split = rng.multinomial(counts[repo, path], shares[:, None]).swapaxes(1, 2)
        inner = clock.time_at(np.linspace(first, last, n + 1)[1:-1])
        bounds = np.array([origin, *inner, end], np.int64)
        row, segment = np.nonzero(split.any(axis=2))
        parts.append(
            (repo[row], path[row], split[row, segment], bounds[segment], bounds[segment + 1])
        )
    segments = Segments(*map(np.concatenate, zip(*parts, strict=True)))
    return segments.take(np.argsort(-segments.counts.sum(axis=1), kind="stable"))
