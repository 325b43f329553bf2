import pytest

from laptop import PYTHON, Laptop
from proxy import Proxy
from ssh_server import SshServer


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with SshServer(tmp_path_factory.mktemp("server"), variables={"CUDA_VISIBLE_DEVICES": "-1"}) as running:
        yield running


@pytest.fixture
def laptop(tmp_path):
    return Laptop(tmp_path)


@pytest.fixture
def remote(laptop, server):
    return laptop.add(server, "--python", PYTHON)


@pytest.fixture
def link(laptop, server):
    """A proxy through which `laptop` reaches the server."""
    with Proxy(server.port) as proxy:
        laptop.add(server, "--python", PYTHON, port=proxy.port)
        yield proxy


@pytest.fixture(params=["local", "ssh"])
def anywhere(request, laptop):
    return laptop if request.param == "local" else request.getfixturevalue("remote")
