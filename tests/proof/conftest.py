import pytest

from tests.proof.projects import set_up


@pytest.fixture(scope="session")
def go_cache(tmp_path_factory):
    return str(tmp_path_factory.mktemp("go-cache"))


@pytest.fixture(autouse=True)
def offline_go(monkeypatch, go_cache):
    """One build cache for all tests, since filling it costs more than the rest of them."""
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
