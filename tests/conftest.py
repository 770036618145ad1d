"""Every test runs sealed off: a scratch HOME, no git configuration of the user's, no agent's variables."""

import os
import sys

import pytest

from tests.support import World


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
