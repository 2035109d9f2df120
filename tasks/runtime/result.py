"""The small reference that stages pass to each other in place of data."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Result:
    """A folder of files that must not be changed, and the hash of their names and contents."""

    folder: Path = field(compare=False)
    digest: str

    def __truediv__(self, name: str) -> Path:
        return self.folder / name

    @classmethod
    def of(cls, folder: Path) -> "Result":
        """Hash the files in a folder."""
        digest = hashlib.sha256()
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                digest.update(f"{path.relative_to(folder)}\0{file_digest(path)}\0".encode())
        return cls(folder, digest.hexdigest()[:32])


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
