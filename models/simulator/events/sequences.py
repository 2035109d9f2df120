"""Cuts a history's tokens into the tensors that the LSTM reads."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from models.history.history import History
from models.history.tokens import tokenize
from models.history.vocabulary import N_TOKENS, N_TYPES
from models.simulator.events.encoder import Steps
from models.simulator.events.inputs import running_decayed_counts, token_inputs

if TYPE_CHECKING:
    from models.repos.embeddings import RepoEmbeddings
    from models.users.groups import UserGroups

MIX_TOKENS = 256
MIX_PRIOR = 4.0


class Sequences:
    """A history's tokens, with all else that the LSTM reads of them."""

    def __init__(
        self,
        history: History,
        groups: np.ndarray,
        activity: np.ndarray,
        embeddings: np.ndarray,
        known_until: int | None = None,
    ) -> None:
        """The cohort's mix of groups is taken before `known_until`, by default the origin."""
        self.known_until = known_until or history.origin
        self.tokens = tokens = tokenize(history, groups)
        self.activity, self.n_groups = activity, len(activity)
        self.embeddings = torch.tensor(embeddings)
        self.decayed_counts = running_decayed_counts(tokens.repo, tokens.time)
        self.first, self.last = tokens.first, tokens.last

    @classmethod
    def of(cls, history: History, groups: "UserGroups", repos: "RepoEmbeddings") -> "Sequences":
        """Make the sequences of a history, given the fitted groups and embeddings."""
        return cls(history, groups.of_events(history), groups.activity, repos.of(history))

    def steps(self, last: np.ndarray, length: int) -> tuple[Steps, np.ndarray]:
        """Return the `length` tokens up to each of `last` as tensors, and their numbers."""
        tokens = self.tokens
        at = tokens.ending_at(last, length)
        steps = Steps(
            type=torch.from_numpy(tokens.type[at]).long(),
            group=torch.from_numpy(tokens.group[at]).long(),
            numbers=token_inputs(tokens.time[at], tokens.delay(at), self.decayed_counts[at]),
            embedding=self.embeddings[tokens.repo[last]],
        )
        return steps, at

    def _cells(self, at: np.ndarray) -> np.ndarray:
        return self.tokens.type[at].astype(np.int64) * self.n_groups + self.tokens.group[at]

    @cached_property
    def _cohort_mix(self) -> np.ndarray:
        known = self.tokens.time < self.known_until
        counts = np.bincount(self._cells(known), minlength=N_TOKENS * self.n_groups)
        mix = counts.reshape(N_TOKENS, -1)[:N_TYPES] + 0.01
        return mix / mix.sum(axis=1, keepdims=True)

    def usual_groups(self, last: np.ndarray) -> Tensor:
        """Return the recent mix's log [sequences, types, groups], drawn toward the cohort's."""
        at = self.tokens.ending_at(last, MIX_TOKENS)
        size = N_TOKENS * self.n_groups
        cells = np.arange(len(last))[:, None] * size + self._cells(at)
        counts = np.bincount(cells.ravel(), minlength=len(last) * size)
        mix = counts.reshape(len(last), N_TOKENS, -1)[:, :N_TYPES] + MIX_PRIOR * self._cohort_mix
        return torch.from_numpy(np.log(mix / mix.sum(axis=2, keepdims=True), dtype=np.float32))
