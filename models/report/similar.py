"""The repositories whose embeddings point most nearly the same way."""

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

SIMILAR = 5


def most_similar(vectors: np.ndarray) -> np.ndarray:
    """Return [repos, up to SIMILAR]: the rows of the others, the nearest first."""
    count = min(SIMILAR, len(vectors) - 1)
    if count < 1:
        return np.zeros((len(vectors), 0), np.int64)
    # Between unit vectors, distance ranks as the cosine does, and needs no table of all pairs.
    search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(normalize(vectors))
    return np.asarray(search.kneighbors(return_distance=False))
