"""Unnamed sessions of agent hosts that share one checkout. A sleeping process stands for each host."""

import json
import subprocess
import sys

import pytest

from bd.text.times import HOUR
from bd.tracker import leases
from tests.delivery.scenes import shop
from tests.everyday.helpers import events
from tests.hosts.test_hooks import context, edit, hook, payload, stop
from tests.hosts.test_mcp import request
from tests.support import BD

# A host that names its session to hooks alone: it runs each line's command, and prints the output.
RELAY = """
import json, subprocess, sys
for line in sys.stdin:
    command, given = json.loads(line)
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    print(json.dumps(done.stdout + done.stderr), flush=True)
"""


@pytest.fixture
def open_host(world):
    def start(**options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return world.enter_context(subprocess.Popen([sys.executable, "-c", RELAY], **pipes, **options))

    return start


def leave(host):
    host.stdin.close()
    host.wait()


def claude(host, session):
    return {"CLAUDE_CODE_SESSION_ID": session, "CLAUDE_PID": str(host.pid)}


def begin(repo, env, source="startup"):
    reply = hook(repo, "claude", "start", env=env, session_id=env["CLAUDE_CODE_SESSION_ID"], source=source)
    return context("claude", "start", reply)


def test_two_sessions_are_two_agents_and_a_person_acts_for_both(repo, open_host):
    one, two = claude(open_host(), "first-id"), claude(open_host(), "second-id")
    first, second = repo.create("First", "-p", "0"), repo.create("Second")
    repo.bd("start", env=one)
    repo.bd("agent", "reserve", "src", env=one)

    assert f"Another session here holds {first}" in begin(repo, two)
    for words in (("start", first), ("close", first, "-r", "Done"), ("handoff", first, "--next", "Go on")):
        assert "in another session" in repo.fails(*words, env=two)["error"]
    assert "in another session" in edit(repo, "claude", "src/a.py", env=two, session_id="second-id")
    assert edit(repo, "claude", "src/a.py", env=one, session_id="first-id", agent_id="sub") is None
    assert repo.json("start", env=two)["id"] == second
    reason = stop(repo, "claude", env=two, session_id="second-id")
    assert second in reason and first not in reason
    assert [repo.json("show", "--current", env=env)[0]["id"] for env in (one, two)] == [first, second]
    assert "first-id" not in json.dumps(events(repo))
    repo.bd("close", first, second, "-r", "Done")


def test_a_session_keeps_its_bead_through_a_compaction_a_clear_and_a_restart(repo, open_host):
    host, bead = open_host(), repo.create("Long work")
    repo.bd("start", bead, env=(original := claude(host, "a")))
    repo.bd("agent", "reserve", "src", env=original)
    assert f"You hold {bead}" in begin(repo, original, "compact")
    assert f"You hold {bead}" in begin(repo, claude(host, "b"), "clear")
    assert f"You hold {bead}" in repo.bd("prime", env={"CLAUDE_CODE_SESSION_ID": "a"})  # as its MCP server has it
    assert f"You hold {bead}" in repo.bd("prime", env=claude(host, "b"))
    leave(host)

    restarted = claude(open_host(), "c")
    assert f"You hold {bead}" in repo.bd("prime", env=restarted)  # with no hook
    assert "hold no bead" in begin(repo, claude(open_host(), "d"))
    assert edit(repo, "claude", "src/a.py", env=restarted, session_id="c") is None
    repo.bd("close", bead, "-r", "Done", env=restarted)
    assert repo.json("agent", "status")["data"]["reservations"] == []


def test_of_several_ended_sessions_each_resumes_its_own_and_a_new_one_chooses(repo, open_host):
    hosts, beads = [open_host(), open_host()], [repo.create("First"), repo.create("Second")]
    for host, bead in zip(hosts, beads, strict=True):
        repo.bd("start", bead, env=claude(host, bead))
    for host in hosts:
        leave(host)

    text = begin(repo, fresh := claude(open_host(), "fresh"))
    assert "Earlier sessions here left" in text and all(bead in text for bead in beads)
    assert f"You hold {beads[0]}" in begin(repo, claude(open_host(), beads[0]), "resume")
    assert "in another session" in repo.fails("start", beads[0], env=fresh)["error"]
    repo.bd("start", beads[1], env=fresh)
    assert f"You hold {beads[1]}" in repo.bd("prime", env=fresh)


def test_a_session_that_is_forced_out_is_told(repo, open_host):
    one, two, bead = claude(open_host(), "a"), claude(open_host(), "b"), repo.create("Wanted")
    repo.bd("start", bead, env=one)
    repo.bd("update", bead, "--claim", "--force", env=two)
    assert repo.fails("close", bead, "-r", "Done", env=one)["code"] == "claim_lost"


def test_a_name_or_the_switch_makes_sessions_one_agent(repo, open_host):
    for shared in ({"BD_ACTOR": "ana"}, {"BD_SESSION": "none"}):
        repo.bd("start", bead := repo.create("Shared"), env=claude(open_host(), "a") | shared)
        repo.bd("close", bead, "-r", "Done", env=claude(open_host(), "b") | shared)
        assert repo.show(bead)["status"] == "closed"


def test_codex_is_one_session_in_its_hooks_commands_subagents_and_mcp_calls(repo):
    def over_mcp(session):
        call = request(1, "tools/call", name="prime", _meta={"sessionId": session})
        return repo.bd("mcp", stdin=call)

    for session in "ab":  # in one process that outlives them
        hook(repo, "codex", "start", session_id=session)
    repo.bd("start", bead := repo.create("Work"), env={"CODEX_SESSION_ID": "a", "CODEX_THREAD_ID": "a"})
    assert f"You hold {bead}" in repo.bd("prime", env={"CODEX_SESSION_ID": "a", "CODEX_THREAD_ID": "subagent"})
    assert f"You hold {bead}" in over_mcp("a") and "hold no bead" in over_mcp("b")
    hook(repo, "codex", "end", session_id="a")
    assert f"You hold {bead}" in context("codex", "start", hook(repo, "codex", "start", session_id="c"))


def test_a_session_whose_process_cannot_be_seen_ends_with_its_lease(repo):
    def at(hours, session):
        return repo.tracker(env={"BD_SESSION": session, "USER": "ana"}, clock=lambda: start + hours * HOUR)

    start, bead = repo.context().now(), repo.create("Work")
    at(0, "a").start(bead)
    assert [held(at(0, "b")), held(at(48, "c"))] == [[], [bead]]


def test_a_long_command_keeps_its_own_session_alive_and_no_other(repo):
    hours, start = 0, repo.context().now()
    busy, quiet = (repo.tracker(env={"BD_SESSION": one}, clock=lambda: start + hours * HOUR) for one in "ab")
    claims = [tracker.context.beads.get(tracker.start(repo.create("Work")).bead.id).claim for tracker in (busy, quiet)]
    hours = 48
    leases.mark_present(ctx := busy.context)
    assert [leases.lease_end(ctx, claim) > ctx.now() for claim in claims] == [True, False]


def held(tracker):
    return [bead.id for bead in leases.held(tracker.context)]


def test_gemini_sessions_are_known_by_the_process_that_ran_their_hook(repo, open_host, monkeypatch):
    def run(host, *words, given=""):
        print(json.dumps([[*BD, *words], given]), file=host.stdin, flush=True)
        return json.loads(host.stdout.readline())

    bead = repo.create("Work")
    monkeypatch.setenv("GEMINI_CLI", "1")
    one, two = open_host(cwd=repo.path), open_host(cwd=repo.path)
    for host in (one, two):
        run(host, "host-hook", "gemini", "start", given=payload("gemini", "start", repo, session_id=str(host.pid)))
    run(one, "start", bead)
    assert "in another session" in run(two, "start", bead)
    assert f"You hold {bead}" in run(one, "mcp", given=request(1, "tools/call", name="prime"))


def test_a_worktree_belongs_to_the_session_that_opened_it(world, open_host):
    [clone] = shop(world)
    host, bead = open_host(), clone.create("Work")
    one, two = claude(host, "a"), claude(open_host(), "b")
    path = clone.json("start", bead, "--worktree", env=one)["worktree"]["path"]
    assert clone.fails("start", bead, "--worktree", env=two)["code"] == "already_claimed"
    assert clone.fails("handoff", bead, "--next", "Go on", env=two)["code"] == "already_claimed"
    assert f"You hold {bead}" in clone.bd("-C", path, "prime", env=one)
    leave(host)
    assert clone.json("start", bead, "--worktree", env=two)["worktree"]["path"] == path
    assert clone.fails("start", bead, "--worktree", env=claude(open_host(), "c"))["code"] == "already_claimed"
