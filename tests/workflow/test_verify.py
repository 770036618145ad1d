import os
import sys
from pathlib import Path

import pytest

from tests.support import finish
from tests.workflow.support import gate_command, python, refused, runs, set_gates, started


def test_a_failure_shows_its_tail_and_keeps_the_whole_log(gated):
    gated.write("lint.txt", "".join(f"bad line {n}\n" for n in range(500)))
    result = gated.run("verify", started(gated))
    assert (result.code, runs()) == (1, ["typecheck", "lint", "test"])
    assert "| bad line 499" in result.out
    assert "bad line 400" not in result.out
    log = result.out.partition("Full log: ")[2].splitlines()[0]
    assert Path(log).read_text().startswith("bad line 0\n")


def test_with_no_bead_every_gate_runs_and_a_later_close_reuses_the_passes(gated):
    report = gated.json("verify")
    assert (report["id"], report["passed"], runs()) == (None, True, ["typecheck", "lint", "test"])
    bead = gated.create("Work")
    assert gated.bd("verify", bead).count("[reused]") == 3
    gated.bd("verify", bead)
    assert (len(gated.tracker().get(bead).facts("gate")), runs()) == (3, [])
    gated.bd("verify", bead, "--fresh")
    assert len(runs()) == 3


def test_a_pass_travels_to_another_clone_with_the_same_content(two_clones):
    one, two = two_clones
    for clone in two_clones:
        set_gates(clone)
    bead = one.create("Work")
    one.bd("verify", bead)
    one.bd("sync")
    two.bd("sync")
    runs()
    assert (two.json("close", bead)[0]["verification"], runs()) == ("verified", [])


def test_a_projects_own_gates_join_the_modes_that_it_names_or_else_the_coding_ones(gated):
    gated.bd("gates", "set", "Links", gate_command("links"), "--mode", "research", "--timeout", "30")
    gated.bd("gates", "set", "build", gate_command("build"))
    gated.bd("gates", "set", "links", gate_command("urls"))
    listed = {gate["name"]: (gate["modes"], gate["timeout"]) for gate in gated.json("gates")}
    assert (listed["links"], listed["build"][0]) == ((["RESEARCH"], 30), ["IMPLEMENT", "REFACTOR"])
    gated.write("urls.txt", "bad")
    gated.write("build.txt", "bad")
    assert refused(gated, started(gated, mode="RESEARCH")) == ["finding", "links"]
    assert refused(gated, started(gated)) == ["build"]


def test_detection_fills_gaps_and_replaces_no_command(repo):
    assert (repo.json("gates", "detect"), repo.tracker().config.gates) == ([], None)
    repo.write("Makefile", "test:\n\t./check\n")
    repo.bd("gates", "detect", "--dry-run")
    assert repo.tracker().config.gates is None
    assert "test: make test  (from Makefile)" in repo.bd("gates", "detect")
    repo.bd("gates", "set", "test", "make test QUICK=1")
    repo.write("Makefile", "test lint:\n\t./check\n")
    repo.bd("gates", "detect")
    assert [gate["run"] for gate in repo.json("gates")] == [None, "make lint", "make test QUICK=1"]


def test_init_survives_a_broken_manifest(tree):
    tree.write("package.json", "{")
    result = tree.run("init")
    assert (result.code, "package.json: cannot be parsed" in result.err) == (0, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_a_gates_output_while_it_runs(gated):
    seen = Path.home() / "seen"
    script = Path.home() / "wait.py"
    script.write_text(
        f"import os, time\nprint('[b]half', flush=True)\nwhile not os.path.exists('{seen}'): time.sleep(.02)"
    )
    set_gates(gated, typecheck={"run": python(script), "timeout": 60})
    reader, writer = os.openpty()
    process = gated.spawn("verify", stdout=writer, stderr=writer, env={"TERM": "xterm"})
    os.close(writer)
    shown = b""
    while b"[b]half" not in shown:
        shown += os.read(reader, 4096) or pytest.fail("the output ended")
    seen.touch()
    while b"test: passed" not in shown:
        shown += os.read(reader, 4096) or pytest.fail("the output ended")
    assert process.wait(60) == 0
    os.close(reader)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_stopping_bd_stops_its_gate_and_records_no_pass(gated):
    pid = Path.home() / "pid"
    set_gates(gated, typecheck=f'echo $$ > "{pid}"; sleep 0.3; kill -TERM $PPID; exec sleep 30')
    bead = started(gated)
    assert finish(gated.spawn("close", bead)).code != 0
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)
    assert gated.tracker().get(bead).facts("gate") == []


def test_a_recorded_fix_comes_back_on_start_a_failure_and_a_refusal(gated):
    error = "ConnectionResetError: bad handshake with the invoice queue"
    first = started(gated, "--type", "bug")
    gated.write("test.txt", error)
    gated.fails("verify")
    gated.write("test.txt", "good")
    gated.bd("note", first, "--kind", "root-cause", "The broker drops idle sockets")
    gated.bd("note", first, "--kind", "fix", "Send keepalives")
    gated.bd("close", first)
    second = gated.create("Export hangs", "-d", error)
    gated.write("test.txt", error)
    assert "Fix: Send keepalives" in gated.bd("start", second)
    assert "Fix: Send keepalives" in gated.run("verify", gated.create("Unrelated")).out
    assert gated.run("close", second).err.count("Fix: Send keepalives") == 1
