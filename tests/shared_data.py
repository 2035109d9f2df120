"""Real third-party data, which lies beside the checkout and is never committed."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(name):
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"needs {name}, third-party material that is not part of this repository")
    return path
