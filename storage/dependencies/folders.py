"""The folders that belong to a user's project."""

import os
from collections.abc import Iterator
from pathlib import Path

# Folders of other people's code, of build output and of test data.
_SKIPPED = {"node_modules", "vendor", "third_party", "site-packages", "renv", "target", "build"}
_SKIPPED |= {"dist", "testdata", "fixtures", "gitevolve-workspace"}


def project_folders(folder: Path) -> list[Path]:
    """Return a folder, then its parents up to the top of its git repository, if it is in one."""
    chain = [folder, *folder.parents]
    top = next((place for place, each in enumerate(chain) if (each / ".git").exists()), 0)
    return chain[: top + 1]


def walk_project(folder: Path) -> Iterator[Path]:
    """Yield the project's own files at any depth, those of a folder before those below it."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not (name in _SKIPPED or name[0] == "." or Path(parent, name, "pyvenv.cfg").exists())
        )
        yield from (Path(parent, name) for name in sorted(names))
