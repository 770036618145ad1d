import json
import re

import pytest

from bd.agents import roster
from bd.api.teamwork import heartbeat
from bd.errors import Refused
from tests.agents.helpers import Clock, code, data, events, register

ADOPTED = [
    {"id": "t-emma", "title": "Emma", "issue_type": "agent", "agent_state": "stuck", "hook_bead": "t-1", "rig": "web"},
    {"id": "bb-old-fox", "title": "Agent: Old Fox", "labels": ["gt:agent", "role:ui"]},
    {"id": "t-1", "title": "Real work"},
]


def adopt(repo):
    times = {"created_at": "2025-01-01T00:00:00Z", "updated_at": "2025-01-02T00:00:00Z"}
    repo.write(".beads/issues.jsonl", "".join(json.dumps(record | times) + "\n" for record in ADOPTED))


def test_registering_answers_in_beadboards_shape(repo):
    agent = data(repo, "register", "--name", " silver-fox ", "--role", "ui")
    assert list(agent)[:7] == ["agent_id", "display_name", "role", "status", "created_at", "last_seen_at", "version"]
    assert (agent["agent_id"], agent["display_name"], agent["status"]) == ("silver-fox", "silver-fox", "idle")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", agent["created_at"])
    assert data(repo, "show", "--agent", "silver-fox") == agent
    assert repo.json("list", "--all") == []


def test_registering_twice_needs_force_update(repo):
    register(repo, "fox")
    assert code(repo, "register", "--name", "fox", "--role", "qa") == "DUPLICATE_AGENT_ID"
    changed = data(repo, "register", "--name", "fox", "--role", "qa", "--display", "The Fox", "--force-update")
    assert (changed["role"], changed["display_name"]) == ("qa", "The Fox")
    register(repo, "ant")
    assert [agent["agent_id"] for agent in data(repo, "list")] == ["ant", "fox"]
    assert [agent["agent_id"] for agent in data(repo, "list", "--role", "qa", "--status", "idle")] == ["fox"]
    assert data(repo, "list", "--status", "stuck") == []


def test_bad_input_gets_beadboards_codes(repo):
    for name in ("ab", "Fox", "a--b", "-fox", "fox-", "raposa-é", "a_b", "x" * 49, ""):
        assert code(repo, "register", "--name", name, "--role", "ui") == "INVALID_AGENT_ID", name
    assert code(repo, "register", "--name", "fox", "--role", " ") == "INVALID_ROLE"
    assert code(repo, "register", "--name", "fox") == code(repo, "list", "--nonsense") == "CLI_ERROR"
    assert code(repo, "show", "--agent", "nobody") == "AGENT_NOT_FOUND"
    assert (
        code(repo, "show", "--agent", "No Body") == code(repo, "activity-lease", "--agent", "?") == "INVALID_AGENT_ID"
    )
    result = repo.run("agent", "show", "--agent", "nobody")
    assert (result.code, result.out) == (1, "")
    assert result.err.startswith("Error: [AGENT_NOT_FOUND] no agent is called 'nobody'")


def test_failures_outside_the_agents_rules_still_come_in_the_envelope(repo, world):
    assert code(world.folder("elsewhere"), "list") == "CLI_ERROR"
    assert code(repo, "register", "--role", "ui", "--readonly") == "CLI_ERROR"
    (repo.path / ".git/beads/lock").unlink()
    (repo.path / ".git/beads/lock").mkdir()
    assert code(repo, "register", "--role", "ui") == "INTERNAL_ERROR"


def test_the_list_shows_holders_who_never_registered_and_who_has_gone_quiet(repo):
    past = repo.tracker("Ghost Writer", clock=Clock(-90))
    old = past.claim(past.create("Abandoned").id)
    new = repo.create("Under way")
    repo.bd("--actor", "busy", "update", new, "--claim")
    ghost, busy = data(repo, "list")
    assert (ghost["liveness"], ghost["registered"], ghost["holds"][0]["id"]) == ("idle", False, old.id)
    assert (busy["liveness"], busy["status"], busy["current_task"]) == ("active", "working", new)
    text = repo.bd("agent", "list")
    assert "Ghost Writer  working, QUIET for 90m" in text
    assert f"bd update {old.id} --claim --takeover" in text
    assert f"{new} --claim" not in text


def test_liveness_follows_the_minutes_of_silence(repo):
    register(repo, "fox")
    grades = [roster.require(repo.context(clock=Clock(m)), "fox").liveness for m in (14, 15, 29, 30, 59, 60)]
    assert grades == ["active", "stale", "stale", "evicted", "evicted", "idle"]


def test_watching_a_dead_agent_or_calling_it_dead_does_not_extend_its_lease(repo):
    past = repo.tracker("ghost", clock=Clock(-90))
    bead = past.claim(past.create("Abandoned").id)
    for words in (("show", "--agent", "ghost"), ("status", "--agent", "ghost"), ("state", "ghost", "dead")):
        repo.bd("agent", *words)
    assert repo.json("update", bead.id, "--claim", "--takeover")[0]["assignee"] == "tester"


def test_acting_as_an_agent_extends_its_lease(repo):
    past = repo.tracker("slow", clock=Clock(-90))
    bead = past.claim(past.create("Long job").id)
    data(repo, "inbox", "--agent", "slow")
    assert repo.fails("update", bead.id, "--claim", "--takeover")["code"] == "already_claimed"


def test_heartbeats_neither_dirty_the_tree_nor_add_events(repo, tracker):
    repo.bd("update", repo.create("Job"), "--claim")
    repo.bd("agent", "state", "working")
    repo.commit()
    before = events(tracker)
    for _ in range(2):
        assert data(repo, "heartbeat") is data(repo, "activity-lease", "--agent", "newcomer") is None
        repo.bd("agent", "state", "working")
    assert (events(tracker), repo.git("status", "--porcelain")) == (before, "")


def test_a_heartbeat_pushes_a_due_renewal_so_that_other_clones_cannot_take_over(two_clones, world):
    clock = Clock()
    holder, rival = two_clones[0].tracker("slow", clock=clock), two_clones[1].tracker("eager", clock=clock)
    bead = holder.claim(holder.create("Long job").id)
    two_clones[0].commit()
    tip = world.remote.git("rev-parse", "beads-log")
    clock.minutes = 5
    assert (heartbeat(holder.context)[1], world.remote.git("rev-parse", "beads-log")) == (None, tip)
    clock.minutes = 12
    assert heartbeat(holder.context)[1] is True
    clock.minutes = 19
    rival.sync()
    assert roster.require(rival.context, "slow").liveness == "active"
    clock.minutes = 50
    holder.attend()  # an ordinary command writes the renewal, but uses no network
    assert heartbeat(holder.context)[1] is True
    assert two_clones[0].git("status", "--porcelain") == ""
    clock.minutes = 100
    rival.sync()
    with pytest.raises(Refused, match="already claimed by slow"):
        rival.claim(bead.id, takeover=True)
    two_clones[0].git("remote", "set-url", "origin", world.root / "gone")
    assert heartbeat(holder.context)[1] is False


def test_adopted_agents_show_in_both_shapes(repo):
    adopt(repo)
    fox, emma = data(repo, "list")
    assert (fox["agent_id"], fox["display_name"], fox["role"]) == ("old-fox", "Old Fox", "ui")
    assert (emma["status"], emma["rig"], emma["current_task"]) == ("stuck", "web", "t-1")
    assert repo.json("agent", "show", "t-emma") == {
        "id": "t-emma",
        "title": "Emma",
        "agent_state": "stuck",
        "last_activity": "2025-01-02T00:00:00.000Z",
        "hook_bead": "t-1",
        "role_bead": None,
        "role_type": None,
        "rig": "web",
        "schema_version": 1,
    }
    assert code(repo, "register", "--name", "old-fox", "--role", "qa") == "DUPLICATE_AGENT_ID"


def test_classic_forms_keep_their_shapes_and_write_to_the_agents_bead(repo):
    adopt(repo)
    answer = repo.json("agent", "state", "t-emma", "Running")
    assert (list(answer)[:3], answer["agent_state"]) == (["agent", "agent_state", "last_activity"], "running")
    assert repo.show("t-emma")["agent_state"] == "running"
    assert list(repo.json("agent", "heartbeat", "bb-old-fox")) == ["agent", "last_activity", "schema_version"]
    for verb in ("heartbeat", "show"):
        assert "no agent is called 't-missing'" in repo.fails("agent", verb, "t-missing")["error"]
    assert repo.fails("agent", "state", "t-1", "idle")["code"] == "not_an_agent"
    assert "spawning" in repo.fails("agent", "state", "t-emma", "asleep")["hint"]


def test_beadboard_can_register_through_the_classic_commands(repo):
    repo.bd("agent", "state", "bb-new-owl", "idle")
    repo.bd("update", "bb-new-owl", "--title", "Agent: Owl", "--add-label", "role:qa")
    owl = data(repo, "show", "--agent", "new-owl")
    assert (owl["display_name"], owl["role"]) == ("Owl", "qa")
    assert repo.json("ready") == []
