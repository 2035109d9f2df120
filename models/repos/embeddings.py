"""Repository embeddings, fitted once and extended to repositories seen at any later time."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from models.history.history import History
from models.repos.graph import links
from models.repos.profiles import ProfileEncoder
from models.repos.sage import Sage
from models.repos.settings import GraphSettings
from models.seeding import seeded


@dataclass(frozen=True)
class RepoEmbeddings:
    """The vectors of the repositories that were fitted, and the network that embeds others."""

    settings: GraphSettings
    profiles: ProfileEncoder
    sage: Sage
    keys: list[str]
    vectors: np.ndarray  # [keys, size]

    def of(self, history: History) -> np.ndarray:
        """Return the vectors [repos, size]. A repository keeps the one that it was fitted with."""
        row = history.repos["key"].cast(pl.Enum(self.keys), strict=False).to_physical()
        vectors = self.vectors[row.fill_null(0).to_numpy()]
        if row.has_nulls():
            later = row.is_null().to_numpy()
            graph = links(history, self.settings.shared_users)
            vectors[later] = self.sage.embed(self.profiles.encode(history.repos), graph)[later]
        return vectors

    def to_frame(self, history: History) -> pl.DataFrame:
        """Return the embedding of each repository of a history: repo, embedding."""
        return history.repos.select("repo", embedding=pl.Series(self.of(history)))


def fit_embeddings(history: History, settings: GraphSettings, seed: int) -> RepoEmbeddings:
    """Train GraphSAGE on the links and the profiles of a history's repositories."""
    profiles = ProfileEncoder.fit(history.repos, seed)
    features, graph = profiles.encode(history.repos), links(history, settings.shared_users)
    with seeded(seed):
        sage = Sage(features.shape[1], settings.size)
    sage.learn(features, graph, np.random.default_rng(seed))
    vectors = sage.embed(features, graph)
    return RepoEmbeddings(settings, profiles, sage, history.repos["key"].to_list(), vectors)
