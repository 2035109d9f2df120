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
    """Return the paper's scaling of a number: ten times the base-10 log of one more than it."""
    return (10 * np.log10(values + 1)).astype(np.float32)


def repo_features(history: History, embeddings: RepoEmbeddings, variant: Variant) -> np.ndarray:
    """Return what a variant is told of each repository [repos, features]."""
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
    """A history's tokens, as one variant of the paper's network reads them."""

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
        """Return the layer that turns these tokens into the LSTM's inputs."""
        variant = self.variant
        return OneHotInputs(
            types=N_TOKENS if variant.marker else MARKER,
            groups=n_groups * variant.groups,
            embedding=self.repos.shape[1],
            numbers=1 + ACTIVITY_SIZE * variant.activity,
        )

    def ending_at(self, last: np.ndarray) -> Triples:
        """Return the tokens [windows, length] up to each of `last`, padded before a start token."""
        at = self.tokens.ending_at(last, self.length)
        window = Triples.of(self.tokens, at)
        window.type[np.diff(at, append=-1) == 0] = PADDING
        return window

    def describe(self, repo: np.ndarray, window: Triples) -> Steps:
        """Add the activity and repository features to windows of tokens."""
        numbers = [log_normalised(window.delay / HOUR_SECONDS)[..., None]]
        if self.activity:
            numbers.append(self.activity.of(repo[:, None], window.group))
        arrays = window.type, window.group, np.concatenate(numbers, axis=-1)
        kind, group, joined = map(torch.from_numpy, arrays)
        return Steps(kind, group, joined, self.repos[repo])

    def steps(self, last: np.ndarray) -> Steps:
        """Return the network's input for predicting what follows each of the tokens `last`."""
        return self.describe(self.tokens.repo[last], self.ending_at(last))
