"""Reads pyproject.toml, uv.lock and poetry.lock."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from storage.dependencies.addresses import host_of, repository_at
from storage.dependencies.dependency import Dependency
from storage.dependencies.formats.requirements import parse_requirement, read_requirements
from storage.dependencies.text import explaining, read_toml

_UV_LOCAL = {"editable", "virtual", "directory", "path"}


def read_pyproject(path: Path) -> list[Dependency]:
    """Return what a project requires, in its extras and its dependency groups too."""
    document = read_toml(path)
    project, tool = document.get("project", {}), document.get("tool", {})
    groups = [
        project.get("dependencies", []),
        *project.get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
        *tool.get("pdm", {}).get("dev-dependencies", {}).values(),
        tool.get("uv", {}).get("dev-dependencies", []),
    ]
    if not all(isinstance(group, list) for group in groups):
        raise ValueError("dependencies must be an array of requirements")
    # An entry that is a table includes another group, which is read anyway.
    texts = [text for group in groups for text in group if isinstance(text, str)]
    found = [parse_requirement(text.removeprefix("-e ").strip()) for text in texts]
    found += [
        each for file in _dynamic_files(tool) for each in read_requirements(path.parent / file)
    ]
    poetry = dict(_poetry_requirements(tool.get("poetry", {})))
    found += [Dependency("pypi", name, direct=True) for name in poetry]
    sources = poetry | tool.get("uv", {}).get("sources", {})
    sources = {canonicalize_name(name): source for name, source in sources.items()}
    own_name = canonicalize_name(project_name(document))
    return [_with_source(each, sources.get(each.name)) for each in found if each.name != own_name]


def project_name(document: dict[str, Any]) -> str:
    """Return the name that a pyproject.toml gives its own project, or an empty one."""
    poetry = document.get("tool", {}).get("poetry", {})
    return str(document.get("project", {}).get("name", poetry.get("name", "")))


def read_uv_lock(path: Path) -> list[Dependency]:
    """Return the locked packages. Those that a member of the workspace asks for are direct."""
    document = read_toml(path)
    packages, manifest = document["package"], document.get("manifest", {})
    members = [each for each in packages if each["source"].keys() & {"editable", "virtual"}]
    direct = {
        requirement["name"]
        for member in [*members, manifest]
        for group in (
            member.get("dependencies", []),
            member.get("requirements", []),
            *member.get("optional-dependencies", {}).values(),
            *member.get("dev-dependencies", {}).values(),
            *member.get("dependency-groups", {}).values(),
        )
        for requirement in group
    }
    return [
        Dependency(
            "pypi",
            package["name"],
            package.get("version"),
            direct=package["name"] in direct,
            repository=repository_at(source.get("git", source.get("url")), is_git="git" in source),
            registry=host_of(source.get("registry")),
            local=bool(source.keys() & _UV_LOCAL),
            private="registry" not in source,
        )
        for package in packages
        if "." not in (source := package["source"]).values()
    ]


def read_poetry_lock(path: Path) -> list[Dependency]:
    """Return the locked packages. Only the pyproject.toml beside it says which are direct."""
    direct = None
    if (manifest := path.with_name("pyproject.toml")).exists():
        with explaining(manifest, manifest.name):
            direct = {dependency.name for dependency in read_pyproject(manifest)}
    found = []
    for package in read_toml(path)["package"]:
        source = package.get("source", {})
        kind, address = source.get("type"), source.get("url")
        is_index = kind == "legacy"
        found.append(
            Dependency(
                "pypi",
                package["name"],
                package["version"],
                direct=None if direct is None else canonicalize_name(package["name"]) in direct,
                repository=None if is_index else repository_at(address, is_git=kind == "git"),
                registry=host_of(address) if is_index else None,
                local=kind in ("directory", "file"),
                private=bool(kind) and not is_index,
            )
        )
    return found


def _dynamic_files(tool: dict[str, Any]) -> Iterator[str]:
    dynamic = tool.get("setuptools", {}).get("dynamic", {})
    for entry in [
        dynamic.get("dependencies", {}),
        *dynamic.get("optional-dependencies", {}).values(),
    ]:
        files = entry.get("file", [])
        yield from [files] if isinstance(files, str) else files


def _poetry_requirements(poetry: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    groups = [group.get("dependencies", {}) for group in poetry.get("group", {}).values()]
    for table in [poetry.get("dependencies", {}), poetry.get("dev-dependencies", {}), *groups]:
        yield from ((name, source) for name, source in table.items() if name != "python")


def _with_source(dependency: Dependency, source: Any) -> Dependency:
    """Apply Poetry's or uv's table of where a package comes from, which may list alternatives."""
    source = source[0] if isinstance(source, list) and source else source
    if not isinstance(source, dict):
        return dependency
    named_index = str(source.get("source", source.get("index", "pypi"))).lower() != "pypi"
    address = source.get("git", source.get("url"))
    return replace(
        dependency,
        repository=repository_at(address, is_git="git" in source) or dependency.repository,
        local=dependency.local or bool(source.keys() & {"path", "workspace"}),
        private=dependency.private or named_index or bool(address),
    )
