"""Each repository's history as the paper's sequence: a start token, events and month markers."""

from dataclasses import dataclass

import numpy as np

from models.history.history import History
from models.history.observed import ANY
from models.history.vocabulary import MARKER, MONTH, NO_GROUP, START


@dataclass(frozen=True)
class Tokens:
    """Parallel arrays, by repository and time."""

    repo: np.ndarray
    type: np.ndarray
    time: np.ndarray
    group: np.ndarray

    def __len__(self) -> int:
        return len(self.repo)


def tokenize(history: History, groups: np.ndarray) -> Tokens:
    """`groups` has one entry for each event. A marker says that a month was observed and empty."""
    repo, time = history.repo, history.time
    is_first = np.diff(repo, prepend=-1) > 0
    is_last = np.roll(is_first, -1)
    silence = np.where(is_last, history.origin, np.roll(time, -1)) - time
    months = (silence - 1).clip(0) // MONTH

    after = np.repeat(np.arange(len(repo)), months)
    nth = np.arange(len(after)) - np.repeat(months.cumsum() - months, months) + 1
    marked = time[after] + nth * MONTH
    seen = history.observed.between(repo[after], marked - MONTH, marked)[:, ANY] > 0.9 * MONTH
    after, marked, first = after[seen], marked[seen], np.flatnonzero(is_first)

    # Markers are listed first: the last ones of a repository and the next start token share a slot.
    slots = np.concatenate([after + 1, first])
    kinds = np.repeat([MARKER, START], [len(after), len(first)])
    return Tokens(
        repo=np.insert(repo, slots, np.concatenate([repo[after], repo[first]])),
        type=np.insert(history.type, slots, kinds),
        time=np.insert(time, slots, np.concatenate([marked, time[first]])),
        group=np.insert(groups, slots, NO_GROUP),
    )
