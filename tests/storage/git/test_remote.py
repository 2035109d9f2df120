"""Which addresses are repositories, and what the store calls them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.errors import InputError
from storage.git.remote import parse_remote
from storage.names import parse_repo


@pytest.mark.parametrize(
    "text",
    [
        " acme/app.js ",
        "github.com/acme/app.js",
        "https://www.github.com/acme/app.js/tree/main/docs",
        "git+https://ann:secret@github.com/acme/app.js.git@v1#egg=app",
        "git://github.com/acme/app.js.git",
        "git@github.com:acme/app.js.git",
        "git+ssh://git@github.com:acme/app.js.git#main",
    ],
)
def test_every_spelling_of_a_github_repository_is_one_address(text):
    remote = parse_remote(text)
    assert (remote.name, remote.url) == ("acme/app.js", "https://github.com/acme/app.js.git")


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("https://ann:secret@Git.Example/group/app.git", "https://git.example/group/app.git"),
        ("git.example/group/app", "https://git.example/group/app"),
        ("git@git.example:group/app.git", "ssh://git@git.example/group/app.git"),
        ("ssh://git@git.example:2222/group/app", "ssh://git@git.example:2222/group/app"),
    ],
)
def test_another_host_is_part_of_the_name(text, url):
    remote = parse_remote(text)
    assert (remote.name, remote.url) == ("git.example/group__app", url)


@pytest.mark.parametrize(
    "text",
    [
        "ext::sh -c true",
        "--upload-pack=true",
        "ssh://-oProxyCommand=true/acme/app",
        "ssh://git.example/-x",
        "file:///srv/app.git",
        "/srv/app.git",
        "../app",
        "https://git.example/../app",
        "https://ann:secret@github.com/acme",
        "app",
    ],
)
def test_commands_options_and_paths_are_refused_without_quoting_a_secret(text):
    with pytest.raises(InputError, match="not a repository") as refusal:
        parse_remote(text)
    assert "secret" not in str(refusal.value)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sampled_from(["", "https://", "ssh://git@", "git@"]),
    st.sampled_from(["git.example/", "git.example:", "box:8/", "acme/", ""]),
    st.text("ab/.-~_:@ ", max_size=8),
)
def test_whatever_is_accepted_has_a_name_that_cohorts_take_and_a_stable_address(start, host, path):
    try:
        remote = parse_remote(start + host + path)
    except InputError:
        return
    assert parse_repo(remote.name) == remote.name
    assert parse_remote(remote.url) == remote
