import pytest

from storage.workspace import Workspace
from tests.storage.github.fetching import Fetcher
from tests.storage.github.server import GitHub


@pytest.fixture
def github():
    with GitHub() as github:
        yield github


@pytest.fixture
def fetch(github, tmp_path):
    return Fetcher(github, Workspace(tmp_path))
