"""Says so when one of the user's modules has the name of a package of GitEvolve."""

from importlib.util import find_spec
from pathlib import Path


def refuse_shadowed(*packages: str) -> None:
    """Raise one ImportError that names each file which Python would import in place of ours."""
    root, others = Path(__file__).resolve().parents[1], {}
    for name in packages:
        if spec := find_spec(name):
            found = Path(spec.origin or next(iter(spec.submodule_search_locations or [name])))
            if found.resolve() != root / name / "__init__.py":
                others[f"`{name}`"] = str(found)
    if others:
        raise ImportError(
            f"GitEvolve needs its own {' and '.join(others)}, but Python finds "
            f"{' and '.join(others.values())} first. Rename yours, or start Python in another "
            "folder."
        )


# On import, so that it comes before any import of these.
refuse_shadowed("models", "storage")
