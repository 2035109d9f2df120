"""A filtered read gives what reading everything and then filtering would."""

import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from storage.archive.filter import Filter
from tests.storage.archive.samples import line, read, record, write

NAMES = ["Acme/a", "acme/b", "acme2/a", "other/c", "other/d", "x/acme"]
ODD_NAMES = ["/", "a/", "a/b/c", "acme", "a /b", "acme/\n", None]
FILTERS = [
    Filter(owners=frozenset({"acme"})),
    Filter(repos=frozenset({"other/c"})),
    Filter(repos=frozenset({"no/such"}), ids=frozenset({4})),
]


def random_record(number, draw):
    def repo():
        if draw.random() < 0.03:
            return (9, draw.choice(ODD_NAMES))
        at = draw.randrange(len(NAMES))
        return (draw.choice([at] * 99 + [None, 4]), NAMES[at])

    def profile():
        return dict(zip(["id", "full_name"], repo(), strict=True), language=f"L{number}")

    commenter = {"login": f"helper{number}", "type": draw.choice(["User", "Bot"])}
    type_, payload = draw.choice(
        [
            ("WatchEvent", {}),
            ("", {}),
            ("CreateEvent", {"ref_type": "repository", "description": "New"}),
            ("ForkEvent", {"forkee": profile()}),
            ("PullRequestEvent", {"pull_request": {"head": {"repo": profile()}, "base": {}}}),
            ("IssueCommentEvent", {"comment": {"user": commenter}}),
        ]
    )
    value = record(number, type=type_, repo=repo(), payload=payload)
    text = line(value | ({"created_at": "never"} if draw.random() < 0.05 else {}))
    return text[:-20] if draw.random() < 0.03 else text


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("only", FILTERS)
def test_sifting_changes_nothing(tmp_path, monkeypatch, only, seed):
    monkeypatch.setattr("storage.archive.stream.BLOCK_BYTES", 2000)
    draw = random.Random(seed)
    content = b"\n".join(random_record(number, draw) for number in range(300))
    path = write(tmp_path / "2023-03-01-12.json.gz", content)
    whole, sifted = read(path), read(path, only=only)
    events, facts = only.apply(whole.events, whole.repo_facts)
    assert 0 < events.height < whole.events.height
    assert_frame_equal(sifted.events, events)
    assert_frame_equal(sifted.repo_facts.sort(pl.all()), facts.sort(pl.all()))
    assert_frame_equal(sifted.user_facts, whole.user_facts)
    assert_frame_equal(sifted.volume, whole.volume)
    assert sifted.skipped == whole.skipped
