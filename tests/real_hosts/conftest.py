import json
import os
import subprocess

import pytest

from tests.real_hosts.hosts import HOSTS
from tests.real_hosts.scripted_model import ScriptedModel

CHOSEN_HOSTS = os.environ.get("BD_TEST_HOSTS", "").split()
IN_NAMESPACE = os.environ.get("BD_TEST_ISOLATION") != "proxy"


def pytest_generate_tests(metafunc):
    """Each test runs with every chosen host, or with those of them that its `real_host` mark names."""
    named = metafunc.definition.get_closest_marker("real_host").args
    metafunc.parametrize("host", [name for name in CHOSEN_HOSTS if name in (named or HOSTS)], indirect=True)


@pytest.fixture
def host(request, sealed):
    """A real host whose model is `host.model`. The test fails if the host asks its proxy for anything."""
    if IN_NAMESPACE:
        links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
        assert [link["ifname"] for link in links if link] == ["lo"], "run `make hosts`, which shuts off the network"
    kind = HOSTS[request.param]
    with ScriptedModel(kind.api) as model:
        yield kind(sealed, model)
    assert model.refused == []
