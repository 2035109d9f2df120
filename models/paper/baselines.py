"""The paper's three untrained rows. Each gives one path of at most `most` events a repository."""

from collections.abc import Iterator

import numpy as np

from models.history.history import History
from models.history.tokens import Tokens
from models.history.vocabulary import N_TYPES, NO_GROUP
from models.simulator.paths import Paths


def previous(history: History, tokens: Tokens, end: int, most: int) -> Paths:
    """Repeat each repository's last event at its own delay, or at one second if that was none."""
    last = tokens.last[history.live]
    last = last[tokens.type[last] < N_TYPES]
    delay = tokens.delay(last).clip(1)
    before, until = ((bound - 1 - tokens.time[last]) // delay for bound in (history.origin, end))
    count = np.minimum(until - before, most)
    row = np.arange(len(last)).repeat(count)
    nth = before[row] + 1 + np.arange(len(row)) - (count.cumsum() - count)[row]
    copies = tokens.take(last[row])
    return Paths(copies.repo, 0 * row, copies.type, copies.group, copies.time + nth * delay[row])


def _random_steps(
    history: History, tokens: Tokens, n_groups: int, end: int, most: int, rng: np.random.Generator
) -> Iterator[Paths]:
    # The first two tokens of a repository have no delay of their own.
    number = np.arange(len(tokens))
    delay, is_real = tokens.delay(number), number > tokens.first[tokens.repo] + 1
    longest = np.maximum.reduceat(delay, tokens.first)
    shortest = np.minimum.reduceat(np.where(is_real, delay, longest[tokens.repo]), tokens.first)
    repo = history.live[longest[history.live] > 0]
    time = tokens.time[tokens.last[repo]]
    for _ in range(most):
        time = time + rng.integers(shortest[repo], longest[repo], endpoint=True)
        repo, time = repo[time < end], time[time < end]
        if not len(repo):
            return
        kind = (rng.random((len(repo), N_TYPES)) * history.forecast_types[repo]).argmax(axis=1)
        group = rng.integers(NO_GROUP + 1, n_groups, len(repo))
        yield Paths(repo, 0 * repo, kind, group, time).take(time >= history.origin)


def untrained_path(
    name: str, history: History, tokens: Tokens, n_groups: int, end: int, most: int, seed: int
) -> Paths:
    """Return the path of `previous`, `random` or `no-event`.

    `random` draws any observed type, any group, and a delay in the repository's past range.
    """
    if name == "previous":
        return previous(history, tokens, end, most)
    if name == "random":
        steps = _random_steps(history, tokens, n_groups, end, most, np.random.default_rng(seed))
        return Paths.joined(steps).in_order()
    return Paths.joined([])
