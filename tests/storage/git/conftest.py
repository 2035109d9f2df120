import pytest

from storage.store.store import Store
from storage.workspace import Workspace
from tests.storage.git.hosting import GitHost


@pytest.fixture
def host(tmp_path, monkeypatch):
    with GitHost(tmp_path) as host:
        for name, value in host.environment.items():
            monkeypatch.setenv(name, value)
        yield host


@pytest.fixture
def store(tmp_path):
    return Store(Workspace(tmp_path / "workspace"))
