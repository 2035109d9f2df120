"""Reads a plain list: of repositories, of package URLs, or of Python requirements."""

import re
from dataclasses import replace
from pathlib import Path

from storage.dependencies.addresses import repository_at, repository_named
from storage.dependencies.dependency import Dependency
from storage.dependencies.formats.requirements import read_requirements
from storage.dependencies.formats.sbom import parse_purl
from storage.dependencies.text import read_text
from storage.errors import InputError
from storage.git.remote import GITHUB
from storage.tables.repos import read_repo_list

_REPO = re.compile(r"(?<![\w./@+-])(?:[\w-]+/[\w.-]+|(?:https?://|git@)?(?:www\.)?github\.com[/:])")
_PIP_ONLY = re.compile(r"[\w.\[\], -]+(?:[<>=~!]=| @ )|-[-a-z]|git\+")
_DECORATION = re.compile(r"^\s*(?:[-*]|\d+[.)])\s|(?:^|\s)#.*")


def read_list(path: Path) -> list[Dependency]:
    """Return the dependencies of a text file, whose lines tell what kind of list it is."""
    lines = [_DECORATION.sub("", line).strip() for line in read_text(path).split("\n")]
    if any(_PIP_ONLY.match(line) for line in lines):
        # pip would take owner/name for a folder.
        repos = {
            line
            for line in lines
            if _REPO.match(line) and "://" not in line and not (path.parent / line).exists()
        }
        return [
            _entry(each.name, str(path)) if each.name in repos else each
            for each in read_requirements(path)
        ]
    words = [
        (number, word)
        for number, line in enumerate(lines, 1)
        for word in re.findall(r"[^\s,]+", line)
    ]
    is_bare = all(repository_named(word) for _, word in words)
    if is_bare or any(line.startswith("pkg:") or _is_on_another_host(line) for line in lines):
        return [_entry(word, f"{path}, line {number}") for number, word in words]
    if any(_REPO.search(line) for line in lines):
        return read_table(path)
    return read_requirements(path)


def read_table(path: Path) -> list[Dependency]:
    """Return the GitHub repositories of any file that `--repos-file` takes."""
    return [_entry(name, str(path)) for name in read_repo_list(path)]


def _is_on_another_host(line: str) -> bool:
    repository = repository_at(line, is_git=True)
    return bool(repository and repository.host != GITHUB)


def _entry(text: str, place: str) -> Dependency:
    if text.startswith("pkg:"):
        return replace(parse_purl(text), direct=True)
    if repository := repository_named(text):
        return Dependency.from_repository(repository)
    raise InputError(
        f"{place} is not a repository or a package URL. Write owner/name, a git address, "
        "or pkg:pypi/name."
    )
