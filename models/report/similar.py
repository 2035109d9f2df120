"""Finds the repositories that are most like each other, in the way that a person would judge it.

Embeddings alone mostly tell who created a repository and when. What it is called, how it is
described and who takes part in it say more of its subject, so they count for more.
"""

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import normalize

from models.history.history import History, is_bot
from models.history.pieces import PERSON, by_repo

SIMILAR = 5
# What the cosine of each kind of evidence counts for.
WEIGHTS = {"name": 0.5, "words": 0.5, "people": 1.0, "embedding": 0.15}
ROWS_A_BLOCK = 500


def _terms(texts: pl.Series, vectorizer: TfidfVectorizer) -> sparse.csr_array:
    if not any(map(vectorizer.build_analyzer(), texts)):
        return sparse.csr_array((len(texts), 1))
    return sparse.csr_array(vectorizer.fit_transform(texts))


def people_vectors(events: pl.DataFrame, repos: np.ndarray) -> sparse.csr_array:
    """Return the TF-IDF vector [repos, people] of each repository's events by person.

    Bots are left out, and a person who is active everywhere counts for little.
    """
    wanted = ~is_bot(pl.col("actor")) & pl.col("repo").is_in(repos.tolist())
    visits = pl.concat(
        piece.filter(wanted).group_by("repo", person=PERSON).len() for piece in by_repo(events)
    )
    people, column = np.unique(visits["person"].to_numpy(), return_inverse=True)
    cells = repos.searchsorted(visits["repo"].to_numpy()), column
    counts = sparse.csr_array((visits["len"].to_numpy(), cells), (len(repos), len(people) + 1))
    return sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))


def most_similar(
    history: History,
    repos: np.ndarray,
    embeddings: np.ndarray,
    weights: dict[str, float] = WEIGHTS,
) -> np.ndarray:
    """Return, for each of `repos`, the positions of the five most like it, the nearest first.

    `repos` are ascending numbers in the history, and `embeddings` has a row for each of them.
    """
    facts = history.repos[repos]
    names = facts["repo"].str.split("/").list.last().str.replace_all("([a-z])([A-Z])", "$1 $2")
    names = names.str.replace_all(r"[\W_]+", " ")
    words = names + " " + facts["description"].fill_null("")
    evidence = {
        # Runs of letters find `shiny` in `shinytest`.
        "name": _terms(names, TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5))),
        "words": _terms(words, TfidfVectorizer(stop_words="english", sublinear_tf=True)),
        "people": people_vectors(history.events, repos),
    }
    terms = sparse.hstack([part * weights[kind] ** 0.5 for kind, part in evidence.items()], "csr")
    by_term, vectors = terms.T.tocsr(), normalize(embeddings) * weights["embedding"] ** 0.5
    nearest = []
    for rows in np.array_split(np.arange(len(repos)), len(repos) // ROWS_A_BLOCK + 1):
        likeness = (terms[rows] @ by_term).toarray() + vectors[rows] @ vectors.T
        likeness[np.arange(len(rows)), rows] = -np.inf
        nearest.append(
            np.argsort(-likeness, kind="stable")[:, : min(SIMILAR, len(repos) - 1)].copy()
        )
    return np.concatenate(nearest)
