"""The last few tokens before each prediction, gathered by index when they are needed."""

import numpy as np
import torch

from models.history.history import History
from models.history.tokens import Triples, tokenize
from models.history.vocabulary import HOUR_SECONDS, MARKER, N_TOKENS, PADDING, UNKNOWN_GROUP
from models.paper.activity import GroupActivity
from models.paper.variants import Variant
from models.repos.embeddings import RepoEmbeddings
from models.simulator.events.encoder import OneHotInputs, Steps
from models.users.features import ACTIVITY_SIZE


def log_normalised(values: np.ndarray) -> np.ndarray:
    return (10 * np.log10(values + 1)).astype(np.float32)


def repo_features(history: History, embeddings: RepoEmbeddings, variant: Variant) -> np.ndarray:
    match variant.repo:
        case "embedding":
            return embeddings.of(history)
        case "profile":
            return embeddings.profiles.encode(history.repos)
        case "index":
            return log_normalised(np.arange(len(history)))[:, None]
        case "none":
            return np.zeros((len(history), 0), np.float32)


class TokenWindows:
    def __init__(
        self,
        history: History,
        variant: Variant,
        groups: np.ndarray,
        repos: np.ndarray,
        length: int,
        trained_before: int,
    ) -> None:
        """`groups` has an entry for each event, and `repos` a row of features a repository."""
        if not variant.groups:
            users = history.events["actor"].rank("dense").fill_null(0)
            groups = users.to_numpy().astype(np.int64) + UNKNOWN_GROUP
        tokens = tokenize(history, groups)
        self.tokens = tokens if variant.marker else tokens.take(tokens.type != MARKER)
        self.activity = GroupActivity(history, groups, trained_before) if variant.activity else None
        self.history, self.variant, self.trained_before = history, variant, trained_before
        self.repos, self.length = torch.tensor(repos), length

    def inputs(self, n_groups: int) -> OneHotInputs:
        variant = self.variant
        return OneHotInputs(
            types=N_TOKENS if variant.marker else MARKER,
            groups=n_groups * variant.groups,
            embedding=self.repos.shape[1],
            numbers=1 + ACTIVITY_SIZE * variant.activity,
        )

    def ending_at(self, last: np.ndarray) -> Triples:
        """[windows, length]: padding, one start token, then the events."""
        at = self.tokens.ending_at(last, self.length)
        window = Triples.of(self.tokens, at)
        window.type[np.diff(at, append=-1) == 0] = PADDING
        return window

    def describe(self, repo: np.ndarray, window: Triples) -> Steps:
        numbers = [log_normalised(window.delay / HOUR_SECONDS)[..., None]]
        if self.activity:
            numbers.append(self.activity.of(repo[:, None], window.group))
        arrays = window.type, window.group, np.concatenate(numbers, axis=-1)
        kind, group, joined = map(torch.from_numpy, arrays)
        return Steps(kind, group, joined, self.repos[repo])

    def steps(self, last: np.ndarray) -> Steps:
        return self.describe(self.tokens.repo[last], self.ending_at(last))
