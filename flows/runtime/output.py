"""Where a command writes the files that its user keeps."""

import itertools
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from flows.settings.base import ModelRunSettings
from storage.atomic import replacing
from storage.errors import InputError


def output_folder(settings: ModelRunSettings, command: str) -> Path:
    """The folder given as `out`, or else a new dated one: two runs never get the same."""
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


def deliver(files: Sequence[Path], folder: Path) -> list[Path]:
    """Copies, so that cleaning the cache leaves them whole."""
    for file in files:
        with replacing(folder / file.name) as draft:
            shutil.copyfile(file, draft)
    return [folder / file.name for file in files]
