"""Every test runs sealed off: a scratch HOME, no git configuration of the user's, no agent's variables."""

import gc
import os
import signal
import sys

import pytest

from tests.support import World


def pytest_collection_finish():
    # What is loaded by now lives to the end, and searching it for garbage again and again is slow.
    gc.freeze()
    gc.set_threshold(50_000)
    # Under `nohup`, or in the background, these are ignored, and the processes that tests signal would inherit that.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def sealed(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    for name in list(os.environ):
        if name.startswith(
            ("GIT_", "BD_", "BEADS_", "XDG_", "CLAUDE", "CODEX", "CURSOR", "GEMINI", "OPENCODE", "NO_COLOR")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def world(tmp_path):
    """Makes repositories, remotes and clones."""
    with World(tmp_path) as made:
        yield made


@pytest.fixture
def repo(world):
    """A git repository with one commit and a tracker whose prefix is `t`."""
    return world.project()


@pytest.fixture
def tracker(repo):
    return repo.tracker()


@pytest.fixture
def two_clones(world):
    """Two clones of a bare remote that already has the shared branch."""
    return world.team(2)
