"""Reads package.json and package-lock.json."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from storage.dependencies.addresses import host_of, repository_at, repository_named
from storage.dependencies.dependency import Dependency
from storage.dependencies.text import explaining, read_json, read_text

_GROUPS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_LOCAL = ("file:", "git+file:", "link:", "workspace:", "portal:", ".", "/", "~/")
_MODULES = "node_modules/"


def read_package_json(path: Path) -> list[Dependency]:
    """Return what a package requires. A scope that .npmrc gives its own registry is private."""
    settings = path.with_name(".npmrc")
    text = read_text(settings) if settings.exists() else ""
    scopes = tuple(f"{scope}/" for scope in re.findall(r"^(@[\w.-]+):registry", text, re.MULTILINE))
    found = [_from_specifier(name, text) for name, text in _required(read_json(path)).items()]
    return [
        replace(each, direct=True, private=each.private or each.name.startswith(scopes))
        for each in found
    ]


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
    return {name: text for group in _GROUPS for name, text in (package.get(group) or {}).items()}


def _from_specifier(name: str, specifier: str) -> Dependency:
    if alias := re.fullmatch(r"npm:(@?[^@]+)@?(.*)", specifier):
        name, specifier = alias.groups()
    if specifier.startswith(_LOCAL):
        return Dependency("npm", name, local=True)
    if "/" in specifier:
        is_tarball = specifier.startswith("http")
        repository = repository_at(specifier) if is_tarball else repository_named(specifier)
        return Dependency("npm", name, repository=repository, private=True)
    return Dependency(
        "npm", name, specifier if re.fullmatch(r"\d+\.\d+\.\d\S*", specifier) else None
    )


def _locked(name: str, entry: dict[str, Any], direct: bool | None) -> Dependency:
    """A registry's tarball has /-/ in its address. Any other address is the package's source."""
    dependency = _from_specifier(entry.get("name", name), entry.get("version", ""))
    resolved = entry.get("resolved") or ""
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
    for folder, entry in packages.items():
        name = folder.rpartition(_MODULES)[2]
        if entry.get("link"):
            yield Dependency("npm", name, direct=folder in direct, local=True)
        elif folder not in members:
            yield _locked(name, entry, folder in direct)


def _from_tree(tree: dict[str, Any], direct: set[str] | None) -> Iterator[Dependency]:
    for name, entry in tree.items():
        yield _locked(name, entry, None if direct is None else name in direct)
        yield from _from_tree(entry.get("dependencies", {}), set())
