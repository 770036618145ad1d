import getpass
import os
import tempfile

import pytest

from tests.proof.projects import set_up


@pytest.fixture(autouse=True)
def offline_go(monkeypatch):
    """One build cache for all tests and runs, since filling it costs more than every Go test together."""
    go_cache = os.path.join(tempfile.gettempdir(), f"bd-tests-go-cache-{getpass.getuser()}")
    for name, value in {"GOCACHE": go_cache, "GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": ""}.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def calc(repo):
    """The Python project, with its tests passing."""
    set_up(repo)
    return repo


@pytest.fixture
def red(repo):
    """The Python project, with a test that its bug fails."""
    set_up(repo, red=True)
    return repo
