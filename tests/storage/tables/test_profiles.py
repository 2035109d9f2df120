import csv
import json
from datetime import UTC, datetime

import pytest

from storage.errors import InputError
from storage.schema import REPO_FACTS, USER_FACTS
from storage.tables.profiles import read_profiles
from tests.shared_data import shared


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "facts").write_text(text, encoding)
        batch = read_profiles(tmp_path / "facts")
        assert (batch.repo_facts.schema, batch.user_facts.schema) == (REPO_FACTS, USER_FACTS)
        return batch

    return read


def test_repositories_as_githubs_api_lists_them(read):
    record = {
        "name": "b",
        "full_name": "a/b",
        "owner": {"login": "a", "type": "Organization"},
        "language": "R",
        "stargazers_count": 5,
        "archived": True,
    }
    facts = read(json.dumps({"total_count": 1, "items": [record]})).repo_facts
    columns = ("repo", "owner_type", "language", "stars", "state", "timeless")
    assert facts.select(columns).rows() == [("a/b", "Organization", "R", 5, "archived", True)]


def test_users_are_not_mistaken_for_repositories_by_their_name_or_url(read):
    batch = read(
        "login,name,url,type,location,stars,as_of\n"
        'ann,Ann,https://github.com/ann,usr,"Berlin, Germany",4,2020-01-02\n'
    )
    assert batch.repo_facts.is_empty()
    assert batch.user_facts.select("actor", "user_type", "country", "observed_at").rows() == [
        ("ann", "User", "DE", datetime(2020, 1, 2, tzinfo=UTC))
    ]


def test_undated_counts_are_never_dated_before_the_import(read):
    before = datetime.now(UTC)
    assert read("login,followers\nann,4\n").user_facts["observed_at"][0] >= before


def test_short_rows_and_spellings_of_a_language(read):
    facts = read("repo,language,description\na/b,PYTHON\na/c,Python,'=1+1\n").repo_facts
    assert facts.select("language", "description").rows() == [("Python", None), ("Python", "=1+1")]


def test_a_description_in_another_encoding_is_refused_not_garbled(read):
    with pytest.raises(InputError, match="Save it as CSV UTF-8"):
        read("repo,description\na/b,caf\u00e9 menus\n", "cp1252")


def test_the_real_table_agrees_with_the_csv_module():
    path = shared("data/events/posit-repos.csv")
    with path.open(encoding="utf-8", newline="") as file:
        expected = [(row["repo"], row["language"] or None) for row in csv.DictReader(file)]
    assert read_profiles(path).repo_facts.select("repo", "language").rows() == expected
