import pytest

from storage.store.store import Store
from storage.workspace import Workspace


@pytest.fixture
def store(tmp_path):
    return Store(Workspace(tmp_path / "workspace"))
