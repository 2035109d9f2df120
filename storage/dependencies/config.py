"""Reads gitevolve.toml, in which users correct links and accept risks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from storage.dependencies.addresses import repository_named
from storage.dependencies.dependency import Dependency
from storage.dependencies.folders import project_folders, walk_project
from storage.dependencies.text import explaining, read_toml
from storage.errors import InputError
from storage.git.remote import Remote

CONFIG_FILE = "gitevolve.toml"
NO_REPOSITORY = "none"


@dataclass(frozen=True)
class AcceptedRisk:
    """A user's decision to live with a package or a repository, up to and including a day."""

    name: str
    reason: str
    expires: date


@dataclass(frozen=True)
class Config:
    """Corrected links, by package, and accepted risks. A link of None says that there is none."""

    links: dict[str, Remote | None] = field(default_factory=dict)
    accepted: list[AcceptedRisk] = field(default_factory=list)


def spellings(dependency: Dependency) -> list[str]:
    """Return the keys under which a user may have written a package, the most exact first."""
    return [name_key(text) for text in (dependency.purl, dependency.package, dependency.name)]


def name_key(text: str) -> str:
    """Return a key that is the same for the usual spellings of one package or repository."""
    if text.startswith("pkg:"):
        return Dependency.from_purl(text).purl.lower()
    repository = repository_named(text) if ":" in text else None
    return re.sub(r"[-_.]+", "-", (repository.name if repository else text).strip().lower())


def config_files(paths: Sequence[Path]) -> list[Path]:
    """Return the gitevolve.toml files above, beside and within the paths, the outermost first."""
    files = []
    for path in paths:
        above = project_folders(path if path.is_dir() else path.parent)
        files += [folder / CONFIG_FILE for folder in reversed(above)]
        files += [file for file in walk_project(path) if file.name == CONFIG_FILE]
    return [file for file in dict.fromkeys(files) if file.is_file()]


def read_config(files: Sequence[Path]) -> Config:
    """Return the links and accepted risks of all the files. A later file's link wins."""
    config = Config()
    for file in files:
        with explaining(file, CONFIG_FILE):
            document = read_toml(file)
            if unknown := document.keys() - {"links", "accept"}:
                raise InputError(f"{file} has {min(unknown)!r}. It takes [links] and [[accept]].")
            for name, target in document.get("links", {}).items():
                config.links[name_key(name)] = _link(target, f"{file}: the link of {name}")
            entries = document.get("accept", [])
            for number, entry in enumerate([entries] if isinstance(entries, dict) else entries, 1):
                config.accepted.append(_accepted(entry, f"{file}: accepted risk {number}"))
    return config


def _link(target: Any, place: str) -> Remote | None:
    if isinstance(target, dict):
        raise InputError(f"{place} is a table. Put a name that has a dot in quotes.")
    if str(target).lower() == NO_REPOSITORY:
        return None
    if repository := repository_named(str(target)):
        return repository
    raise InputError(f'{place} is no repository. Write "owner/name", a git address, or "none".')


def _accepted(entry: dict[str, Any], place: str) -> AcceptedRisk:
    fields = ("name", "reason", "expires")
    if unknown := entry.keys() - set(fields):
        raise InputError(f"{place} has {min(unknown)!r}. It takes name, reason and expires.")
    if missing := [name for name in fields if not str(entry.get(name, "")).strip()]:
        raise InputError(f"{place} has no `{missing[0]}`. Each needs name, reason and expires.")
    try:
        expires = date.fromisoformat(str(entry["expires"]).strip()[:10])
    except ValueError:
        raise InputError(
            f"{place} expires on {entry['expires']!r}. Write the day as YYYY-MM-DD."
        ) from None
    name_key(entry["name"])  # refuses a malformed purl while the file can still be named
    return AcceptedRisk(entry["name"], str(entry["reason"]).strip(), expires)
