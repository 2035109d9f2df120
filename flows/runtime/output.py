"""Where a command writes the files that its user keeps."""

import itertools
import re
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from flows.settings.base import ModelRunSettings
from storage.atomic import replacing
from storage.errors import InputError
from storage.workspace import Workspace


def output_folder(settings: ModelRunSettings, command: str) -> Path:
    """Return the folder given as `out`, or else a new dated one that no other run gets."""
    if settings.out:
        folder = settings.space.resolve(settings.out)
        if folder.is_file():
            raise InputError(f"{folder} is a file. Give --out a folder.")
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    name = f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}-{command}"
    for attempt in itertools.count(1):
        folder = settings.space.runs / (name if attempt == 1 else f"{name}-{attempt}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def is_dated_folder(path: Path, workspace: Workspace) -> bool:
    """Return whether the path is in a folder that `output_folder` made for a single run."""
    place = path.relative_to(workspace.runs) if path.is_relative_to(workspace.runs) else ""
    return bool(re.match(r"\d{4}-\d\d-\d\d-\d{6}-", str(place)))


def deliver(files: Sequence[Path], folder: Path) -> list[Path]:
    """Copies, so that cleaning the cache leaves them whole."""
    for file in files:
        with replacing(folder / file.name) as draft:
            shutil.copyfile(file, draft)
    return [folder / file.name for file in files]
