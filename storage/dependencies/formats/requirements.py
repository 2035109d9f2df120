"""Reads pip's requirements files, and the single requirements that other files hold."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from storage.dependencies.addresses import repository_at
from storage.dependencies.dependency import Dependency
from storage.dependencies.text import read_text
from storage.errors import InputError

_INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(.+)")
_EDITABLE = re.compile(r"^(?:-e|--editable)[\s=]*")
_URL = re.compile(r"[a-z+]+://|git\+|git@|file:")
_PATH = re.compile(r"[.~/$]|[A-Za-z]:[\\/]|[\w.-]+[\\/]|\S+\.(?:whl|zip|tar\.gz)$")
_AT_ADDRESS = re.compile(r"[\w.-]+\s*(?:\[[^]]*])?\s*@")
# Older versions of pip took any text for a version, and pip fills in ${VARIABLE}.
_ODD_VERSION = re.compile(r"([\w.-]+)\s*(?:\[[^]]*])?\s*\(?(?:[<>]|[=~!]=)=?\s*[\w$]")
# `pip freeze` gives a package from conda the address of the folder in which it was built.
_CONDA_BUILD = re.compile(r"file:///\S+_\d{10,}/work(/\S*)?")
# pip-compile and uv note what asked for each package. A file or a project did for a direct one.
_ASKED_BY_PROJECT = re.compile(r"\s-r\s|\((?:\S*[/\\])?(?:pyproject\.toml|setup\.\w+)")


def parse_requirement(text: str) -> Dependency:
    """Return the direct dependency that a PEP 508 requirement, an address or a path names."""
    if _URL.match(text):
        address = text.split()[0]
        egg = re.search(r"[#&]egg=([\w.-]+)", address)
        repository = repository_at(address)
        last = (repository.name if repository else re.split("[?#]", address)[0]).rstrip("/")
        name = egg[1] if egg else last.rpartition("/")[2].rpartition("@")[2]
        return _at_address(re.sub(r"-\d.*\.(whl|zip|tar\.gz)$", "", name), address)
    if _PATH.match(text) and not _AT_ADDRESS.match(text):
        return Dependency(
            "generic", text.partition("[")[0].strip("./") or ".", direct=True, local=True
        )
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        if not (odd := _ODD_VERSION.match(text)):
            raise
        requirement = Requirement(odd[1])
    if requirement.url and not _CONDA_BUILD.fullmatch(requirement.url):
        return _at_address(requirement.name, requirement.url)
    pins = [pin.version for pin in requirement.specifier if pin.operator in ("==", "===")]
    version = pins[0] if pins and "*" not in pins[0] else None
    return Dependency("pypi", requirement.name, version, direct=True)


def read_requirements(path: Path) -> list[Dependency]:
    """Return the dependencies of a requirements file, and of the files that it includes."""
    entries = list(_entries(path, set()))
    annotated = any(via for _, via in entries)
    # A file of nothing but pins may be the output of `pip freeze`, which lists everything.
    frozen = all(dependency.version or dependency.private for dependency, _ in entries)
    return [
        replace(dependency, direct=bool(_ASKED_BY_PROJECT.search(via)))
        if via
        else replace(dependency, direct=None if frozen and not annotated else True)
        for dependency, via in entries
    ]


def _at_address(name: str, address: str) -> Dependency:
    local = address.startswith(("file:", "git+file:", ".", "/", "{root"))
    repository = repository_at(address)
    return Dependency("pypi", name, direct=True, repository=repository, local=local, private=True)


def _entries(path: Path, seen: set[Path]) -> Iterator[tuple[Dependency, str]]:
    """Yield each dependency with its `# via` comment, if it has one."""
    if path.resolve() in seen:
        return
    seen.add(path.resolve())
    for number, line, comments in _logical_lines(read_text(path)):
        if include := _INCLUDE.fullmatch(line):
            if _URL.match(include[1]):
                raise InputError(
                    f"{path}, line {number} includes a remote file. Download it first."
                )
            yield from _entries(path.parent / include[1].strip("\"'").replace("\\", "/"), seen)
        elif not (requirement := _EDITABLE.sub("", line)).startswith("-"):
            try:
                dependency = parse_requirement(re.split(r"\s--[a-z]", requirement)[0].strip())
            except InvalidRequirement as error:
                raise InputError(
                    f"{path}, line {number} is not a requirement such as name==1.0: "
                    f"{str(error).splitlines()[0]}."
                ) from error
            yield dependency, comments if re.match(r"\s*#\s*via\b", comments) else ""


def _logical_lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield each line's number, its text with continuations joined, and the comments after it."""
    start, line, comments = 0, "", ""
    for number, physical in enumerate(text.split("\n"), start=1):
        code, *comment = re.split(r"(?:^|\s)(?=#)", physical, maxsplit=1)
        if line.endswith("\\"):
            line = f"{line[:-1]} {code.strip()}".strip()
        elif code.strip():
            if line:
                yield start, line, comments
            start, line, comments = number, code.strip(), ""
        comments += "".join(comment) + " "
    if line:
        yield start, line.removesuffix("\\"), comments
