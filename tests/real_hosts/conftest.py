import os
import socket

import pytest

from tests.real_hosts.hosts import HOSTS
from tests.real_hosts.scripted_model import ScriptedModel

CHOSEN_HOSTS = os.environ.get("BD_TEST_HOSTS", "").split()
IN_NAMESPACE = "BD_TEST_ONLY_LOOPBACK" in os.environ


@pytest.fixture(params=CHOSEN_HOSTS or [pytest.param(None, marks=pytest.mark.skip(reason="run `make hosts`"))])
def host(request, sealed):
    """A real host whose model is `host.model`. The test fails if the host asks for anything but that model."""
    if IN_NAMESPACE:
        assert [name for _, name in socket.if_nameindex()] == ["lo"]
    kind = HOSTS[request.param]
    with ScriptedModel(kind.api) as model:
        yield kind(sealed, model)
    assert model.refused == []
