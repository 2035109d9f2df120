import numpy as np
import polars as pl

from models.repos.embeddings import fit_embeddings
from models.repos.graph import links
from models.repos.settings import GraphSettings
from tests.models.histories import events_of, history_of


def test_a_creators_repositories_are_linked_and_shared_users_only_on_request():
    rows = [("a/1", "Push", 1, "u"), ("a/2", "Push", 1, "x[bot]"), ("b/1", "Push", 2, "u")]
    rows += [("c/1", "Push", 1, "x[bot]"), ("d/1", "Push", 1, None), ("e/1", "Push", 1, None)]
    facts = pl.DataFrame({"key": ["c/1"], "creator": ["B"]})
    history = history_of(events_of(rows), 5, facts=facts)
    by_creator = [[0, 1], [1, 0], [2, 3], [3, 2]]
    assert links(history, shared_users=False).tolist() == by_creator
    assert links(history, shared_users=True).tolist() == sorted([*by_creator, [0, 2], [2, 0]])


def test_an_owner_of_50000_repositories_costs_a_few_links_each():
    history = history_of(events_of([(f"a/{n}", "Push", 1, "u") for n in range(50_000)]), 5)
    graph = links(history, shared_users=True)
    assert len(np.unique(graph[:, 0])) == 50_000
    assert len(graph) <= 20 * 50_000


def test_related_repositories_lie_close_and_later_ones_join_them():
    topics = {"plot": ("R", "charts and graphics"), "web": ("Go", "http server tools")}
    names = [(owner, f"{owner}/{n}", n) for owner in topics for n in range(9)]
    events = events_of([(key, "Push", 20 if n == 8 else 1, owner) for owner, key, n in names])
    facts = pl.DataFrame(
        [(key, *topics[owner]) for owner, key, _ in names],
        ["key", "language", "description"],
        orient="row",
    )
    embeddings = fit_embeddings(history_of(events, 10, facts=facts), GraphSettings(), 0)
    vectors = embeddings.of(history_of(events, 30, facts=facts))
    likeness = vectors @ vectors.T
    assert min(likeness[:9, :9].min(), likeness[9:, 9:].min()) > 0.9
    assert likeness[:9, 9:].max() < 0
    assert (np.delete(vectors, [8, 17], axis=0) == embeddings.vectors).all()
