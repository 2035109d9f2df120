"""Where a command writes the files that its user keeps."""

import itertools
import json
import re
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from flows.runtime.credentials import without_credentials
from flows.settings.base import ModelRunSettings
from storage.atomic import replacing
from storage.errors import InputError
from storage.workspace import Workspace

SETTINGS_FILE = "settings.json"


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


def deliver(files: Sequence[Path], folder: Path, settings: ModelRunSettings) -> list[Path]:
    """Copy results out of the cache, beside a record of the settings and version that made them."""
    record = {
        "version": version("gitevolve"),
        "settings": without_credentials(settings.model_dump(mode="json")),
    }
    with replacing(folder / SETTINGS_FILE) as draft:
        draft.write_text(json.dumps(record, indent=2) + "\n")
    for file in files:
        with replacing(folder / file.name) as draft:
            shutil.copyfile(file, draft)
    return [folder / SETTINGS_FILE, *(folder / file.name for file in files)]
