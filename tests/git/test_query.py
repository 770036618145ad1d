"""Queries through GitPython keep the promises of the direct runner."""

import os

import pytest

from bd.git.run import Git, GitError, line_of
from tests.support import finish


def test_a_hooks_variables_do_not_misdirect_a_query(world, repo, monkeypatch):
    repo.create("Only here")
    repo.commit()
    other = world.project("other").path
    git = Git(str(repo.path), os.environ)
    questions = [("rev-parse", "HEAD", "--show-toplevel"), ("ls-files",), ("cat-file", "commit", "HEAD")]
    expected = [git.output(*question) for question in questions]
    inherited = {
        "GIT_DIR": ".git",
        "GIT_COMMON_DIR": ".git",
        "GIT_WORK_TREE": ".",
        "GIT_INDEX_FILE": ".git/index",
        "GIT_OBJECT_DIRECTORY": ".git/objects",
    }
    for name, place in inherited.items():
        monkeypatch.setenv(name, str(other / place))
    assert [git.query(*question).stdout for question in questions] == expected


def test_a_query_in_a_linked_worktree_reads_that_worktree(repo, tmp_path):
    repo.git("worktree", "add", "-qb", "side", tmp_path / "side")
    assert line_of(Git(str(tmp_path / "side"), os.environ).query("branch", "--show-current")) == "side"


def test_a_query_has_hooks_turned_off(repo):
    assert line_of(Git(str(repo.path), os.environ).query("config", "core.hooksPath")) == os.devnull


def test_a_query_without_git_says_to_install_it(repo, tmp_path):
    with pytest.raises(GitError, match="git cannot be run"):
        Git(str(repo.path), {"PATH": str(tmp_path)}).query("rev-parse", "HEAD")


def test_doctors_that_run_at_once_repair_a_fault_once(repo):
    (repo.path / ".gitignore").write_text("log/\n")
    (repo.path / ".beads" / ".gitignore").write_text("")
    results = [finish(doctor) for doctor in [repo.spawn("doctor", "--fix", "--json") for _ in range(4)]]
    assert sum(str(result.json).count("Added an exception") for result in results) == 1
