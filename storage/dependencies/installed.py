"""Finds a package's repository in the metadata of its installed copy. No package's code is run."""

import email
import functools
import importlib.metadata
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from packaging.utils import canonicalize_name

from storage.dependencies.addresses import repository_among, repository_at, repository_named
from storage.dependencies.dependency import Dependency
from storage.dependencies.folders import project_folders
from storage.dependencies.formats.renv import description_repository
from storage.dependencies.text import read_json, read_text, read_toml
from storage.errors import InputError
from storage.git.remote import Remote


class InstalledPackages:
    """The packages that are installed beside a project's files, or for its user."""

    def __init__(self) -> None:
        self._distributions = functools.cache(_distributions)
        self._node_modules = functools.cache(_node_modules)

    def repository(self, dependency: Dependency) -> Remote | None:
        """Return the repository that an installed copy names. Damaged metadata names none."""
        finders = {
            "pypi": self._python,
            "npm": self._npm,
            "cargo": _cargo,
            "golang": _go,
            "cran": _r,
            "bioconductor": _r,
        }
        if find := finders.get(dependency.ecosystem):
            for file in dependency.files:
                with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, InputError):
                    if found := next(filter(None, find(dependency, file.parent)), None):
                        return found
        return None

    def _python(self, dependency: Dependency, folder: Path) -> Iterator[Remote | None]:
        # Outside the project, a package with the name of a private one may be another package.
        for distribution in self._distributions(folder, dependency.private).get(
            dependency.name, []
        ):
            metadata = distribution.metadata
            urls = [entry.partition(",")[::2] for entry in metadata.get_all("Project-URL", [])]
            urls += [("homepage", url) for url in metadata.get_all("Home-page", [])]
            urls += [("download", url) for url in metadata.get_all("Download-URL", [])]
            yield repository_among(urls)

    def _npm(self, dependency: Dependency, folder: Path) -> Iterator[Remote | None]:
        for manifest in self._node_modules(folder).get(dependency.name, []):
            package = read_json(manifest)
            source, bugs = (package.get(field) or "" for field in ("repository", "bugs"))
            yield repository_named(source if isinstance(source, str) else source.get("url", ""))
            yield repository_at(package.get("homepage"))
            yield repository_at(bugs if isinstance(bugs, str) else bugs.get("url"))


def _distributions(
    folder: Path, project_only: bool
) -> dict[str, list[importlib.metadata.Distribution]]:
    environments = [
        marker.parent for each in project_folders(folder) for marker in each.glob("*/pyvenv.cfg")
    ]
    if not project_only:
        active = (os.environ.get(name) for name in ("VIRTUAL_ENV", "CONDA_PREFIX"))
        environments += [Path(prefix) for prefix in [*active, sys.prefix] if prefix]
    found: dict[str, list[importlib.metadata.Distribution]] = {}
    for environment in dict.fromkeys(environments):
        for layout in ("lib/python*/site-packages", "Lib/site-packages"):
            for metadata in sorted(environment.glob(f"{layout}/*.*-info")):
                name = canonicalize_name(metadata.stem.partition("-")[0])
                found.setdefault(name, []).append(importlib.metadata.Distribution.at(metadata))
    return found


def _node_modules(folder: Path) -> dict[str, list[Path]]:
    """Map each package's name to its package.json files, those at the top of node_modules first."""
    found: dict[str, list[Path]] = {}
    trees = [each / "node_modules" for each in project_folders(folder)]
    trees += [tree / ".pnpm" / "node_modules" for tree in trees]
    for tree in trees:  # it grows as nested trees are found
        for package in sorted([*tree.glob("[!@.]*"), *tree.glob("@*/*")]):
            if (manifest := package / "package.json").is_file():
                found.setdefault(package.relative_to(tree).as_posix(), []).append(manifest)
            if not package.is_symlink() and (package / "node_modules").is_dir():
                trees.append(package / "node_modules")
    return found


def _cargo(dependency: Dependency, folder: Path) -> Iterator[Remote | None]:
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    crate = f"{dependency.name}-{dependency.version}"
    copies = [folder / "vendor" / crate, folder / "vendor" / dependency.name]
    copies += [registry / crate for registry in sorted(home.glob("registry/src/*"))]
    for copy in copies:
        if (copy / "Cargo.toml").is_file():
            package = read_toml(copy / "Cargo.toml")["package"]
            yield repository_at(package.get("repository"), is_git=True)
            yield repository_at(package.get("homepage"))


def _go(dependency: Dependency, folder: Path) -> Iterator[Remote | None]:
    home = (os.environ.get("GOPATH") or str(Path.home() / "go")).split(os.pathsep)[0]
    cache = Path(os.environ.get("GOMODCACHE") or Path(home, "pkg", "mod"), "cache", "download")
    # The cache writes a capital letter as ! and the small one.
    path = f"{dependency.name}/@v/{dependency.version}.info"
    origin = read_json(cache / re.sub("[A-Z]", lambda letter: f"!{letter[0].lower()}", path))[
        "Origin"
    ]
    yield repository_at(origin["URL"], is_git=origin["VCS"] == "git")


def _r(dependency: Dependency, folder: Path) -> Iterator[Remote | None]:
    libraries = [*folder.glob("renv/library/*/*"), *folder.glob("renv/library/*/*/*")]
    libraries += Path.home().glob("R/*/*")
    for library in libraries:
        if (description := library / dependency.name / "DESCRIPTION").is_file():
            yield description_repository(dict(email.message_from_string(read_text(description))))
