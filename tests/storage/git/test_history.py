"""Which commits become events, and whose they are."""

import polars as pl
import pytest

from storage.git.history import read_pushes, read_refs
from tests.storage.git.hosting import Repo
from tests.storage.git.stored import NOW, ago

GITHUB = "GitHub <noreply@github.com>"
DEPENDABOT = "dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>"


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "app.git")


def events(repo):
    found = read_pushes(repo.path, read_refs(repo.path).tip, NOW).events("acme/app")
    return found.sort("created_at")["created_at", "actor"].rows()


def test_a_push_is_a_first_parent_commit_at_its_committer_date(repo):
    root = repo.commit(ago(9), written=ago(50))
    topic = repo.commits([(ago(8), "Bob Ray"), (ago(7), "Bob Ray")], branch="topic", parent=root)
    repo.commit(ago(6), "Cat Orr", merge=topic, committer=GITHUB)
    repo.commits([(ago(5), "Dan Ito"), (ago(5), DEPENDABOT)])  # one rebase

    assert events(repo) == [(ago(9), "Ann Lee"), (ago(6), "Cat Orr"), (ago(5), "Dan Ito")]


@pytest.mark.parametrize("bot", ["bors", "mergify[bot]", "Kubernetes Prow Robot"])
def test_what_a_bot_merges_belongs_to_whoever_wrote_it(repo, bot):
    root = repo.commit(ago(9))
    tidied = [(ago(8), "Bob Ray"), (ago(7), "pre-commit-ci[bot]")]
    merge = repo.commit(ago(6), bot, merge=repo.commits(tidied, branch="fix", parent=root))
    repo.commit(ago(4), bot, merge=repo.commit(ago(5), DEPENDABOT, branch="bump", parent=merge))

    assert events(repo)[1:] == [(ago(6), "Bob Ray"), (ago(4), "dependabot[bot]")]


def test_a_bots_change_is_a_persons_only_if_a_person_committed_it(repo):
    repo.commit(ago(3), DEPENDABOT, committer=GITHUB)
    repo.commit(ago(2), DEPENDABOT, committer="Eve Talbot")
    repo.commits([(ago(1), "Release <action@github.com>"), (ago(0), "Docs Bot")])

    actors = [actor for _, actor in events(repo)]
    assert actors == ["dependabot[bot]", "Eve Talbot", "github-actions[bot]", "docs-bot[bot]"]


def test_a_person_has_one_name_and_it_is_never_an_address(repo):
    authors = [
        "ann <Ann@a.example>",
        *["Ann Lée <ann@a.example>"] * 2,
        "Ann Le\u0301e <x@b.example>",
    ]
    authors += [
        "bob@b.example <bob@b.example>",
        " <bob@b.example>",
        " <cat@c.example>",
        "D\x1ban (dan@d.example) @dan <dan@d.example>",
    ]
    repo.commits([(ago(9 - n), author) for n, author in enumerate(authors)])

    actors = pl.Series([actor for _, actor in events(repo)])

    assert actors[:4].to_list() == ["Ann Lée"] * 4
    assert actors[7] == "Dan dan"
    assert actors[4] == actors[5] != actors[6] and not actors.str.contains("@|example").any()


@pytest.mark.parametrize(
    ("place", "wrong"),
    [(0, 0), (4, 0), (9, ago(-3000)), (9, 10**15), (4, ago(1)), (4, ago(7000)), (9, ago(7000))],
)
def test_a_commit_with_an_impossible_date_is_left_out(repo, place, wrong):
    history = [(ago(2000 - 30 * n), "Ann Lee") for n in range(9)]
    repo.commits([*history[:place], (wrong, "Bob Ray"), *history[place:]])
    assert events(repo) == history


def test_long_pauses_and_slightly_disordered_dates_are_believed(repo):
    history = [(ago(days), "Ann Lee") for days in (5000, 3000, 3050, 2990, 2980, 1500, 1)]
    repo.commits(history)
    assert events(repo) == sorted(history)


def test_the_authors_date_stands_in_for_an_impossible_committer_date(repo):
    repo.commit(0, written=ago(3))
    assert events(repo) == [(ago(3), "Ann Lee")]
