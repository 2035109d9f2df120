"""Reads Cargo.lock."""

from pathlib import Path

from storage.dependencies.addresses import host_of, repository_at
from storage.dependencies.dependency import Dependency
from storage.dependencies.text import read_toml

# Cargo writes the public registry as a repository of this account, whichever mirror it used.
_PUBLIC = "registry+https://github.com/rust-lang/"


def read_cargo_lock(path: Path) -> list[Dependency]:
    """Return the locked crates. Those with no source are the user's, and name the direct ones."""
    packages = read_toml(path)["package"]
    # An entry is "name", or "name version" where several versions are locked.
    direct = {
        tuple(entry.split()[:2])
        for package in packages
        if "source" not in package
        for entry in package.get("dependencies", [])
    }
    found = []
    for package in packages:
        name, version, source = package["name"], package["version"], package.get("source", "")
        is_git = source.startswith("git+")
        found.append(
            Dependency(
                "cargo",
                name,
                version,
                direct=bool({(name,), (name, version)} & direct),
                repository=repository_at(source) if is_git else None,
                registry=None if is_git or source.startswith(_PUBLIC) else host_of(source),
                local=not source,
                private=is_git,
            )
        )
    return [each for each in found if each.direct or not each.local]
