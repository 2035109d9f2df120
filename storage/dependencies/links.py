"""Links each dependency to its repository, or says why it has none."""

from dataclasses import dataclass, replace
from enum import StrEnum

from storage.dependencies.config import Config, spellings
from storage.dependencies.dependency import Dependency
from storage.dependencies.installed import InstalledPackages
from storage.dependencies.lookup import SYSTEMS, RememberedAnswers, answer_key, look_up
from storage.git.remote import Remote
from storage.workspace import Workspace

ANSWERS_FILE = "deps-dev.json"


class Basis(StrEnum):
    """Where a link came from, or why there is none."""

    CORRECTED = "corrected"
    FILE = "file"
    INSTALLED = "installed"
    DEPS_DEV = "deps.dev"
    LOCAL = "local"
    PRIVATE = "private"
    NOT_COVERED = "not covered"
    NOT_DECLARED = "not declared"
    UNKNOWN_PACKAGE = "unknown package"
    NOT_LOOKED_UP = "not looked up"
    LOOKUP_FAILED = "lookup failed"


_WHY_NONE = {
    Basis.CORRECTED: "Your gitevolve.toml says that it has no repository.",
    Basis.LOCAL: "It is a folder or a file of your own.",
    Basis.PRIVATE: "It comes from a private registry or an address, so it is never looked up.",
    Basis.NOT_COVERED: "Its file names no repository, and deps.dev does not cover its ecosystem.",
    Basis.NOT_DECLARED: "deps.dev knows the package, but no repository of it.",
    Basis.UNKNOWN_PACKAGE: "deps.dev does not know the package.",
    Basis.NOT_LOOKED_UP: "Neither its file nor an installed copy names one. Try --lookup.",
    Basis.LOOKUP_FAILED: "deps.dev was asked, but {failure}.",
}


@dataclass(frozen=True)
class Link:
    """A dependency with its repository, or with the reason that it has none."""

    dependency: Dependency
    basis: Basis
    repository: Remote | None = None
    failure: str | None = None

    @property
    def why_none(self) -> str | None:
        """A sentence that says why there is no repository, or None if there is one."""
        return None if self.repository else _WHY_NONE[self.basis].format(failure=self.failure)

    @property
    def is_settled(self) -> bool:
        """Whether asking could tell no more: the repository is known, or known to be lacking."""
        return self.basis not in (Basis.NOT_LOOKED_UP, Basis.LOOKUP_FAILED)


def link_dependencies(
    dependencies: list[Dependency], config: Config, workspace: Workspace, lookup_url: str | None
) -> list[Link]:
    """Return a link for every dependency. With no `lookup_url`, nothing leaves the machine."""
    installed = InstalledPackages()
    links = [_offline(dependency, config, installed) for dependency in dependencies]
    remembered = RememberedAnswers(workspace.root / "dependencies" / ANSWERS_FILE)
    unsettled = [link.dependency for link in links if not link.is_settled]
    failures = look_up(unsettled, lookup_url, remembered) if lookup_url and unsettled else {}
    answers = remembered.read()

    def answered(link: Link) -> Link:
        key = answer_key(link.dependency)
        if answer := answers.get(key):
            lacking = Basis.NOT_DECLARED if answer.is_known else Basis.UNKNOWN_PACKAGE
            basis = Basis.DEPS_DEV if answer.repository else lacking
            return Link(link.dependency, basis, answer.repository)
        if key in failures:
            return Link(link.dependency, Basis.LOOKUP_FAILED, failure=failures[key])
        return link

    return _one_spelling([link if link.is_settled else answered(link) for link in links])


def _offline(dependency: Dependency, config: Config, installed: InstalledPackages) -> Link:
    for key in spellings(dependency):
        if key in config.links:
            return Link(dependency, Basis.CORRECTED, config.links[key])
    if dependency.local:
        return Link(dependency, Basis.LOCAL)
    if dependency.repository:
        return Link(dependency, Basis.FILE, dependency.repository)
    if repository := installed.repository(dependency):
        return Link(dependency, Basis.INSTALLED, repository)
    if dependency.private:
        return Link(dependency, Basis.PRIVATE)
    covered = dependency.ecosystem in SYSTEMS
    return Link(dependency, Basis.NOT_LOOKED_UP if covered else Basis.NOT_COVERED)


def _one_spelling(links: list[Link]) -> list[Link]:
    """Give the packages that share a repository the same letter case and address for it."""
    first: dict[str, Remote] = {}
    return [
        replace(link, repository=first.setdefault(link.repository.name.lower(), link.repository))
        if link.repository
        else link
        for link in links
    ]
