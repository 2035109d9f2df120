"""Reads the text files that list dependencies, and explains what is wrong with one."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from storage.errors import InputError

MAX_MEGABYTES = 200


def read_text(path: Path) -> str:
    """Return a file's text. It may be UTF-16, which is what `pip freeze >` writes in PowerShell."""
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise InputError(f"{path} is over {MAX_MEGABYTES} MB, too large for a dependency list.")
    data = path.read_bytes()
    text = re.sub("\r\n?", "\n", data.decode(json.detect_encoding(data), errors="replace"))
    if conflict := re.search("^<<<<<<< ", text, re.MULTILINE):
        line = text.count("\n", 0, conflict.start()) + 1
        raise InputError(f"{path}, line {line}: a merge conflict is unresolved. Resolve it first.")
    return text


def read_json(path: Path) -> Any:
    """Return the content of a JSON file."""
    return json.loads(read_text(path))


def read_toml(path: Path) -> dict[str, Any]:
    """Return the content of a TOML file."""
    return tomllib.loads(read_text(path))


@contextmanager
def explaining(path: Path, kind: str) -> Iterator[None]:
    """Turn a failure to read a file as `kind` into a message that names the file and the cause."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"an entry has no {error}" if isinstance(error, KeyError) else str(error)
        cause = cause.partition("\n")[0].rstrip(".")
        raise InputError(
            f"{path} is not a valid {kind}: {cause}. Mend it, or generate it again."
        ) from error
