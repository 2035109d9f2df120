"""The cache key of one call of a stage."""

import dataclasses
import hashlib
import inspect
import json
from collections.abc import Callable
from datetime import date, time, timedelta
from enum import Enum
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from storage.workspace import Workspace
from tasks.runtime.code import code_version
from tasks.runtime.result import Result, file_digest


def cache_key(function: Callable[..., Any], arguments: dict[str, Any]) -> str:
    """Return a key that covers the function, its code, and the values that it takes or captures."""

    def describe(value: Any) -> Any:
        kind = type(value)
        match value:
            case Enum():
                return [kind.__qualname__, describe(value.value)]
            case None | bool() | int() | float() | str():
                return value
            case Result():
                return ["Result", value.digest]
            case date() | time() | timedelta():
                return [kind.__name__, str(value)]
            case Workspace():
                return ["Workspace", str(value.root)]
            case Path() if not value.is_dir():
                return ["file", value.name, file_digest(value) if value.exists() else None]
            case list() | tuple() | range():
                return ["list", *map(describe, value)]
            case set() | frozenset():
                return ["set", *sorted(json.dumps(describe(item)) for item in value)]
            case dict():
                return ["dict", *map(describe, value.items())]
            case BaseModel():
                fields = dict(value)
            case _ if dataclasses.is_dataclass(kind):
                fields = {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
            case _:
                raise TypeError(
                    f"{function.__name__} cannot be cached on {value!r:.80} ({kind.__name__}). "
                    "Pass Results, files, settings and plain values."
                )
        return [kind.__qualname__, code_version(kind), describe(fields)]

    name = f"{function.__module__}.{function.__qualname__}"
    captured = [cell.cell_contents for cell in inspect.unwrap(function).__closure__ or ()]
    call = [name, code_version(function), describe(captured), describe(sorted(arguments.items()))]
    digest = hashlib.sha256(json.dumps(call).encode()).hexdigest()
    return f"{function.__name__}-{digest[:32]}"
