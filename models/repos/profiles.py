"""A repository's profile as numbers: language, owner type and the mean of its word vectors."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from models.categories import commonest, flags

WORD_VECTOR_SIZE = 150
MAX_WORDS = 20_000
LANGUAGES = 30
OWNER_TYPES = ["User", "Organization"]


def _words(repos: pl.DataFrame) -> pl.DataFrame:
    words = pl.col("description").str.to_lowercase().str.extract_all(r"\w\w+").list.unique()
    return repos.select(word=words).with_row_index("repo").explode("word").drop_nulls()


def _bags(repos: pl.DataFrame, vocabulary: list[str]) -> sparse.csr_array:
    known = _words(repos).filter(pl.col("word").is_in(vocabulary))
    column = known["word"].cast(pl.Enum(vocabulary)).to_physical().to_numpy()
    entries = (np.ones(known.height), (known["repo"].to_numpy(), column))
    return sparse.csr_array(entries, shape=(repos.height, len(vocabulary)))


@dataclass(frozen=True)
class ProfileEncoder:
    """Turns profiles into numbers, with word vectors from the cohort's own descriptions."""

    languages: list[str]
    vocabulary: list[str]
    vectors: np.ndarray  # [words, WORD_VECTOR_SIZE]

    @classmethod
    def fit(cls, repos: pl.DataFrame, seed: int) -> "ProfileEncoder":
        """Find the commonest languages, and word vectors by latent semantic analysis."""
        vocabulary = commonest(_words(repos)["word"], MAX_WORDS, at_least=2)
        vectors = np.zeros((len(vocabulary), WORD_VECTOR_SIZE))
        if vocabulary:
            bags = _bags(repos, vocabulary)
            rarity = np.log1p(repos.height / bags.sum(axis=0))
            rank = min(WORD_VECTOR_SIZE, *bags.shape)
            topics = randomized_svd(normalize(bags * rarity), rank, random_state=seed)[2]
            vectors[:, :rank] = topics.T * rarity[:, None]
        return cls(commonest(repos["language"], LANGUAGES), vocabulary, vectors)

    def encode(self, repos: pl.DataFrame) -> np.ndarray:
        """Return the features [repos, features] of some repositories."""
        kinds = repos.select(*flags("language", self.languages), *flags("owner_type", OWNER_TYPES))
        description = normalize(_bags(repos, self.vocabulary) @ self.vectors)
        return np.column_stack([kinds.to_numpy(), description]).astype(np.float32)
