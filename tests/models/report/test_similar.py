"""Each kind of evidence alone finds a repository's twin among unrelated ones."""

import numpy as np
import polars as pl
import pytest

from models.report import similar
from models.report.similar import most_similar
from tests.models.histories import events_of, history_of

OTHERS = ["o/alder", "o/birch", "o/cedar"]


def nearest_to_first(first, twin, rows=(), facts=None):
    names = [first, *OTHERS, twin]
    own = [(name, "Watch", 1, f"fan{number}") for number, name in enumerate(names)]
    history = history_of(events_of([*own, *rows]), 10, facts=facts)
    found, listed = most_similar(history, np.arange(5), np.ones((5, 2))), history.repos["repo"]
    return listed[int(found[listed.index_of(first), 0])]


def test_a_part_of_a_name_is_evidence_but_an_owner_is_not():
    assert nearest_to_first("o/shiny", "z/shinytest") == "z/shinytest"


def test_a_rare_word_of_a_description_outweighs_common_ones():
    texts = [
        "An R package for tables",
        *(f"An R package for {x}" for x in ("maps", "mail", "logs")),
        "Tables",
    ]
    facts = pl.DataFrame({"key": ["o/gt", *OTHERS, "z/dt"], "description": texts})
    assert nearest_to_first("o/gt", "z/dt", facts=facts) == "z/dt"


def test_shared_people_are_evidence_but_bots_are_not():
    rows = [(repo, "Push", 2, "ann") for repo in ("o/x", "z/y")]
    rows += [(repo, "Push", 3, "ci[bot]") for repo in ("o/x", "o/alder")] * 50
    assert nearest_to_first("o/x", "z/y", rows) == "z/y"


@pytest.mark.parametrize("count", [1, 3, 30])
def test_with_no_words_and_no_people_the_embeddings_decide(count, monkeypatch):
    monkeypatch.setattr(similar, "ROWS_A_BLOCK", 7)
    history = history_of(events_of([(f"o{n}/_", "Push", 1, None) for n in range(count)]), 10)
    vectors = np.random.default_rng(0).normal(size=(count, 4))
    lengths = np.linalg.norm(vectors, axis=1)
    expected = np.argsort(-(vectors @ vectors.T) / np.outer(lengths, lengths))[:, 1:6]
    np.testing.assert_array_equal(most_similar(history, np.arange(count), vectors), expected)
