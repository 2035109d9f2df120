"""On import, says so if one of the user's modules has the name of a package of GitEvolve."""

from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("models", "storage")  # those that the Python API imports


def _refuse_shadowed_packages() -> None:
    """Raise one ImportError that names each file which Python would import in place of ours."""
    root, others = Path(__file__).resolve().parents[1], []
    for name in PACKAGES:
        if spec := find_spec(name):
            found = Path(spec.origin or next(iter(spec.submodule_search_locations or [name])))
            if found.resolve() != root / name / "__init__.py":
                others.append(str(found))
    if others:
        raise ImportError(
            f"GitEvolve has packages called {' and '.join(PACKAGES)}, but Python finds "
            f"{' and '.join(others)} first. Rename yours, or start Python in another folder."
        )


_refuse_shadowed_packages()
