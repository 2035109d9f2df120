import pytest

from storage.errors import InputError
from storage.names import parse_repo
from storage.tables.repos import read_repo_list


@pytest.mark.parametrize(
    "text",
    [
        " Ann/plots.js ",
        "github.com/Ann/plots.js/",
        "https://www.GitHub.com/Ann/plots.js/tree/main?tab=readme#top",
        "https://api.github.com/repos/Ann/plots.js",
        "git@github.com:Ann/plots.js.git",
        "ssh://git@github.com/Ann/plots.js.git",
    ],
)
def test_a_repository_is_found_in_any_of_its_addresses(text):
    assert parse_repo(text) == "Ann/plots.js"


@pytest.mark.parametrize(
    "text", ["plots", "a/b/c", "a/..", "../b", "a/b c", "github.com/ann", "https://gitlab.com/a/b"]
)
def test_other_text_is_not_a_repository(text):
    with pytest.raises(InputError, match="is not a repository"):
        parse_repo(text)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffa/b\r\n\r\nc/d\r\nA/B\r\n",
        "# Our repos\na/b  # the main one\nhttps://github.com/c/d#readme",
        "- [b](https://github.com/a/b) plots\n1. `c/d`\n",
        "a/b, c/d",
        "- [one](https://github.com/a/b), [two](https://github.com/c/d)",
        "* [one](https://github.com/a/b) ([docs](https://example.org/b/x)) needs github.com/c/d.",
        "[b](https://example.org) [![CI](https://github.com/x/y/b.svg)](https://github.com/x/y) "
        '[source](https://github.com/a/b "b")\nc/d by [ann](https://github.com/ann)',
        "a/b and c/d are for I/O",
        "a/b\tA fork of https://github.com/x/y\tpublic\nc/d\t\tpublic\n",
        '[\n  "a/b",\n  "c/d"\n]',
        "a/b\tTools for R/Python\tpublic\nc/d\t\tpublic\n",
        "Repository\na/b\nc/d\n",
        "Stars;Owner;Name\n5;a;b\n7;c;d\n12;;\n",
        "name,url\nThe plots,https://github.com/a/b\nMaps,https://github.com/c/d\n",
        '[{"name":"b","nameWithOwner":"a/b"},{"name":"d","nameWithOwner":"c/d"}]',
    ],
)
def test_lists_as_people_keep_them(tmp_path, text):
    (tmp_path / "repos").write_bytes(text.encode())
    assert read_repo_list(tmp_path / "repos") == ["a/b", "c/d"]


@pytest.mark.parametrize("text", ["a/b\nplots\n", "repo\nplots\n"])
def test_a_bad_line_is_named(tmp_path, text):
    (tmp_path / "repos").write_text(text)
    with pytest.raises(InputError, match=r"line 2.*'plots' is not a repository"):
        read_repo_list(tmp_path / "repos")
