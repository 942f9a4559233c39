import pytest

from support.server import Server


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def server(root):
    with Server(root) as started:
        yield started


@pytest.fixture
def rpc(server):
    return server.connect()
