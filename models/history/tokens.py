"""Each repository's history as the paper's sequence: a start token, events and month markers."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models.history.history import History
from models.history.observed import ANY
from models.history.vocabulary import MARKER, MONTH_SECONDS, NO_GROUP, START


@dataclass(frozen=True)
class Tokens:
    """All repositories' tokens as parallel arrays, sorted by repository and time."""

    repo: np.ndarray
    type: np.ndarray
    time: np.ndarray
    group: np.ndarray

    def __len__(self) -> int:
        return len(self.repo)

    def take(self, rows: np.ndarray) -> "Tokens":
        """Return some of the tokens."""
        return Tokens(self.repo[rows], self.type[rows], self.time[rows], self.group[rows])

    @cached_property
    def first(self) -> np.ndarray:
        """The number of each repository's start token."""
        return np.flatnonzero(self.type == START)

    @cached_property
    def last(self) -> np.ndarray:
        """The number of each repository's last token."""
        return np.append(self.first[1:], len(self)) - 1

    def ending_at(self, last: np.ndarray, length: int) -> np.ndarray:
        """Return the numbers [sequences, length] of the tokens up to each of `last`.

        A sequence that is too short repeats its start token.
        """
        first = self.first[self.repo[last]][:, None]
        return np.maximum(last[:, None] + np.arange(1 - length, 1), first)

    def delay(self, at: np.ndarray) -> np.ndarray:
        """Return the seconds from the token before to each of the tokens `at`."""
        return np.where(self.type[at] == START, 0, self.time[at] - self.time[at - 1])


class Triples(NamedTuple):
    """Tokens as the paper describes them. Delays are in seconds."""

    type: np.ndarray
    group: np.ndarray
    delay: np.ndarray

    @classmethod
    def of(cls, tokens: Tokens, at: np.ndarray) -> "Triples":
        """Describe the tokens with the numbers `at`."""
        kind, group = (field[at].astype(np.int64) for field in (tokens.type, tokens.group))
        return cls(kind, group, tokens.delay(at))

    def take(self, rows: np.ndarray | slice) -> "Triples":
        """Return some of the rows."""
        return Triples(*(field[rows] for field in self))


def tokenize(history: History, groups: np.ndarray) -> Tokens:
    """Turn a history into tokens, given each event's group.

    A marker stands for a month that was observed and had no event.
    """
    repo, time = history.repo, history.time
    is_first = np.diff(repo, prepend=-1) > 0
    is_last = np.roll(is_first, -1)
    silence = np.where(is_last, history.origin, np.roll(time, -1)) - time
    months = (silence - 1).clip(0) // MONTH_SECONDS

    after = np.repeat(np.arange(len(repo)), months)
    nth = np.arange(len(after)) - np.repeat(months.cumsum() - months, months) + 1
    marked = time[after] + nth * MONTH_SECONDS
    seen = (
        history.observed.between(repo[after], marked - MONTH_SECONDS, marked)[:, ANY]
        > 0.9 * MONTH_SECONDS
    )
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
