"""Finds the files that list a project's dependencies, and reads each with the right reader."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from storage.dependencies.dependency import Dependency
from storage.dependencies.folders import walk_project
from storage.dependencies.formats import cargo, go, lists, npm, python, renv, requirements, sbom
from storage.dependencies.merging import merged
from storage.dependencies.private import marked_private
from storage.dependencies.text import explaining, read_json, read_text, read_toml
from storage.errors import InputError

Reader = Callable[[Path], list[Dependency]]

READERS: dict[str, Reader] = {
    "pyproject.toml": python.read_pyproject,
    "uv.lock": python.read_uv_lock,
    "poetry.lock": python.read_poetry_lock,
    "package.json": npm.read_package_json,
    "package-lock.json": npm.read_package_lock,
    "npm-shrinkwrap.json": npm.read_package_lock,
    "Cargo.lock": cargo.read_cargo_lock,
    "go.mod": go.read_go_mod,
    "renv.lock": renv.read_renv_lock,
}
UNSUPPORTED = {"yarn.lock", "pnpm-lock.yaml", "bun.lock", "Pipfile.lock", "pdm.lock", "pom.xml"}
UNSUPPORTED |= {"Gemfile.lock", "composer.lock", "packages.lock.json", "environment.yml"}
UNSUPPORTED |= {"pylock.toml", "build.gradle", "build.gradle.kts"}
_INSTEAD = {"Cargo.toml": "Cargo.lock", "go.sum": "go.mod", "DESCRIPTION": "renv.lock"}
_INSTEAD |= dict.fromkeys(["setup.py", "setup.cfg", "Pipfile"], "the output of `pip freeze`")
# In a folder, these files are worth a note unless another lists the same dependencies.
_COVERED_BY = {"Cargo.toml": {"Cargo.lock"}, "DESCRIPTION": {"renv.lock"}}
_COVERED_BY["setup.py"] = {"requirements.txt", "uv.lock", "poetry.lock"}
_SBOM_ADVICE = "Give `check` a CycloneDX or SPDX bill of materials in JSON instead."
_REQUIREMENTS = re.compile(r"(?i)(?:.*requirements[^/]*|(?:.*/)?requirements/[^/]*)\.(?:txt|in)")
_SBOM = re.compile(r"(?i)(?:.*[.-])?(?:s?bom|cdx|spdx|cyclonedx)\.json")
_TABLES = {".csv", ".tsv", ".md", ".xlsx", ".xls", ".ods", ".parquet", ".jsonl"}


@dataclass(frozen=True)
class Declared:
    """The dependencies of some files, each once, and what the user should know of the reading."""

    dependencies: list[Dependency]
    files: list[Path]
    notes: list[str]


def read_dependencies(paths: Sequence[Path]) -> Declared:
    """Read files of any supported kind, and project folders that hold such files."""
    files: list[Path] = []
    notes = []
    for path in paths:
        found, unread = _files_in(path) if path.is_dir() else ([path], [])
        files += found
        notes += unread
    files = list(dict.fromkeys(files))
    dependencies = merged([each for file in files for each in read_file(file)])
    # In a workspace with no lock file, only its name shows that a member is the user's own.
    # An example that is named after the package that it uses is not that package.
    own = {_own_package(file): file for file in files}
    dependencies = [
        replace(each, local=True)
        if each.purl in own and own[each.purl] not in each.files and not each.repository
        else each
        for each in dependencies
    ]
    if not dependencies:
        raise InputError(f"No dependency is listed in {', '.join(map(str, paths))}.")
    return Declared(dependencies, files, notes)


def read_file(path: Path) -> list[Dependency]:
    """Return the dependencies of one file. Its name tells its kind, or else its content does."""
    if path.name in _INSTEAD or path.name in UNSUPPORTED:
        raise InputError(_why_unread(path))
    with explaining(path, path.name if path.name in READERS else "list of dependencies"):
        found = marked_private(_reader(path)(path), path.parent)
    return [replace(dependency, files=(path,)) for dependency in found]


def _own_package(file: Path) -> str | None:
    """Return the purl, with no version, of the package that a manifest describes."""
    with explaining(file, file.name):
        if file.name == "package.json" and (name := read_json(file).get("name")):
            return Dependency("npm", name).package
        if file.name == "pyproject.toml" and (name := python.project_name(read_toml(file))):
            return Dependency("pypi", name).package
    return None


def _files_in(folder: Path) -> tuple[list[Path], list[str]]:
    """Return a folder's files that can be read, and notes on dependencies that will be missed."""
    listed = list(walk_project(folder))
    files = [
        path
        for path in listed
        if path.name in READERS or _SBOM.fullmatch(path.name) or _is_requirements(path)
    ]
    kinds = {"requirements.txt" if _is_requirements(path) else path.name for path in files}
    unread = [
        path
        for path in listed
        if path.name in UNSUPPORTED
        or (path.name in _COVERED_BY and kinds.isdisjoint(_COVERED_BY[path.name]))
    ]
    notes = list(map(_why_unread, unread))
    if not files:
        raise InputError(
            f"{folder} holds no requirements.txt, {', '.join(READERS)} or bill of materials. "
            + (notes[0] if notes else "Name the file that lists the dependencies.")
        )
    return files, notes


def _why_unread(path: Path) -> str:
    if path.name in _INSTEAD:
        return f"{path} is not read. Give `check` {_INSTEAD[path.name]} instead."
    return f"{path} is of a kind that is not read. {_SBOM_ADVICE}"


def _is_requirements(path: Path) -> bool:
    name = f"requirements/{path.name}" if path.parent.name == "requirements" else path.name
    return bool(_REQUIREMENTS.fullmatch(name))


def _reader(path: Path) -> Reader:
    if path.name in READERS:
        return READERS[path.name]
    if _is_requirements(path):
        return requirements.read_requirements
    if path.suffix.lower() in _TABLES:
        return lists.read_table
    text = read_text(path).lstrip()
    if text.startswith("<") or text.startswith("SPDXVersion:"):
        raise InputError(f"{path} is XML, a web page or SPDX's tag format. {_SBOM_ADVICE}")
    if text.startswith("{"):
        return _read_json
    if re.search(r"^\[\[package]]", text, re.MULTILINE):
        return _lock_reader(path)
    if re.search(r"^\[(project|tool\.poetry|dependency-groups)\b", text, re.MULTILINE):
        return python.read_pyproject
    if re.search(r"^module\s", text, re.MULTILINE):
        return go.read_go_mod
    return lists.read_list


def _lock_reader(path: Path) -> Reader:
    document = read_toml(path)
    if "content-hash" in document.get("metadata", {}):
        return python.read_poetry_lock
    return python.read_uv_lock if "requires-python" in document else cargo.read_cargo_lock


def _read_json(path: Path) -> list[Dependency]:
    document = read_json(path)
    document = document.get("sbom", document)  # as GitHub's API wraps it
    if "bomFormat" in document:
        return sbom.read_cyclonedx(document)
    if "spdxVersion" in document:
        return sbom.read_spdx(document)
    if "@graph" in document:
        return sbom.read_spdx_3(document)
    if "lockfileVersion" in document:
        return npm.read_package_lock(path)
    if "Packages" in document:
        return renv.read_renv_lock(path)
    if document.keys() & {"dependencies", "devDependencies"}:
        return npm.read_package_json(path)
    raise InputError(f"{path} is JSON, but no package.json or known lock file. {_SBOM_ADVICE}")
