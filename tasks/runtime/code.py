"""A hash of the code behind a module, found by reading imports rather than running them."""

import dis
import hashlib
import importlib.metadata
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType

PACKAGES = ("flows", "tasks", "models", "storage")
# It carries results about and does not shape them.
RUNTIME = "tasks.runtime"
LIBRARIES = frozenset(
    {
        "dgl",
        "dtaidistance",
        "numpy",
        "pmdarima",
        "polars",
        "pyarrow",
        "pytorch-lightning",
        "scikit-learn",
        "scipy",
        "statsmodels",
        "torch",
    }
)
# These count only for the stages that import them.
PAGE_LIBRARIES = frozenset({"jinja2", "plotly"})


def code_on_disk(module: str) -> str:
    """Covers `module`, all of the project that it imports, and the numerical libraries."""
    digest = hashlib.sha256(_library_versions().encode())
    for name, source in sorted(_sources(module).items()):
        digest.update(f"{name}\0{len(source)}\0".encode() + source)
    return digest.hexdigest()


@cache
def code_in_use(module: str) -> str:
    """The code as this process first saw it: Python does not import a module twice."""
    return code_on_disk(module)


def _sources(module: str) -> dict[str, bytes]:
    top = module.partition(".")[0]
    roots = dict.fromkeys(PACKAGES, Path(__file__).parents[2])
    if file := getattr(sys.modules[module], "__file__", None):
        roots[top] = Path(file).parents[module.count(".") + (Path(file).stem == "__init__")]

    sources: dict[str, bytes] = {}
    seen, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        root = roots.get(outermost := name.partition(".")[0])
        if outermost in PAGE_LIBRARIES:
            sources[outermost] = _library_versions(frozenset({outermost})).encode()
        if name in seen or root is None or name.startswith(RUNTIME):
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        stem = root.joinpath(*name.split("."))
        for path, package in (
            (stem.with_suffix(".py"), name.rpartition(".")[0]),
            (stem / "__init__.py", name),
        ):
            if path.is_file():
                sources[name] = path.read_bytes()
                waiting.extend(_imports(sources[name], package))
                if package == name:
                    sources |= {f"{name}/{data.name}": data.read_bytes() for data in _data(stem)}
    return sources


def _data(package: Path) -> Iterator[Path]:
    """Templates and tables that ship beside the code."""
    for path in package.iterdir():
        if path.is_file() and path.suffix != ".py" and not path.name.startswith("."):
            yield path


@cache
def _imports(source: bytes, package: str) -> list[str]:
    """Every name that an import statement mentions, inside functions too.

    From bytecode, because `ast.parse` in Python 3.11 can crash when two threads are in it.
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
def _library_versions(libraries: frozenset[str] = LIBRARIES) -> str:
    return " ".join(
        f"{name}=={installed.version}"
        for name in sorted(libraries)
        for installed in list(importlib.metadata.distributions(name=name))[:1]
    )
