"""A dependency, as a file declares it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from packageurl import PackageURL
from packaging.utils import canonicalize_name

from storage.git.remote import GITHUB, Remote


@dataclass(frozen=True)
class Dependency:
    """One version of a package, and what its file says about where it comes from."""

    ecosystem: str  # a purl type, such as pypi, npm, cargo, golang or cran
    name: str  # as the ecosystem writes it: @scope/name, a module path, group:artifact
    version: str | None = None
    direct: bool | None = None  # None where the file does not say
    repository: Remote | None = None
    registry: str | None = None  # the host that it is installed from, where the file says
    local: bool = False  # a folder or a file of the user's own
    private: bool = False  # a public package of the same name may be another one
    files: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if not self.name.strip("/: "):
            raise ValueError("a package has no name")
        if self.ecosystem == "pypi":
            object.__setattr__(self, "name", canonicalize_name(self.name))

    @classmethod
    def from_purl(cls, text: str) -> Self:
        """Return the package that a package URL names. Its qualifiers are not read."""
        purl = PackageURL.from_string(text)
        separator = ":" if purl.type == "maven" else "/"
        name = separator.join(filter(None, [purl.namespace, purl.name]))
        return cls(purl.type, name, purl.version)

    @classmethod
    def from_repository(cls, repository: Remote) -> Self:
        """Return the dependency of a list that names the repository itself."""
        ecosystem = "github" if repository.host == GITHUB else "generic"
        return cls(ecosystem, repository.name, direct=True, repository=repository)

    @property
    def package(self) -> str:
        """The package URL without a version, which identifies the package from run to run."""
        return self._purl(None)

    @property
    def purl(self) -> str:
        """The package URL, with the version if the file gives one."""
        return self._purl(self.version)

    def _purl(self, version: str | None) -> str:
        separator = ":" if self.ecosystem == "maven" else "/"
        namespace, _, name = self.name.strip("/").rpartition(separator)
        return PackageURL(self.ecosystem, namespace or None, name, version).to_string()
