"""Agents that hang and crash, hosts that cannot work, and runs that are killed."""

import contextlib
import json
import os
import signal
import subprocess
import time

import pytest

from bd.api import running
from bd.delivery.running import processes
from bd.delivery.running.hosts import HOSTS, read_log
from bd.model.attempts import failures
from tests.running.scenes import WORK, Crew, is_alive, says, wait_until
from tests.support import finish
from tests.tracker.helpers import obey_permissions

HANG = f'{WORK}; setsid sleep 600 & echo $$ $! > "$D/pids"; sleep 600'


@pytest.fixture
def start(crew):
    """Starts a run as a process, which is stopped if the test fails."""
    started = []

    def start(script, *flags, crew=crew, **how):
        started.append(crew.clone.spawn("--json", "run", "--command", crew.script(script), *flags, **how))
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.wait(60)


@pytest.mark.long_run
def test_hostile_text_arrives_unchanged_and_a_flood_of_output_is_survived(crew):
    title, text = '-rf "it\'s" $(touch evaluated) `id`', "é$HOME; " * 40_000
    crew.clone.bd("create", "--id", "t-a", f"--title={title}", "--body-file", "-", stdin=text)
    crew.clone.bd("create", "--id", "t-deaf", "Deaf", "--body-file", "-", stdin=text)
    flood = "head -c 20000000 /dev/zero | tr '\\0' '\\377'"
    report = crew.run_with("--command", f"if [ $BEADS_BEAD = t-a ]; then {crew.script()}; else {flood}; {WORK}; fi")
    assert report.ids("landed") == ["t-a", "t-deaf"]
    assert title in crew.prompt("t-a") and text.strip() in crew.prompt("t-a")
    assert title in crew.world.remote.git("log", "--format=%s", "main")
    assert not list(crew.world.root.rglob("evaluated"))


def test_an_attempt_ends_with_all_of_its_processes_and_only_those(crew, monkeypatch):
    monkeypatch.setattr(processes, "_GRACE", 0.3)
    crew.bead("deaf")
    with subprocess.Popen(["sleep", "600"]) as bystander:
        try:
            hung = crew.run(f"trap '' TERM; echo Thinking; {HANG}", "--timeout", "2s", "--attempts", "1")
            assert bystander.poll() is None
        finally:
            bystander.kill()
    crew.bead("server")
    served = crew.run(f'{WORK}; env -i sleep 600 & echo $! >> "$D/pids"')

    assert "its time ran out after 2s" in hung.why("t-deaf")
    with open(hung.entry("set_aside", "t-deaf")["log"]) as log:
        assert "Thinking" in log.read()
    assert crew.world.remote.git("show", "bd/t-deaf:src/t-deaf.py") == "def t-deaf"
    assert served.ids("landed") == crew.on_main() == ["t-server"]
    assert [is_alive(int(pid)) for pid in (crew.desk / "pids").read_text().split()] == [False] * 3


@pytest.mark.long_run
def test_an_exit_status_decides_nothing_but_work_that_was_broken_off_does_not_land(crew):
    for name in ("grumpy", "killed", "capped"):
        crew.bead(name)
    capped = says(type="result", is_error=True, subtype="error_max_turns")
    report = crew.run(f"{WORK}; exit 1", "--attempts=1", killed=f"{WORK}; kill -9 $$", capped=f"{WORK}\n{capped}")
    assert crew.on_main() == ["t-grumpy"]
    assert "signal 9" in report.why("t-killed") and "error_max_turns" in report.why("t-capped")


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"], ids=["ctrl-c", "closed terminal"])
def test_a_signal_leaves_no_agent_running_and_no_bead_held(crew, start, name):
    crew.bead("a")
    run = start(HANG)
    agents = crew.pids("pids")
    assert [(one.id, one.attempt) for one in running.at_work(crew.clone.context())] == [("t-a", 1)]

    run.send_signal(getattr(signal, name))
    result = finish(run)

    assert (result.code, result.json["outcome"]) == (130, "interrupted")
    assert not any(map(is_alive, agents))
    other = crew.world.clone(crew.world.remote, "other")
    other.bd("sync")
    assert [bead["id"] for bead in other.json("ready", "--unassigned")] == ["t-a"]


@pytest.mark.long_run
def test_a_gate_that_is_interrupted_has_not_failed(crew, start):
    crew.bead("a")
    run = start(WORK, env={"DURING_GATE": f"echo $$ > {crew.desk}/pids; sleep 600"})
    gates = crew.pids("pids")
    run.terminate()
    assert finish(run).code == 130 and not any(map(is_alive, gates))
    assert crew.run("true", "--attempts", "1").ids("landed") == ["t-a"]


def test_after_a_kill_the_next_run_ends_the_old_agent_and_goes_on_from_its_files(crew, start):
    crew.bead("a")
    run = start(HANG)
    agents = crew.pids("pids")
    try:
        run.kill()
        run.wait()
        assert all(map(is_alive, agents))
        alone = 'for pid in $(cat "$D/pids"); do ps -o stat= -p $pid | grep -v Z && exit; done; echo 1 > src/alone.py'
        report = crew.run(alone, "--attempts", "1")
    finally:
        for agent in filter(is_alive, agents):
            agent.kill()
    assert crew.on_main() == ["alone", "t-a"]
    assert "was killed" in report.printed


@pytest.mark.parametrize(("flags", "landed"), [("", ["t-a"]), ("--waive Because", [])], ids=["proved", "waived"])
@pytest.mark.long_run
def test_a_close_just_before_a_kill_is_judged_by_the_next_run(crew, start, flags, landed):
    crew.bead("a")
    run = start(f'{WORK}; bd close t-a {flags}; echo $$ > "$D/pids"; exec sleep 600')
    crew.pids("pids")
    run.kill()
    run.wait()
    crew.run("exit 9", "--attempts", "1")
    assert (crew.on_main(), crew.diary()) == (landed, ["t-a"])


@pytest.mark.long_run
def test_a_slow_agent_keeps_its_claim_and_a_run_in_another_clone_waits_for_its_landing(world, start, crew):
    crew.clone.configure("claims.lease: 0.1")
    crew.clone.commit()
    crew.clone.git("push", "-q")
    crew.bead("slow")
    crew.bead("next", "--deps", "t-slow")
    crew.clone.bd("sync")
    other = Crew(world, world.clone(world.remote, "other"))
    other.clone.bd("sync")
    first = start(f"await go; {WORK}", "--id", "t-slow")
    wait_until(crew.diary)
    claim = crew.clone.tracker().get("t-slow").claim

    second = other.clone.spawn("run", "--command", crew.script(f"test -e src/t-slow.py && {WORK}"))
    try:
        assert b"Waiting for other runs" in second.stdout.readline()
        wait_until(lambda: crew.clone.tracker().get("t-slow").claim.renewed > claim.since + claim.lease)
    finally:
        (crew.desk / "go").touch()
    assert (finish(first).code, finish(second).code) == (0, 0)
    assert crew.diary() == ["t-slow", "t-next"]
    assert crew.on_main() == ["t-next", "t-slow"]


@pytest.mark.long_run
def test_a_bead_that_a_landing_sent_back_goes_on_from_its_branch_in_another_clone(crew):
    crew.bead("a")
    rival = crew.world.clone(crew.world.remote, "rival")
    rival.write("src/both.py", "def theirs\n")
    rival.commit()
    script = f"{WORK}; echo 'def ours' > src/both.py; git -C {rival.path} push -q"
    assert crew.run(script, "--max-cost", "1").ids("unfinished") == ["t-a"]

    other = Crew(crew.world, crew.world.clone(crew.world.remote, "other"))
    assert other.run('sed -i.made "/^[<=>]/d" src/both.py').ids("landed") == ["t-a"]
    assert crew.on_main() == ["both", "t-a"]
    assert "git pull" not in crew.prompt("t-a", 2)


@pytest.mark.long_run
def test_the_claim_of_a_run_on_a_dead_machine_is_taken_over_once_its_lease_ends(crew):
    crew.bead("a")
    crew.clone.bd("sync")
    other = crew.world.clone(crew.world.remote, "other")
    other.bd("sync")
    other.bd("start", "t-a", env={"BEADS_ACTOR": "claude-0123abcd-2", "BD_CLAIMS_LEASE": "0.01"})
    time.sleep(1)  # past the lease, which is in minutes
    assert crew.run().ids("landed") == ["t-a"]


@pytest.mark.long_run
def test_an_agent_has_its_own_name_and_folder_whatever_started_the_run(crew):
    crew.bead("a")
    outer = {"CLAUDECODE": "1", "CODEX_THREAD_ID": "x", "BEADS_ACTOR": "outer", "BD_ACTOR": "outer", "PWD": "/"}
    outer |= {"BEADS_DIR": str(crew.clone.path / ".beads"), "GIT_DIR": str(crew.clone.path / ".git")}
    script = f'env > "$D/env"; bd run --command true 2> "$D/nested"; bd note t-a Mine; {WORK}'
    assert crew.run(script, env=outer).ids("landed") == ["t-a"]
    seen = dict(line.partition("=")[::2] for line in (crew.desk / "env").read_text().splitlines())
    assert seen.keys() & outer.keys() == {"BEADS_ACTOR", "PWD"}
    assert seen["PWD"].endswith(".worktrees/t-a")
    assert [note.actor for note in crew.clone.tracker().get("t-a").note_entries] == [seen["BEADS_ACTOR"]] != ["outer"]
    assert "cannot start another run" in (crew.desk / "nested").read_text()


def test_an_agent_that_cannot_write_to_git_has_its_work_and_notes_landed_from_outside(crew, start):
    crew.bead("a", "--acceptance", "- [ ] It is defined")
    shut = f"chmod -R {{}} {crew.clone.path}/.git"
    inside = f'{WORK}; bd note t-a --tick 1 "src/t-a.py defines it"; git add -A && touch "$D/could"'
    run = start(f"{shut.format('a-w')}; {inside}; {shut.format('u+w')}", "--attempts=1", preexec_fn=obey_permissions)
    assert finish(run).code == 0
    assert not (crew.desk / "could").exists()
    assert crew.world.remote.git("show", "--name-only", "--format=", "main") == "src/t-a.py"


DENIED = says(type="result", result="I may not edit", permission_denials=[{"tool_name": "Write"}])


@pytest.mark.parametrize(
    ("script", "code", "launches"),
    [
        (says(type="result", is_error=True, result="Not logged in") + "\nexit 1", "logged_out", 1),
        (says(type="result", is_error=True, api_error_status=429) + "\nexit 1", "rate_limited", 1),
        (DENIED, "refused_tools", 1),
        pytest.param("echo Something unheard of; exit 7", "agent_failing", 3, marks=pytest.mark.long_run),
    ],
)
def test_a_host_that_cannot_work_stops_the_run_and_burns_no_attempts(crew, script, code, launches):
    for name in "abcd":
        crew.bead(name)
    report = crew.run_with("--agent", "claude", "--attempts", "1", env=crew.host("claude", script))
    assert (report["outcome"], report["code"]) == ("stopped", code)
    assert (crew.desk / "words").read_text() == "-p --output-format stream-json --verbose\n" * launches
    assert (crew.clone.json("human"), len(crew.clone.json("ready", "--unassigned"))) == ([], 4)
    assert not any(map(failures, crew.clone.context().select().page()))


@pytest.mark.long_run
def test_a_missing_host_or_a_failing_setup_starts_no_agent(crew):
    crew.bead("a")
    assert crew.run_with("--command", "no-such-agent")["code"] == "missing"
    assert crew.run_with("--agent", "opencode", env={"PATH": "/usr/bin:/bin"})["code"] == "host_missing"
    crew.bead("b", "-p", "0")
    crew.clone.configure("setup: exit 4")
    crew.clone.commit()
    crew.clone.git("push", "-q")
    assert (crew.run()["code"], crew.diary(), crew.clone.json("human")) == ("setup_failed", [], [])


@pytest.mark.long_run
def test_a_usage_limit_with_a_known_end_pauses_the_run(crew):
    crew.bead("a")
    limit = """echo '{"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": '$END'}}'"""
    script = f"""if [ ! -e "$D/end" ]; then END=$(($(date +%s) + 3)); echo $END > "$D/end"; {limit}; exit 1; fi
    [ "$(date +%s)" -ge "$(cat "$D/end")" ] && {WORK}
    {says(type="result", total_cost_usd=0.5)}"""
    flags = ("--attempts", "1", "--max-cost", "2", "--", "--model", "a b")
    report = crew.run_with("--agent", "claude", *flags, env=crew.host("claude", script))
    assert (report.ids("landed"), report["cost"]) == (["t-a"], 0.5)
    assert (crew.desk / "words").read_text().endswith("--verbose --max-budget-usd 2.00 --model a b\n")


@pytest.mark.long_run
def test_a_host_that_stops_at_the_runs_cap_has_not_failed(crew):
    crew.bead("a")
    spent = says(type="result", is_error=True, subtype="error_max_budget_usd", total_cost_usd=0.02)
    env = crew.host("claude", f"{WORK}\n{spent}\nexit 1")
    report = crew.run_with("--agent=claude", "--attempts=1", "--max-cost=0.014", env=env)
    assert (report["outcome"], report.ids("unfinished"), crew.on_main()) == ("capped", ["t-a"], [])
    assert (crew.desk / "words").read_text().endswith("--max-budget-usd 0.02\n")


@pytest.mark.long_run
def test_a_refused_push_stops_the_run_and_the_next_lands_without_an_agent(crew):
    crew.bead("a", "-p", "0")
    crew.bead("b")
    hook = crew.world.remote.write("hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/main ]\n')
    hook.chmod(0o755)
    report = crew.run()
    assert (report["code"], report.ids("unfinished"), crew.diary()) == ("push_refused", ["t-a"], ["t-a"])
    hook.unlink()
    assert (crew.run().ids("landed"), crew.diary()) == (["t-a", "t-b"], ["t-a", "t-b"])


@pytest.mark.parametrize(
    ("host", "events", "code", "trouble", "cost"),
    [
        ("codex", [{"type": "turn.failed", "error": {"message": "status 401 Unauthorized"}}], 1, "logged_out", None),
        ("codex", [{"type": "error", "message": "rate limit"}, {"type": "turn.completed"}], 0, None, None),
        ("codex", [{"item": {"type": "agent_message", "text": "I fixed the rate limit"}}], 0, None, None),
        ("gemini", [], 55, "refused_tools", None),
        ("gemini", [{"type": "result", "status": "error", "error": {"message": "No"}}], 173, "rate_limited", None),
        ("opencode", [{"type": "step_finish", "part": {"cost": 0.25}}] * 2 + [{"type": "new"}], 0, None, 0.5),
        ("opencode", [{"type": "error", "error": {"data": {"statusCode": 429}}}], 1, "rate_limited", None),
        ("opencode", [], None, "silent", None),
        ("claude", [{"type": "result", "total_cost_usd": "free", "permission_denials": 3}], 0, None, None),
    ],
)
def test_a_hosts_events_are_read(tmp_path, host, events, code, trouble, cost):
    (log := tmp_path / "log").write_text("".join(json.dumps(event) + "\n" for event in events))
    told = read_log(HOSTS[host], str(log), code)
    assert (told.trouble, told.cost) == (trouble, cost)


def test_a_terminal_gets_a_live_view(crew):
    crew.clone.create("[red]Plain[/red] \x1b[2J", "--id", "t-a")
    ours, theirs = pytest.importorskip("pty").openpty()
    script = crew.script(f"echo Pondering; await go; {WORK}")
    env = {"TERM": "xterm", "COLUMNS": "120"}
    run = crew.clone.spawn("run", "--command", script, "--timeout=2m", stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while piece := terminal.read(4096):
            if b"Pondering" in (shown := shown + piece):
                (crew.desk / "go").touch()
    assert run.wait(60) == 0
    assert b"0 of 1 done" in shown and b"Landed t-a [red]Plain[/red]" in shown and b"\x1b[2J" not in shown
