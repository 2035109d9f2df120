"""Reads renv.lock."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from storage.dependencies.addresses import repository_among, repository_at
from storage.dependencies.dependency import Dependency
from storage.dependencies.text import read_json
from storage.git.remote import Remote


def read_renv_lock(path: Path) -> list[Dependency]:
    """Return the locked R packages. The file does not say which of them are direct."""
    return [
        Dependency(
            "bioconductor" if package.get("Source") == "Bioconductor" else "cran",
            name,
            package.get("Version"),
            repository=description_repository(package),
            local=str(package.get("Source")).lower() in ("local", "cellar"),
        )
        for name, package in read_json(path)["Packages"].items()
    ]


def description_repository(fields: Mapping[str, Any]) -> Remote | None:
    """Return the repository in the fields of a DESCRIPTION file, which renv.lock repeats."""
    kind = str(fields.get("RemoteType") or fields.get("Source")).lower()
    path = f"{fields.get('RemoteUsername')}/{fields.get('RemoteRepo')}"
    if kind in ("github", "gitlab", "bitbucket") and fields.get("RemoteRepo"):
        host = re.sub(r"^(https?://)?(api\.)?|/.*", "", fields.get("RemoteHost") or "")
        return repository_at(f"{host}/{path}" if host else f"{kind}:{path}", is_git=True)
    homepages = [("homepage", url) for url in re.split(r"[,\s<>]+", fields.get("URL") or "")]
    remote = repository_at(fields.get("RemoteUrl"), is_git=kind in ("git", "git2r", "xgit"))
    # URL often lists the library that a package wraps, so BugReports is the surer of the two.
    return remote or repository_at(fields.get("BugReports")) or repository_among(homepages)
