"""Finds the repository in an address, as lock files and package metadata write them."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from storage.errors import InputError
from storage.git.remote import FORGES, Remote, parse_remote

_NOT_ACCOUNTS = {"sponsors", "orgs", "users", "topics", "apps", "marketplace", "features", "groups"}
_NOT_ACCOUNTS |= {"api"}  # GitLab serves its package registries there
_PAGE_OF_A_PROJECT = re.compile(r"/(?:-|tree|blob)/.*")
_GITWEB_QUERY = re.compile(r"/?\?p=([\w./-]+\.git).*")
_OTHER_VERSION_CONTROL = re.compile(r"//(?:svn|hg|cvs)\.|/(?:svn|viewvc|viewcvs)\b")
_GITLAB_PAGES = {"-", "issues", "tree", "blob", "wikis", "merge_requests", "tags", "repository"}
_SCP_FORM = re.compile(r"^(?:ssh://)?([\w.-]+@[\w.-]+):(?!\d+/)/?")
# PEP 753's labels, the most telling first. Any other link may be to somebody else's project.
_LABELS = (
    *("source", "sourcerepo", "repository", "sourcecode", "github", "gitlab", "code", "repo"),
    *("homepage", "home", "issues", "bugs", "issue", "tracker", "issuetracker", "bugtracker"),
    *("bugreports", "download", "changelog", "changes", "releasenotes", "documentation"),
)


def repository_at(address: str | None, *, is_git: bool = False) -> Remote | None:
    """Return the repository that an address points into, or None if it points elsewhere.

    On a host that is no well-known forge, an address counts only if its own form or `is_git`
    says that it is a git repository.
    """
    address = (address or "").strip()
    is_git = is_git or address.startswith(("git+", "git:", "git@", "ssh:", "scm:git:"))
    try:
        parts = urlsplit(url := _as_url(address))
        host = (parts.hostname or "").removeprefix("www.").removeprefix("codeload.")
        if host in FORGES.values():
            # Here any page of a project starts with its repository. pip puts a revision after an @.
            segments = list(filter(None, parts.path.partition("@")[0].split("/")))
            return parse_remote(f"https://{host}/{_project_path(host, segments)}")
        if host and parts.path.endswith(".git"):
            return parse_remote(url)
        if host and is_git and not _OTHER_VERSION_CONTROL.search(url):
            return parse_remote(_PAGE_OF_A_PROJECT.sub("", url))
    except (ValueError, InputError):
        pass
    return None


def repository_named(text: str) -> Remote | None:
    """Return the repository that text stands for: a git address, or owner/name on GitHub."""
    if re.fullmatch(r"[\w-]+/[\w.-]+/?(#.*)?", text.strip()):
        return repository_at(f"github:{text.strip()}")
    return repository_at(text, is_git=True)


def repository_among(links: Iterable[tuple[str, str | None]]) -> Remote | None:
    """Return the repository of the most telling of a package's (label, address) links."""
    labelled = [(re.sub("[^a-z]", "", label.lower()), address) for label, address in links]
    found = (
        repository_at(address)
        for wanted in _LABELS
        for label, address in labelled
        if label == wanted
    )
    return next(filter(None, found), None)


def host_of(address: str | None) -> str | None:
    """Return the host of a registry's address, which may be written without its scheme."""
    return urlsplit(address if "//" in address else f"//{address}").hostname if address else None


def _as_url(address: str) -> str:
    address = _SCP_FORM.sub(r"ssh://\1/", address.removeprefix("scm:git:").removeprefix("git+"))
    address = _GITWEB_QUERY.sub(r"/\1", address)
    forge, _, rest = address.partition(":")
    if forge in FORGES:
        return f"https://{FORGES[forge]}/{rest}"
    return f"https://{address}" if re.match(r"[\w-]+(\.[\w-]+)+/", address) else address


def _project_path(host: str, segments: list[str]) -> str:
    """Return the part of a page's path that names the project, which GitLab nests in groups."""
    if len(segments) < 2 or segments[0] in _NOT_ACCOUNTS:
        return ""
    length = 2
    while host == FORGES["gitlab"] and segments[length:] and segments[length] not in _GITLAB_PAGES:
        length += 1
    return "/".join(segments[:length]).removesuffix(".git")
