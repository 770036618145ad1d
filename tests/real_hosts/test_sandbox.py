"""Codex's sandbox, which has no network and cannot write to git's directory."""

import pytest

pytestmark = pytest.mark.real_host("codex")


@pytest.fixture
def clone(host, world):
    clone = world.team(1)[0]
    host.set_up(clone)
    return clone


@pytest.mark.essential
def test_the_stop_hook_demands_no_sync_that_cannot_run(host, clone, world):
    session = host.session(clone.path, host.shell("bd create 'Feed the zebra'"), host.shell("bd sync"))

    assert len(session.requests) == 3
    assert "Feed the zebra" in clone.bd("list")
    assert "Feed the zebra" not in shared_beads(world)


def test_the_documented_rule_lets_the_agent_sync_and_the_stop_hook_then_asks_for_it(host, clone, world):
    clone.write(".codex/rules/bd.rules", 'prefix_rule(pattern=["bd", "sync"], decision="allow")\n')

    forgetful = host.session(clone.path, host.shell("bd create 'Feed the zebra'"))
    careful = host.session(clone.path, host.shell("bd sync"))

    assert "not shared" in forgetful.last_request
    assert "Feed the zebra" in shared_beads(world), careful.results


def shared_beads(world):
    elsewhere = world.clone(world.remote, "elsewhere")
    elsewhere.bd("sync")
    return elsewhere.bd("list")
