"""Reads package.json and package-lock.json."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from storage.dependencies.addresses import host_of, repository_at, repository_named
from storage.dependencies.dependency import Dependency
from storage.dependencies.text import explaining, read_json

_GROUPS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_LOCAL = ("file:", "git+file:", "link:", "workspace:", "portal:", ".", "/", "~/")
_MODULES = "node_modules/"


def read_package_json(path: Path) -> list[Dependency]:
    """Return what a package requires."""
    required = _required(read_json(path))
    return [replace(_from_specifier(name, text), direct=True) for name, text in required.items()]


def read_package_lock(path: Path) -> list[Dependency]:
    """Return the locked packages, from any of the three versions of the format."""
    document = read_json(path)
    if "packages" in document:
        return list(_from_packages(document["packages"]))
    if "lockfileVersion" not in document:
        raise KeyError("lockfileVersion")
    direct = None
    if (manifest := path.with_name("package.json")).exists():
        with explaining(manifest, manifest.name):
            direct = set(_required(read_json(manifest)))
    return list(_from_tree(document.get("dependencies", {}), direct))


def _required(package: dict[str, Any]) -> dict[str, str]:
    entries = (entry for group in _GROUPS for entry in (package.get(group) or {}).items())
    return {name: text or "" for name, text in entries if not name.startswith("//")}  # a comment


def _from_specifier(name: str, specifier: str) -> Dependency:
    if alias := re.fullmatch(r"npm:(@?[^@]+)@?(.*)", specifier):
        name, specifier = alias.groups()
    if specifier.startswith(_LOCAL):
        return Dependency("npm", name, local=True)
    if "/" in specifier or specifier.endswith(".git"):
        is_tarball = specifier.startswith("http")
        repository = repository_at(specifier) if is_tarball else repository_named(specifier)
        return Dependency("npm", name, repository=repository, private=True)
    return Dependency(
        "npm", name, specifier if re.fullmatch(r"\d+\.\d+\.\d\S*", specifier) else None
    )


def _locked(
    name: str, entry: dict[str, Any], direct: bool | None, parent: Dependency | None
) -> Dependency:
    """A registry's tarball has /-/ in its address. Any other address is the package's source."""
    dependency = _from_specifier(entry.get("name", name), entry.get("version", ""))
    resolved = entry.get("resolved") or ""
    if parent and not resolved and (entry.get("inBundle") or entry.get("bundled")):
        # It comes in its parent's tarball, and so from the same registry.
        return replace(dependency, direct=direct, registry=parent.registry)
    if "/-/" in resolved and not repository_at(resolved):
        return replace(dependency, direct=direct, registry=host_of(resolved))
    if resolved:
        source = _from_specifier(dependency.name, resolved)
        dependency = replace(source, version=dependency.version)
        if resolved.startswith("http") and not source.repository:
            dependency = replace(dependency, private=False, registry=host_of(resolved))
    return replace(dependency, direct=direct)


def _from_packages(packages: dict[str, Any]) -> Iterator[Dependency]:
    members = {folder: entry for folder, entry in packages.items() if _MODULES not in folder}
    direct = set()
    for folder, entry in members.items():
        for name in _required(entry):
            nested = f"{folder}/{_MODULES}{name}"
            direct.add(nested if nested in packages else _MODULES + name)
    locked: dict[str, Dependency] = {}
    for folder, entry in sorted(packages.items()):
        parent, _, name = folder.rpartition(_MODULES)
        if entry.get("link"):
            yield Dependency("npm", name, direct=folder in direct, local=True)
        elif folder not in members:
            locked[folder] = _locked(name, entry, folder in direct, locked.get(parent[:-1]))
    yield from locked.values()


def _from_tree(
    tree: dict[str, Any], direct: set[str] | None, parent: Dependency | None = None
) -> Iterator[Dependency]:
    for name, entry in tree.items():
        dependency = _locked(name, entry, None if direct is None else name in direct, parent)
        yield dependency
        yield from _from_tree(entry.get("dependencies", {}), set(), dependency)
