"""What a real host does in a project after `bd setup`."""

import pytest

pytestmark = pytest.mark.real_host


def set_up(host, repo, *flags):
    result = host.run(["bd", "setup", host.name, *flags], repo.path)
    assert result.code == 0, result.out + result.err
    repo.commit("Set up the host")
    host.trust(repo.path)


def titles(repo):
    return {bead["title"] for bead in repo.json("list")}


def test_the_model_is_briefed_once_and_runs_bd_unasked(host, repo):
    set_up(host, repo)
    repo.create("Paint the heron")

    results = host.session(repo.path, host.shell("bd create 'Feed the zebra'"))

    assert "Paint the heron" in host.model.first_request
    assert host.model.last_request.count("Paint the heron") == 1
    assert titles(repo) == {"Paint the heron", "Feed the zebra"}, results


def test_the_model_writes_through_mcp(host, repo):
    set_up(host, repo, "--mcp")

    results = host.session(repo.path, host.mcp("create", title="Feed the zebra"))

    assert titles(repo) == {"Feed the zebra"}, results
    assert repo.json("list")[0]["id"] in results[0]
