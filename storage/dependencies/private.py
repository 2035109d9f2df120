"""Tells which packages are private, so that their names are never sent to a public service."""

import fnmatch
import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from packageurl.contrib import purl2url
from platformdirs import user_config_path

from storage.dependencies.addresses import host_of
from storage.dependencies.dependency import Dependency
from storage.dependencies.folders import project_folders
from storage.dependencies.text import read_text


def marked_private(dependencies: list[Dependency], folder: Path) -> list[Dependency]:
    """Mark the packages of a file that its registries, or npm's or Go's settings, show as private.

    `folder` is where the file lies.
    """
    ecosystems = {dependency.ecosystem for dependency in dependencies}
    usual = {name: _usual_registry(name, dependencies) for name in ecosystems}
    patterns = {
        "npm": _npm_scopes(folder) if "npm" in ecosystems else [],
        "golang": _go_private() if "golang" in ecosystems else [],
    }
    return [
        replace(each, private=True)
        if each.registry not in (None, usual[each.ecosystem])
        or any(_starts_like(each.name, pattern) for pattern in patterns.get(each.ecosystem, []))
        else each
        for each in dependencies
    ]


def _public_registry(ecosystem: str) -> str | None:
    example = f"pkg:{ecosystem}/{'group/' * (ecosystem == 'maven')}name@1"
    return host_of(purl2url.get_download_url(example) or purl2url.get_repo_url(example))


def _usual_registry(ecosystem: str, dependencies: list[Dependency]) -> str | None:
    """Return the public registry. A file that never uses it has a mirror: its most used one."""
    public = _public_registry(ecosystem)
    hosts = Counter(
        each.registry or public
        for each in dependencies
        if each.ecosystem == ecosystem and not (each.local or each.private)
    )
    return public if public in hosts or not hosts else hosts.most_common(1)[0][0]


def _npm_scopes(folder: Path) -> list[str]:
    """Return the scopes to which the project's .npmrc, or the user's, gives a private registry."""
    files = [each / ".npmrc" for each in [*project_folders(folder), Path.home()]]
    text = "\n".join(read_text(file) for file in files if file.is_file())
    settings = re.findall(r'(?m)^\s*"?(@[\w.-]+):registry"?\s*=\s*"?([^"\s]*)', text)
    return [scope for scope, address in settings if host_of(address) != _public_registry("npm")]


def _go_private() -> list[str]:
    """Return the patterns of GOPRIVATE, from the environment and from what `go env -w` wrote."""
    file = Path(os.environ.get("GOENV") or user_config_path("go", False, roaming=True) / "env")
    written = re.findall("(?m)^GOPRIVATE=(.*)", read_text(file)) if file.is_file() else []
    patterns = ",".join([os.environ.get("GOPRIVATE", ""), *written]).split(",")
    return [pattern.strip("/ ") for pattern in patterns]


def _starts_like(name: str, pattern: str) -> bool:
    return fnmatch.fnmatchcase("/".join(name.split("/")[: pattern.count("/") + 1]), pattern)
