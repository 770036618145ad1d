"""Each host's documented input goes in, and its documented reply must come out. No host is run."""

import json
import os
import shutil
import subprocess
import time

import pytest

from bd.hosts.setup.hook_files import hooks_for
from bd.hosts.table import HOOKS

HOSTS = list(HOOKS)
BUG = "the login page crashes with a TypeError when the password is empty, please fix it"


def payload(host, event, folder, **fields):
    name = HOOKS[host].events[event]
    if host == "cursor":
        common = {"conversation_id": "c1", "cursor_version": "2.4", "workspace_roots": [str(folder.path)]}
    else:
        common = {"session_id": "s1", "cwd": str(folder.path)}
    return json.dumps({"hook_event_name": name, "transcript_path": None, **common, **fields})


def hook(folder, host, event, *flags, env=None, stdin=None, **fields):
    """Run from another directory, as hosts may."""
    elsewhere = folder._world.folder("elsewhere")
    result = elsewhere.run(
        "host-hook", host, event, *flags, stdin=stdin or payload(host, event, folder, **fields), env=env
    )
    assert (result.code, result.err) == (0, "")
    return json.loads(result.out) if result.out else None


def context(host, event, reply):
    if host == "cursor":
        assert list(reply) == ["additional_context"]
        return reply["additional_context"]
    text = reply["hookSpecificOutput"]["additionalContext"]
    name = {"start": "SessionStart", "prompt": "BeforeAgent" if host == "gemini" else "UserPromptSubmit"}
    name = name.get(event, "SubagentStart")
    assert reply == {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
    return text


def edit(folder, host, path, **more):
    """The reason why the edit is refused, or None."""
    patch = f"*** Begin Patch\n*** Add File: ok.txt\n+x\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch\n"
    tool = {"claude": "Edit", "codex": "apply_patch", "cursor": "Write", "gemini": "write_file"}.get(host, "edit")
    given = {"codex": {"command": patch}, "opencode": {"filePath": str(path)}}.get(host, {"file_path": str(path)})
    if (reply := hook(folder, host, "edit", tool_name=tool, tool_input=given, **more)) is None:
        return None
    if host == "cursor":
        assert reply.keys() == {"permission", "agent_message", "user_message"} and reply["permission"] == "deny"
        return reply["agent_message"]
    if host == "gemini":
        assert reply.keys() == {"decision", "reason"} and reply["decision"] == "deny"
        return reply["reason"]
    reason = reply["hookSpecificOutput"].pop("permissionDecisionReason")
    assert reply == {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}
    return reason


def stop(folder, host, *flags, continued=False, **more):
    """The reason why the agent is kept working, or None."""
    guard = (
        {"status": "completed", "loop_count": int(continued)} if host == "cursor" else {"stop_hook_active": continued}
    )
    if (reply := hook(folder, host, "stop", *flags, **guard | more)) is None:
        return None
    reason = reply.pop("followup_message" if host == "cursor" else "reason")
    assert reply == {"cursor": {}, "gemini": {"decision": "deny"}}.get(host, {"decision": "block"})
    return reason


def transcript(repo, *commands):
    lines = [json.dumps({"type": "tool_use", "input": {"command": command}}) for command in ("ls", *commands)]
    return str(repo._world.folder("transcripts").write("t.jsonl", "\n".join(lines)))


@pytest.fixture
def mine(repo):
    repo.bd("start", bead := repo.create("Mend the café"))
    return bead


def test_a_start_is_primed_in_every_host(repo, mine):
    for host in HOSTS:
        assert context(host, "start", hook(repo, host, "start", source="compact")) + "\n" == repo.bd("prime")


@pytest.mark.parametrize(("host", "later"), [("cursor", "resume"), ("gemini", "prompt")])
def test_a_host_that_takes_no_context_at_a_compaction_is_primed_once_afterwards(repo, mine, host, later):
    assert hook(repo, host, later, prompt="thanks") is None
    assert hook(repo, host, "compact", trigger="auto") is None
    assert hook(repo, host, later, prompt="thanks", session_id="another") is None
    assert f"You hold {mine}" in context(host, later, hook(repo, host, later, prompt="thanks"))
    assert hook(repo, host, later, prompt="thanks") is None


def test_gemini_is_primed_again_only_after_a_compaction_that_took_place(repo, mine):
    def is_primed(*said):
        path = transcript(repo, *said)
        hook(repo, "gemini", "compact", trigger="auto", transcript_path=path)
        return hook(repo, "gemini", "prompt", prompt="thanks", transcript_path=path) is not None

    sign = "Got it. Thanks for the additional context!"
    told = [(), (), (sign,), (sign, "more"), (sign, "more", sign)]
    assert [is_primed(*said) for said in told] == [False, False, True, False, True]
    assert {one.event: one.matcher for one in hooks_for("gemini")}["PreCompress"] == "manual"


def test_a_prompt_gets_its_mode_and_a_recorded_fix_in_a_few_lines(repo):
    repo.bd("remember", "Login page crashes with a TypeError on an empty password: guard hash_password", "-k", "fix")
    before = repo.git("status", "--porcelain", "-uall")
    for host in ("claude", "codex", "gemini"):
        text = context(host, "prompt", hook(repo, host, "prompt", prompt=BUG))
        assert "mode DEBUG" in text and "guard hash_password" in text and text.count("\n") < 6
    assert repo.git("status", "--porcelain", "-uall") == before and repo.json("list") == []


def test_a_prompt_that_is_not_a_clear_request_gets_nothing(repo, mine):
    for prompt in ("", "  ", "ok", "thanks!", "/review fix the crash", None, 7, stop(repo, "gemini")):
        assert hook(repo, "claude", "prompt", prompt=prompt) is None


@pytest.mark.parametrize("host", HOSTS)
def test_edits_to_the_log_and_to_anothers_reservation_are_refused(repo, mine, host):
    repo.worktree("side").bd("--actor", "ana", "agent", "reserve", "--scope", "src/api", "--bead", mine)
    for path in (repo.path / ".beads/log/2026-01/01/a.jsonl", "src/../.beads/log/a.jsonl", ".Beads/LOG/a.jsonl"):
        assert "written by bd alone" in edit(repo, host, path)
    for path in (repo.path / "src/api/new file.py", "src/api/a.py"):
        assert "src/api is reserved by ana" in edit(repo, host, path)
    for path in ("src/apiary.py", ".beads/config.yaml", ".beads/logic.md", repo.path.parent / "src/api/a.py"):
        assert edit(repo, host, path) is None
    assert hook(repo, host, "edit", tool_name="Read", tool_input={"file_path": "src/api/a.py"}) is None


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_is_no_way_round_a_refusal(repo, mine):
    repo.worktree("side").bd("agent", "reserve", "--scope", "src", "--bead", mine)
    repo.write("src/a.py", "")
    (repo.path / "events").symlink_to(".beads/log")
    (repo.path / "alias.py").symlink_to("src/a.py")
    assert "written by bd alone" in edit(repo, "claude", "events/a.jsonl")
    assert "in another checkout" in edit(repo, "claude", "alias.py")


def test_the_hosts_own_agent_is_never_taken_for_another(repo, mine):
    side = repo.worktree("side")
    repo.bd("agent", "reserve", "--scope", "plain", "--bead", mine)
    repo.bd("--actor", "ana", "agent", "reserve", "--scope", "named", "--bead", mine)
    side.bd("agent", "reserve", "--scope", "moved", "--bead", mine)
    assert edit(repo, "claude", "plain/a") is None
    assert edit(repo, "claude", "plain/a", env={"BD_ACTOR": "bo"}) is None
    assert edit(repo, "claude", side.path / "moved/a") is None
    assert edit(repo, "claude", "named/a") is None
    assert edit(side, "claude", "named/a", env={"BD_ACTOR": "ana"}) is None
    for typed in ('bd --actor "ana" start', "export BD_ACTOR=ana", "bd agent reserve --scope named --agent ana"):
        assert edit(side, "claude", "named/a", transcript_path=transcript(repo, typed)) is None


def test_a_subagent_is_held_to_reservations_but_for_those_of_its_parent_and_its_own(repo, mine):
    repo.bd("--actor", "ana", "agent", "reserve", "--scope", "named", "--bead", mine)
    assert "reserved by ana" in edit(repo, "claude", "named/a", transcript_path=transcript(repo), agent_id="sub")
    assert edit(repo, "claude", "named/a", transcript_path=transcript(repo, "bd --actor ana"), agent_id="sub") is None
    repo._world.folder("transcripts").write("t/subagents/agent-sub.jsonl", "bd start --actor ana")
    assert edit(repo, "claude", "named/a", transcript_path=transcript(repo), agent_id="sub") is None


def test_a_subagent_gets_a_short_briefing(repo, mine):
    repo.create("Other work")
    texts = [context(host, "subagent", hook(repo, host, "subagent")) for host in ("claude", "codex", "opencode")]
    task = {"agent_name": "generalist", "prompt": "Find the cause"}
    reply = hook(repo, "gemini", "subagent", tool_name="invoke_agent", tool_input=task)["hookSpecificOutput"]
    extended = reply["tool_input"]["prompt"]
    assert reply["tool_input"]["agent_name"] == "generalist"  # Gemini CLI replaces the arguments, and does not merge
    assert extended.startswith("Find the cause\n")
    for text in (*texts, extended):
        assert "You are a subagent" in text and f"You hold {mine}" in text and "Other work" not in text


def test_two_named_agents_in_one_checkout_are_told_apart(repo, mine):
    repo.bd("--actor", "ana", "agent", "reserve", "--scope", "named", "--bead", mine)
    refusal = edit(repo, "claude", "named/a", env={"BD_ACTOR": "bo"})
    assert "reserved by ana" in refusal
    seen = transcript(repo, "bd --actor anatole start", "bd agent status --agent ana", refusal, repo.bd("prime"))
    assert "reserved by ana" in edit(repo, "claude", "named/a", transcript_path=seen)


def test_an_agent_that_names_itself_in_its_commands_gets_its_own_claim_and_duties(repo):
    first, second = repo.create("First"), repo.create("Second")
    repo.bd("--actor", "zoë", "start", first)
    repo.bd("--actor", "bo", "start", second)
    path = transcript(repo, "bd --actor zoë start")
    text = context("claude", "start", hook(repo, "claude", "start", transcript_path=path))
    assert f"You hold {first}" in text and "You act as zoë" in text
    reason = stop(repo, "claude", transcript_path=path)
    assert first in reason and second not in reason


@pytest.mark.parametrize("host", HOSTS)
def test_a_stop_is_held_up_once_for_each_lapse(repo, mine, host):
    assert stop(repo, host, continued=True) is None
    assert f"bd note {mine}" in stop(repo, host)
    assert stop(repo, host) is None  # even from a host whose flag is wrong
    repo.bd("note", mine, "Halfway")
    assert stop(repo, host, continued=True) is None
    repo.bd("start", later := repo.create("Later"))
    assert f"bd note {later}" in stop(repo, host)


def test_an_interrupted_or_planning_agent_may_stop(repo, mine):
    assert stop(repo, "cursor", status="aborted") is None
    assert stop(repo, "claude", permission_mode="plan") is None
    assert stop(repo, "claude")


def test_only_a_project_that_syncs_is_asked_to(world):
    (clone,) = world.team(1, synced=False)
    clone.create("One")
    assert stop(clone, "claude") is None
    clone.bd("sync")
    clone.create("Two")
    assert stop(clone, "claude", "--stealth") is None
    assert stop(clone, "claude", env={"BD_SYNC_REMOTE": "none"}) is None
    pushed = world.remote.git("for-each-ref")
    assert "bd sync" in stop(clone, "claude")
    assert world.remote.git("for-each-ref") == pushed


def test_codex_is_not_asked_to_sync_from_inside_its_sandbox(world):
    (clone,) = world.team(1)
    clone.bd("start", bead := clone.create("One"))
    assert "bd sync" not in context("codex", "start", hook(clone, "codex", "start"))
    reason = stop(clone, "codex")
    assert "bd note" in reason and "bd sync" not in reason
    clone.bd("note", bead, "Halfway")
    told = hook(clone, "codex", "stop", stop_hook_active=True)
    assert list(told) == ["systemMessage"] and "bd sync" in told["systemMessage"]
    assert stop(clone, "codex") is None

    def is_asked(session, *policies):
        turns = "".join(f'{{"sandbox_policy":{{"type":"{policy}"}}}}\n' for policy in policies)
        path = str(world.folder("transcripts").write("t.jsonl", turns))
        return "bd sync" in hook(clone, "codex", "stop", session_id=session, transcript_path=path).get("reason", "")

    assert is_asked("a", "workspace-write", "danger-full-access")
    assert not is_asked("b", "danger-full-access", "workspace-write")
    clone.write(".codex/rules/bd.rules", 'prefix_rule(pattern=["bd", "sync"], decision="forbidden")\n')
    assert not is_asked("c", "workspace-write")
    clone.write(".codex/rules/bd.rules", 'prefix_rule(\n  pattern = ["bd", "sync"],\n  decision = "allow",\n)\n')
    assert is_asked("d", "workspace-write")


def test_the_user_hears_when_codex_is_started_where_it_cannot_write_to_the_tracker(repo, world):
    assert f"--add-dir {repo.path}" in hook(world.folder("project/src"), "codex", "start")["systemMessage"]
    assert "systemMessage" not in hook(world.folder("project/src"), "claude", "start") | hook(repo, "codex", "start")


def test_opencode_names_its_agent_by_the_commands_that_its_plugin_saw(repo, mine):
    repo.bd("--actor", "ana", "agent", "reserve", "--scope", "named", "--bead", mine)
    assert "reserved by ana" in edit(repo, "opencode", "named/a", commands="\n")
    assert edit(repo, "opencode", "named/a", commands="bd start --actor ana\n") is None


def test_an_agent_of_a_run_hears_only_of_its_own_bead_and_may_stop(world):
    (clone,) = world.team(1)
    clone.bd("start", bead := clone.create("One"))
    clone.create("Other work")
    in_run = {"BEADS_BEAD": bead}
    text = context("claude", "start", hook(clone, "claude", "start", env=in_run))
    assert f"You hold {bead}" in text and "Other work" not in text and "bd sync" not in text
    assert hook(clone, "claude", "prompt", prompt=BUG, env=in_run) is None
    assert stop(clone, "claude", env=in_run) is None
    assert "bd sync" not in clone.run("check", env=in_run).out and "bd sync" in stop(clone, "claude")


def test_a_hook_that_two_set_ups_would_run_answers_once(repo, mine):
    in_cursor = payload("cursor", "start", repo)
    assert hook(repo, "claude", "start", "--plugin") and hook(repo, "claude", "start", stdin=in_cursor)
    repo.bd("setup", "claude")
    repo.bd("setup", "cursor")
    assert hook(repo, "claude", "start", "--plugin") is None
    assert hook(repo, "claude", "start", stdin=in_cursor) is None
    assert hook(repo, "claude", "start") and hook(repo, "cursor", "start")


def test_of_codexs_two_copies_one_answers_each_time_even_if_the_other_never_runs(repo, mine):
    repo.bd("setup", "codex", "--project", "--global")
    assert [bool(hook(repo, "codex", "start", source="compact")) for _ in range(5)] == [True, False, True, False, True]
    for mark in repo.path.glob(".git/beads/marks/twin-*"):
        os.utime(mark, (time.time() - 60,) * 2)
    assert hook(repo, "codex", "start", source="compact")


def test_input_from_windows_shells_is_read(repo, mine):
    for encoding in ("utf-8-sig", "utf-16"):
        data = payload("claude", "start", repo).encode(encoding)
        assert "café" in context(
            "claude", "start", hook(repo, "claude", "start", "--new", ";", "exit", "0", stdin=data)
        )


def test_without_a_tracker_every_hook_is_silent(world):
    bare = world.repository()
    for host, support in HOOKS.items():
        for event in support.events:
            assert hook(bare, host, event, prompt=BUG, tool_name="Write", tool_input={"file_path": "a"}) is None


def test_every_fault_fails_open_and_says_why(repo, mine):
    good = payload("claude", "stop", repo)
    cases = [((), good), (("claude",), good), (("vim", "stop"), good), (("cursor", "prompt"), good)]
    cases += [(("claude", "stop"), data) for data in ("", "{", "[]", b"\xff\xfe\x00", "[" * 100_000)]
    cases += [(("claude", "stop"), json.dumps({"cwd": "a\0b"}))]
    results = [repo.run("host-hook", *words, stdin=data) for words, data in cases]
    repo.configure("gates: [")
    results.append(repo.run("host-hook", "claude", "stop", stdin=good))
    assert {(result.code, result.out, result.err[:17]) for result in results} == {(0, "", "bd: hook skipped:")}
    assert "config.yaml" in results[-1].err


@pytest.mark.skipif(not shutil.which("sh"), reason="there is no POSIX shell")
def test_the_installed_command_answers_through_a_shell_and_passes_once_bd_is_gone(repo, mine, tmp_path):
    def run(host, command, path):
        stdin, env = payload(host, "start", repo), {**os.environ, "PATH": path}
        return subprocess.run([shutil.which("sh"), "-c", command], input=stdin, env=env, capture_output=True, text=True)

    live = run("gemini", next(hooks_for("gemini")).handler["command"], os.environ["PATH"])
    assert f"You hold {mine}" in context("gemini", "start", json.loads(live.stdout))
    gone = [run(host, one.handler["command"], str(tmp_path)) for host in HOSTS for one in hooks_for(host)]
    assert {(done.returncode, done.stdout) for done in gone} == {(0, "")}
