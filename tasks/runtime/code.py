"""A hash of the code behind a function, found by reading imports rather than running them."""

import dis
import hashlib
import importlib.metadata
import sys
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle
import psutil

PACKAGES = ("flows", "tasks", "models", "storage")
# It carries results about and does not shape them.
RUNTIME = "tasks.runtime"
# These shape results even where only another library imports them.
NUMERICAL_LIBRARIES = ("numpy", "pyarrow", "scikit-learn", "scipy", "statsmodels", "torch")
PROCESS_STARTED = psutil.Process().create_time()
PROCESS_ID = uuid.uuid4().hex


@dataclass(frozen=True)
class Code:
    """The files that a module can reach by its imports, and a hash of them and of its libraries."""

    files: list[Path]
    digest: str

    def last_changed(self) -> float:
        """Return the time at which one of the files was last written or removed."""
        try:
            return max((file.stat().st_ctime for file in self.files), default=0)
        except FileNotFoundError:
            return float("inf")


def code_version(definition: Callable[..., Any]) -> str:
    """Return text that is equal only where a function or class would run the same code.

    Python does not import a module twice, so after an edit this process may hold either version
    of a file. Its versions are then its own, and no other process takes its results.
    """
    code = code_of(definition.__module__)
    if not code.files:
        # It was typed into a notebook, so it is described by its bytecode and what that names.
        return PROCESS_ID + hashlib.sha256(cloudpickle.dumps(definition)).hexdigest()
    changed = code.last_changed()
    return code.digest if changed < PROCESS_STARTED else f"{PROCESS_ID} {changed}"


@cache
def code_of(module: str) -> Code:
    """Return the code of `module` and of all that it imports from this project or its own."""
    files: dict[str, Path] = {}
    libraries, seen, waiting = set(NUMERICAL_LIBRARIES), {""}, [module]
    while waiting:
        name = waiting.pop()
        if name in seen or name.startswith(RUNTIME):
            continue
        seen.add(name)
        waiting.append(parent := name.rpartition(".")[0])
        if not (file := _source_file(name, module)):
            libraries.add(name.partition(".")[0])
            continue
        files[name] = file
        is_package = file.name == "__init__.py"
        waiting += _imports(file.read_bytes(), name if is_package else parent)
        if is_package:
            files |= {
                f"{name}/{data.relative_to(file.parent)}": data for data in _data_files(file.parent)
            }

    libraries -= {*PACKAGES, *sys.stdlib_module_names}
    digest = hashlib.sha256(" ".join(map(_library_version, sorted(libraries))).encode())
    for name, file in sorted(files.items()):
        digest.update(name.encode() + hashlib.sha256(file.read_bytes()).digest())
    return Code(list(files.values()), digest.hexdigest())


def _source_file(name: str, module: str) -> Path | None:
    """Return the file of `name`, if it is in this project, in `module`'s or beside a script."""
    top, own_file = name.partition(".")[0], getattr(sys.modules[module], "__file__", None)
    if top in PACKAGES:
        stem = Path(__file__).parents[2].joinpath(*name.split("."))
    elif own_file and (module == "__main__" or top == module.partition(".")[0]):
        own = Path(own_file)
        root = own.parents[module.count(".") + (own.stem == "__init__")]
        stem = own if name == "__main__" else root.joinpath(*name.split("."))
    else:
        return None
    return next(filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py")), None)


def _data_files(package: Path) -> Iterator[Path]:
    """Yield the templates, tables and weights that ship in a package, but not in its packages."""
    for path in package.iterdir():
        if path.name.startswith((".", "__")) or (path / "__init__.py").exists():
            continue
        if path.is_dir():
            yield from _data_files(path)
        elif path.suffix != ".py":
            yield path


@cache
def _imports(source: bytes, package: str) -> list[str]:
    """Return every name that an import statement mentions, inside functions too.

    It reads bytecode, because `ast.parse` in Python 3.11 can crash when two threads are in it.
    """
    names = []
    blocks = [compile(source, package, "exec", dont_inherit=True)]
    while blocks:
        block = blocks.pop()
        blocks += [inner for inner in block.co_consts if isinstance(inner, CodeType)]
        if dis.opmap["IMPORT_NAME"] not in block.co_code[::2]:
            continue
        steps = [step for step in dis.get_instructions(block) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                base = resolve_name("." * level.argval + step.argval, package)
                names += [base, *(f"{base}.{member}" for member in members.argval or ())]
    return names


@cache
def _library_version(name: str) -> str:
    installed = next(iter(importlib.metadata.distributions(name=name)), None)
    return f"{name}=={installed.version}" if installed else name
