from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packageurl.contrib.purl2url import get_download_url

from storage.dependencies.addresses import repository_among, repository_at
from storage.dependencies.files import read_dependencies
from storage.errors import InputError
from tests.storage.dependencies.samples import SAMPLES, describe, text_of, write


def read(*paths):
    return [describe(dependency) for dependency in read_dependencies(paths).dependencies]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_kind_of_file_is_read_however_it_was_saved(tmp_path, name, encoding):
    content, expected = SAMPLES[name]
    newline = "\n" if encoding == "utf-8" else "\r\n"
    (tmp_path / name).write_text(text_of(content), encoding=encoding, newline=newline)
    assert read(tmp_path / name) == expected


@pytest.mark.parametrize("name", SAMPLES)
def test_a_renamed_file_is_known_by_its_content(tmp_path, name):
    content, expected = SAMPLES[name]
    assert read(write(tmp_path / "download (1)", content)) == expected


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(SAMPLES)), st.floats(0, 1), st.integers(0, 40), st.text(max_size=4))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(
    tmp_path_factory, name, place, length, inserted
):
    text = text_of(SAMPLES[name][0])
    start = int(place * len(text))
    path = tmp_path_factory.getbasetemp() / "damaged" / name
    write(path, text[:start] + inserted + text[start + length :])
    with suppress(InputError):
        assert all(line.startswith("pkg:") for line in read(path))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("requirements.txt", "fine\nnot fine at all\n", "line 2 is not a requirement"),
        ("requirements.txt", "-r absent.txt\n", "absent.txt cannot be read"),
        ("requirements.txt", "# nothing\n", "No dependency is listed"),
        ("uv.lock", "version = 1\n<<<<<<< HEAD\n", "line 2: a merge conflict"),
        ("package-lock.json", '{"packages": {', "not a valid package-lock.json"),
        ("go.mod", "module a\nrequire (\n\tgithub.com/a/b v1.0.0\n", "block is not closed"),
        ("Cargo.toml", "[package]", "Cargo.lock instead"),
        ("yarn.lock", "", "CycloneDX or SPDX"),
        ("bom.xml", "<bom/>", "is XML"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / name, content))


def test_a_folder_joins_manifests_to_locks_and_leaves_out_other_peoples_code(tmp_path):
    for name in ("pyproject.toml", "poetry.lock"):
        write(tmp_path / name, SAMPLES[name][0])
    write(tmp_path / "web" / "package.json", {"dependencies": {"pad": "^1"}})
    write(tmp_path / "web" / "yarn.lock", "")
    write(tmp_path / "web" / "node_modules" / "pad" / "package.json", {"dependencies": {"x": "1"}})
    write(tmp_path / "env" / "pyvenv.cfg", "")
    write(tmp_path / "env" / "requirements.txt", "hidden\n")
    assert read(tmp_path) == [
        "pkg:npm/pad direct",
        "pkg:pypi/checker direct",
        "pkg:pypi/forked@1.0 direct acme/forked",
        "pkg:pypi/inhouse@3.0 direct private",
        "pkg:pypi/speedup@1.0 direct",
        "pkg:pypi/web-kit@2.1.0 direct",
    ]
    [note] = read_dependencies([tmp_path]).notes
    assert "yarn.lock" in note


def test_a_member_of_the_project_is_local_and_a_package_from_conda_is_not(tmp_path):
    write(tmp_path / "package.json", {"dependencies": {"@corp/shared": "*"}})
    write(tmp_path / "shared" / "package.json", {"name": "@corp/shared"})
    write(tmp_path / "requirements.txt", "kit @ file:///build/kit_1700000000000/work\n")
    assert read(tmp_path) == ["pkg:npm/%40corp/shared direct local", "pkg:pypi/kit direct"]


def test_compiled_requirements_say_which_are_direct_and_frozen_ones_do_not(tmp_path):
    compiled = "a==1\n    # via\n    #   -r requirements.in\n    #   b\n"
    compiled += "b==1\n    # via app (pyproject.toml)\n"
    compiled += "c==1 \\\n    --hash=sha256:01\n    # via a\n-r requirements.txt\n"
    assert read(write(tmp_path / "requirements.txt", compiled)) == [
        "pkg:pypi/a@1 direct",
        "pkg:pypi/b@1 direct",
        "pkg:pypi/c@1 indirect",
    ]
    assert read(write(tmp_path / "frozen.txt", "a==1\nb==1\n")) == ["pkg:pypi/a@1", "pkg:pypi/b@1"]


@pytest.mark.parametrize(
    "text",
    [
        "acme/a\nkit==1.0\ngithub.com/acme/b\n",
        "- acme/a\n- git@github.com:acme/b.git\n",
        "1. acme/a\n2. acme/b\n3. https://gitlab.com/group/c\n",
        "acme/a, https://github.com/acme/b/issues?q=a==b\n",
        "1. [a](https://github.com/acme/a)\n2. acme/b  the parser\n",
    ],
)
def test_a_list_loses_no_repository_however_it_is_typed(tmp_path, text):
    found = [line for line in read(write(tmp_path / "list.txt", text)) if "github" in line]
    assert found == ["pkg:github/acme/a direct acme/a", "pkg:github/acme/b direct acme/b"]


def test_the_first_lock_format_of_npm_is_a_tree(tmp_path):
    write(tmp_path / "package.json", {"dependencies": {"a": "^1"}})
    nested = {"b": {"version": "github:acme/b#0123"}}
    tree = {"a": {"version": "1.0.0", "dependencies": nested}}
    lock = write(tmp_path / "package-lock.json", {"lockfileVersion": 1, "dependencies": tree})
    assert read(lock) == ["pkg:npm/a@1.0.0 direct", "pkg:npm/b indirect acme/b"]


def test_beside_the_public_registry_any_other_is_private_even_if_used_more(tmp_path):
    addresses = {name: f"https://private.example.org/{name}/-/{name}.tgz" for name in "ab"}
    addresses["c"] = get_download_url("pkg:npm/c@1.0.0")
    packages = {f"node_modules/{name}": {"resolved": url} for name, url in addresses.items()}
    assert read(write(tmp_path / "package-lock.json", {"packages": packages})) == [
        "pkg:npm/a indirect private",
        "pkg:npm/b indirect private",
        "pkg:npm/c indirect",
    ]


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("http://www.github.com/acme/ui/tree/main/core#readme", "https://github.com/acme/ui.git"),
        ("git+ssh://git@github.com:acme/ui.js.git", "https://github.com/acme/ui.js.git"),
        ("scm:git:git://github.com/acme/ui.git", "https://github.com/acme/ui.git"),
        ("git+https://me:secret@git.example.org/a/b.git@v1", "https://git.example.org/a/b.git"),
        ("https://github.com/sponsors/acme", None),
        ("https://github.com/acme", None),
        ("https://github.com.example.org/acme/ui", None),
        ("https://docs.example.org/acme/ui", None),
        ("https://www.example.org/scm/ui.git", "https://www.example.org/scm/ui.git"),
        ("git+https://git.example.org/a/b/-/tree/main/c", "https://git.example.org/a/b"),
        ("https://git.example.org/repos?p=ui.git;a=tree", "https://git.example.org/repos/ui.git"),
        ("git+https://svn.example.org/viewvc/ui/trunk", None),
        ("https://gitlab.com/api/v4/projects/7/packages/npm/ui/-/ui-1.0.0.tgz", None),
        ("git+https://me:sec/ret@git.example.org/a/b.git", None),
        ("git+https://me:secret@git.example.org/", None),
        ("git+file:///srv/ui.git", None),
        ("NOASSERTION", None),
    ],
)
def test_an_address_gives_its_repository_without_credentials(address, url):
    assert getattr(repository_at(address), "url", None) == url


def test_the_source_link_wins_and_unrelated_links_never_count():
    links = [("Funding", "https://github.com/a/fund"), ("Homepage", "https://github.com/a/site")]
    assert repository_among([*links, ("Source Code", "https://github.com/a/b")]).name == "a/b"
    assert repository_among(links[:1]) is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("kit>=2011k", "pkg:pypi/kit direct"),
        ("kit[fast] >= 2.7.*", "pkg:pypi/kit direct"),
        ("kit==${KIT_VERSION}", "pkg:pypi/kit direct"),
        ("kit@https://me:secret@files.example.org/kit.zip", "pkg:pypi/kit direct private"),
        ("kit@https://github.com/acme/kit/archive/main.zip", "pkg:pypi/kit direct acme/kit"),
    ],
)
def test_a_line_that_pip_has_taken_is_read(tmp_path, line, expected):
    assert read(write(tmp_path / "requirements.txt", f"{line}\nother>1\n"))[0] == expected


def test_a_bundled_package_does_not_make_a_mirror_private(tmp_path):
    carrier = {"version": "1.0.0", "resolved": "https://mirror.example.org/a/-/a-1.0.0.tgz"}
    bundled = {"version": "2.0.0", "inBundle": True}
    packages = {"node_modules/a/node_modules/b": bundled, "node_modules/a": carrier}
    tree = {"a": carrier | {"dependencies": {"b": {"version": "2.0.0", "bundled": True}}}}
    for lock in ({"packages": packages}, {"lockfileVersion": 1, "dependencies": tree}):
        found = read(write(tmp_path / "package-lock.json", lock))
        assert len(found) == 2 and "private" not in str(found)


def test_an_example_is_not_the_package_that_it_is_named_after(tmp_path):
    write(tmp_path / "package.json", {"name": "kit", "dependencies": {"kit": "^4", "//": "why"}})
    assert read(tmp_path) == ["pkg:npm/kit direct"]


def test_a_manifest_without_its_lock_is_not_passed_over_in_silence(tmp_path):
    write(tmp_path / "package.json", {"dependencies": {"kit": "^4"}})
    write(tmp_path / "core" / "Cargo.toml", "[package]")
    [note] = read_dependencies([tmp_path]).notes
    assert "Cargo.toml is not read" in note
    write(tmp_path / "Cargo.lock", SAMPLES["Cargo.lock"][0])
    assert read_dependencies([tmp_path]).notes == []


def test_an_odd_component_costs_a_bill_of_materials_nothing(tmp_path):
    components = [
        {"bom-ref": "lock", "type": "application", "name": "uv.lock"},
        {"bom-ref": "kit", "name": "kit", "purl": "pkg:pypi/kit@1", "externalReferences": [{}]},
        {"name": "blob", "version": 7, "purl": "NOASSERTION"},
        {"name": ""},
    ]
    graph = [{"ref": "app", "dependsOn": ["lock"]}, {"ref": "lock", "dependsOn": ["kit"]}]
    bom = SAMPLES["app.cdx.json"][0] | {"components": components, "dependencies": graph}
    assert read(write(tmp_path / "bom.json", bom)) == [
        "pkg:generic/blob@7 indirect",
        "pkg:generic/unnamed indirect",
        "pkg:generic/uv.lock direct",
        "pkg:pypi/kit@1 direct",
    ]


def test_a_described_package_is_not_taken_for_the_project(tmp_path):
    sample = SAMPLES["app.spdx.json"][0]
    bom = sample | {"packages": sample["packages"][1::2], "documentDescribes": ["kit", "tables"]}
    bom["relationships"] = sample["relationships"][-1:]
    assert len(read(write(tmp_path / "bom.json", bom))) == 2


def test_a_go_module_deep_in_gitlab_is_not_guessed(tmp_path):
    modules = "module a\nrequire gitlab.com/g/p/v2 v2.0.0\nrequire gitlab.com/g/p/part v1.0.0\n"
    assert read(write(tmp_path / "go.mod", modules)) == [
        "pkg:golang/gitlab.com/g/p/part@v1.0.0 direct",
        "pkg:golang/gitlab.com/g/p/v2@v2.0.0 direct gitlab.com/g__p",
    ]


def test_a_refused_line_is_not_shown_with_its_token(tmp_path):
    with pytest.raises(InputError, match="line 2") as refusal:
        read(write(tmp_path / "list.md", "acme/a\nhttps://s3cret@example.org/a\n"))
    assert "s3cret" not in str(refusal.value)
