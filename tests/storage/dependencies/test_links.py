from datetime import date, timedelta

import pytest
from packageurl.contrib.purl2url import get_download_url
from tenacity import wait_none

from storage.dependencies import lookup
from storage.dependencies.config import AcceptedRisk, config_files, read_config
from storage.dependencies.files import read_dependencies
from storage.dependencies.links import link_dependencies
from storage.errors import InputError
from storage.workspace import Workspace
from tests.storage.dependencies.deps_dev import DepsDev
from tests.storage.dependencies.samples import SAMPLES, write


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(lookup._get.retry, "wait", wait_none())
    with DepsDev() as service:
        yield service


@pytest.fixture
def linked(tmp_path):
    """Reads the project in `tmp_path`, and maps each name to its repository and basis."""

    def linked(lookup_url=None, paths=(tmp_path,)):
        dependencies = read_dependencies(paths).dependencies
        config, workspace = read_config(config_files(paths)), Workspace(tmp_path / ".workspace")
        links = link_dependencies(dependencies, config, workspace, lookup_url)
        assert [link.dependency for link in links] == dependencies
        assert all(bool(link.repository) != bool(link.why_none) for link in links)
        return {
            link.dependency.name: (link.repository and link.repository.name, link.basis)
            for link in links
        }

    return linked


def test_installed_copies_give_the_repository_in_every_ecosystem(tmp_path, linked, monkeypatch):
    for name in ("uv.lock", "package-lock.json", "Cargo.lock", "go.mod", "renv.lock"):
        write(tmp_path / name, SAMPLES[name][0])
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / ".cargo"))
    monkeypatch.setenv("GOMODCACHE", str(tmp_path / ".go"))
    installed = {
        ".venv/pyvenv.cfg": "",
        ".venv/lib/python3.12/site-packages/Web_Kit-2.1.0.dist-info/METADATA": (
            "Name: Web_Kit\nProject-URL: Source Code, https://github.com/acme/kit\n"
        ),
        "node_modules/@ui/core/package.json": {"repository": {"url": "github:acme/ui"}},
        "node_modules/x/node_modules/@corp/auth/package.json": {"repository": "Acme/UI"},
        "node_modules/Renamed/package.json": "{ damaged",
        ".cargo/registry/src/mirror/random-0.9.0/Cargo.toml": (
            '[package]\nrepository = "https://github.com/acme/random"'
        ),
        ".go/cache/download/go.example.org/vanity/@v/v0.3.0.info": {
            "Origin": {"VCS": "git", "URL": "https://github.com/acme/vanity"}
        },
        "renv/library/R-4.4/linux/Plain/DESCRIPTION": (
            "Package: Plain\nURL: https://example.org,\n    https://github.com/acme/plain\n"
        ),
    }
    for name, content in installed.items():
        write(tmp_path / name, content)
    found = linked()
    assert {name: repo for name, (repo, basis) in found.items() if basis == "installed"} == {
        "web-kit": "acme/kit",
        "@ui/core": "Acme/UI",
        "@corp/auth": "Acme/UI",
        "random": "acme/random",
        "go.example.org/vanity": "acme/vanity",
        "Plain": "acme/plain",
    }
    assert found["Renamed"] == (None, "not looked up")


def test_answers_are_remembered_and_private_names_are_never_sent(tmp_path, linked, service):
    write(tmp_path / "package-lock.json", SAMPLES["package-lock.json"][0])
    write(tmp_path / "requirements.txt", "bare\nlinked\nunheard-of\n")
    service.publish("npm", "@ui/core", "1.2.3", "github.com/acme/old-home")
    service.publish("npm", "@ui/core", "2.0.0", "github.com/acme/claimed", "github.com/acme/ui")
    service.publish("npm", "Renamed", "2.0.0", "github.com/acme/renamed")
    service.publish("npm", "@corp/auth", "1.0.0", "github.com/stranger/auth")
    service.publish("pypi", "bare", "1")
    service.publish(
        "pypi", "linked", "1", links=[("SOURCE_REPO", "https://github.com/acme/linked")]
    )
    assert linked()["@ui/core"] == (None, "not looked up")

    expected = {
        "@ui/core": ("acme/ui", "deps.dev"),
        "Renamed": ("acme/renamed", "deps.dev"),
        "@corp/auth": (None, "private"),
        "forked": ("acme/forked", "file"),
        "mine": (None, "local"),
        "bare": (None, "not declared"),
        "linked": ("acme/linked", "deps.dev"),
        "unheard-of": (None, "unknown package"),
    }
    assert linked(service.url) == expected
    assert not [path for path in service.asked if "corp" in path or "mine" in path]
    service.asked.clear()
    assert linked(service.url) == linked() == expected
    assert service.asked == []


def test_goprivate_keeps_modules_from_being_sent(tmp_path, linked, service, monkeypatch):
    write(tmp_path / "go.mod", SAMPLES["go.mod"][0])
    monkeypatch.setenv("GOPRIVATE", "other.example.org,*.example.org")
    assert linked(service.url)["go.example.org/vanity"] == (None, "private")
    assert service.asked == []


def test_the_settings_of_npm_and_go_keep_names_from_being_sent(
    tmp_path, linked, service, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path / ".home"))
    monkeypatch.setenv("GOENV", str(write(tmp_path / ".go", "GOPRIVATE=go.example.org\n")))
    write(tmp_path / ".home" / ".npmrc", "@mine:registry=https://mirror.example.org/\n")
    write(tmp_path / ".git", "")
    public = get_download_url("pkg:npm/kit@1")
    write(tmp_path / ".npmrc", f"@corp:registry=${{REGISTRY}}\n@ui:registry={public}\n")
    names = ["@corp/auth", "@mine/tool", "@ui/core"]
    packages = {f"node_modules/{name}": {"version": "1.0.0"} for name in names}
    write(tmp_path / "web" / "package-lock.json", {"packages": packages})
    write(tmp_path / "go.mod", SAMPLES["go.mod"][0])
    linked(service.url)
    assert service.asked and all("%40ui" in path for path in service.asked)


def test_a_name_that_one_file_shows_as_private_is_not_sent_for_another(tmp_path, linked, service):
    write(tmp_path / "uv.lock", SAMPLES["uv.lock"][0])
    write(tmp_path / "requirements.txt", "inhouse==2.0\n")
    linked(service.url)
    assert service.asked and "inhouse" not in str(service.asked)


def test_a_web_page_that_says_not_found_is_no_answer(tmp_path, linked, service):
    write(tmp_path / "requirements.txt", "kit\n")
    service.content_type = "text/html"
    assert linked(service.url) == {"kit": (None, "lookup failed")}


def test_links_are_found_above_and_below_and_under_any_spelling(tmp_path, linked):
    write(tmp_path / ".git", "")
    write(tmp_path / "gitevolve.toml", '[links]\n"corp.auth" = "none"\nkit = "acme/outer"')
    write(tmp_path / "api" / "gitevolve.toml", '[links]\nkit = "acme/inner"')
    file = write(tmp_path / "api" / "requirements.txt", "corp.auth\nkit\n")
    expected = {"corp-auth": (None, "corrected"), "kit": ("acme/inner", "corrected")}
    assert linked(paths=[file]) == linked() == expected


def test_a_failure_is_not_remembered_and_an_old_answer_is_asked_again(
    tmp_path, linked, service, monkeypatch
):
    write(tmp_path / "requirements.txt", "kit\n")
    service.publish("pypi", "kit", "1", "github.com/acme/kit")
    service.status = 503
    assert linked(service.url) == {"kit": (None, "lookup failed")}
    service.status = 200
    assert linked(service.url) == {"kit": ("acme/kit", "deps.dev")}
    service.publish("pypi", "kit", "2", "github.com/acme/moved")
    monkeypatch.setattr(lookup, "ASK_AGAIN_AFTER", timedelta(0))
    assert linked(service.url) == {"kit": ("acme/moved", "deps.dev")}


def test_a_service_that_is_down_is_not_asked_about_every_package(tmp_path, linked, service):
    write(tmp_path / "requirements.txt", "".join(f"package-{n}\n" for n in range(200)))
    service.status = 503
    assert set(linked(service.url).values()) == {(None, "lookup failed")}
    assert len(service.asked) < 100


def test_a_correction_wins_over_everything_else(tmp_path, linked, service):
    write(tmp_path / "uv.lock", SAMPLES["uv.lock"][0])
    links = 'Web_Kit = "acme/kit"\n"pkg:pypi/forked" = "https://github.com/acme/upstream"\n'
    write(tmp_path / "gitevolve.toml", f'[links]\n{links}tables = "none"\n')
    assert linked(service.url) == {
        "web-kit": ("acme/kit", "corrected"),
        "forked": ("acme/upstream", "corrected"),
        "tables": (None, "corrected"),
        "inhouse": (None, "private"),
    }
    assert service.asked == []


@pytest.mark.parametrize("day", ["2030-02-01", '"2030-02-01"', "2030-02-01T00:00:00Z"])
def test_an_accepted_risk_has_a_name_a_reason_and_a_last_day(tmp_path, day):
    file = write(tmp_path / "a.toml", f'[[accept]]\nname = "kit"\nreason = "Done"\nexpires = {day}')
    assert read_config([file]).accepted == [AcceptedRisk("kit", "Done", date(2030, 2, 1))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[[accept]]\nname = "kit"\nexpires = 2030-01-01', "risk 1 has no `reason`"),
        ('[[accept]]\nname = "kit"\nreason = "Done"', "risk 1 has no `expires`"),
        ('[[accept]]\nname = "kit"\nreason = "Done"\nexpires = "01/02/2030"', "YYYY-MM-DD"),
        ('[link]\nkit = "acme/kit"', "has 'link'"),
        ('[links]\nkit = "somewhere"', "link of kit is no repository"),
        ('[links]\nzope.event = "acme/kit"', "in quotes"),
    ],
)
def test_a_mistake_in_the_config_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_config([write(tmp_path / "gitevolve.toml", content)])
