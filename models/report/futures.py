"""Condenses paths into what a chart can show: a fan, three examples, and who acts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from models.history.vocabulary import DAY_SECONDS, N_TYPES
from models.simulator.paths import Paths

FAN = (0.1, 0.25, 0.5, 0.75, 0.9)
EXAMPLES = (0.1, 0.5, 0.9)


class Futures(NamedTuple):
    """What the charts show of each repository's paths."""

    fan: np.ndarray  # [repos, FAN, days]: quantiles of the events since the origin
    examples: list[list[list[int]]]  # [repos, EXAMPLES]: day, type, count, day, type, count, ...
    by_role: np.ndarray  # [repos, roles]: the mean number of events


def condense(
    parts: Iterable[Paths], repos: np.ndarray, origin: int, days: int, paths: int, roles: np.ndarray
) -> Futures:
    """Return the fan, the examples and the events by role of each of `repos`.

    `repos` ascend, and none spans two parts. `roles` [groups] gives each user group's role.
    """
    fan = np.zeros((len(repos), len(FAN), days), np.int64)
    examples: list[list[list[int]]] = [[[] for _ in EXAMPLES] for _ in repos]
    by_role = np.zeros((len(repos), roles.max() + 1))
    ranks = np.quantile(np.arange(paths), EXAMPLES, method="inverted_cdf").astype(int)
    for whole in parts:
        part = whole.take(np.isin(whole.repo, repos))
        rows, position = np.unique(repos.searchsorted(part.repo), return_inverse=True)
        day = (part.time - origin) // DAY_SECONDS
        so_far = _tally((position, part.path, day), (len(rows), paths, days)).cumsum(axis=2)
        fan[rows] = np.quantile(so_far, FAN, axis=1, method="inverted_cdf").swapaxes(0, 1)
        by_role[rows] = _tally((position, roles[part.group]), by_role[rows].shape) / paths

        chosen = so_far[..., -1].argsort(axis=1, kind="stable")[:, ranks]
        for number, path in enumerate(chosen.T):
            kept = part.path == path[position]
            counts = _tally(
                (position[kept], day[kept], part.type[kept]), (len(rows), days, N_TYPES)
            )
            for row, cells in zip(rows, counts, strict=True):
                triples = np.column_stack([*cells.nonzero(), cells[cells > 0]])
                examples[row][number] = triples.ravel().tolist()
    return Futures(fan, examples, by_role)


def _tally(index: tuple[np.ndarray, ...], shape: tuple[int, ...]) -> np.ndarray:
    size = int(np.prod(shape))
    cells = np.ravel_multi_index(index, shape) if size else np.zeros(0, np.int64)
    return np.bincount(cells, minlength=size).reshape(shape)
