"""Closing on evidence: every road, stale passes, gates that misbehave, and overrides."""

import json

import pytest

from bd.tracker.closing import Closing
from bd.workflow.proving import CloseCheck, EvidenceMissing
from tests.support import BD, changing
from tests.workflow.support import TOKEN, gate_command, proof, python, refused, runs, set_gates, started

ALL = ["typecheck", "lint", "test"]


@pytest.fixture(autouse=True)
def no_scratch_runs(monkeypatch):
    """These tests count the runs on the bead's own files. tests/proof has those on other content."""
    monkeypatch.setenv("BD_SCRATCH_RUNS", "0")


def test_every_road_to_closed_is_refused_alike(gated):
    epic = gated.create("Epic", "--type", "epic")
    bead, other = started(gated, "--parent", epic), gated.create("Other")
    gated.write("test.txt", "bad: expected 3")
    for road in (
        ("close", bead),
        ("done", bead, "tests passed"),
        ("close", bead, "--force"),
        ("close", other, bead),
        ("update", bead, "--status", "closed"),
        ("update", other, bead, "--status", "closed", "--force"),
        ("update", bead, "--status", "closed", "--type", "note"),
    ):
        error = gated.fails(*road)
        assert (error["code"], [item["command"] for item in error["missing"]]) == (
            "evidence_missing",
            [f"bd verify {bead}"],
        )
        assert "| bad: expected 3" in error["error"]
    with pytest.raises(EvidenceMissing):
        gated.tracker().close(bead)
    assert gated.fails("close", epic)["code"] == "open_children"
    assert gated.json("list", "--status", "closed") == []


def test_a_waiver_needs_a_reason_and_stays_visible(gated):
    bead = started(gated, "--type", "bug")
    assert gated.fails("close", bead, "--waive", " ")["code"] == "invalid_input"
    gated.bd("close", bead, "--waive", "the rig is down")
    assert runs() == []
    assert proof(gated, bead)["missing"] == ["root-cause", "fix", "test"]
    assert "the rig is down" in gated.bd("show", bead)
    assert "the rig is down" in gated.bd("history", bead)
    assert "waived" in gated.bd("list", "--all")


def test_dropped_work_needs_no_evidence_and_shows_as_not_done(gated):
    gated.write("test.txt", "bad")
    bead, twin = started(gated), gated.create("Twin")
    gated.tracker().close_in_favour_of(twin, bead, duplicate=True)
    gated.bd("close", bead, "--wontfix")
    assert runs() == []
    assert gated.bd("list", "--all").count("not done") == 2
    assert "not done" in gated.bd("show", bead)
    assert "not done" in gated.bd("history", bead)


@pytest.mark.parametrize("name", ["app.py", "new.py"])
def test_an_edit_after_a_pass_needs_a_new_run(gated, name):
    bead = started(gated)
    gated.bd("verify")
    assert runs() == ALL
    gated.write(name, "edited")
    gated.bd("close", bead)
    assert runs() == ALL


def test_a_pass_survives_a_commit_and_tracker_writes_and_serves_other_beads(gated):
    bead = started(gated)
    gated.write("new.py", "new")
    gated.bd("verify", bead)
    assert runs() == ALL
    gated.bd("note", bead, "Ready")
    gated.commit()
    other = gated.create("Other")
    assert [closed["verification"] for closed in gated.json("close", bead, other)] == ["verified"] * 2
    assert runs() == []
    recorded = proof(gated, bead)
    assert (recorded["branch"], recorded["commit"]) == ("main", gated.git("rev-parse", "HEAD"))


def test_a_pass_holds_only_for_its_command(gated):
    bead = started(gated)
    gated.bd("verify")
    gated.write("strict.txt", "bad")
    gated.bd("verify")
    set_gates(gated, lint=gate_command("strict"))
    runs()
    assert refused(gated, bead) == ["lint"]
    assert runs() == ["strict"]


def test_a_later_failure_on_the_same_content_voids_a_pass(gated):
    gated.write(".gitignore", "test.txt\n")
    bead = started(gated)
    gated.bd("verify")
    gated.write("test.txt", "bad")
    gated.bd("verify")
    gated.fails("verify", gated.create("Other"), "--fresh")
    assert refused(gated, bead) == ["test"]


def test_an_edit_between_the_gates_and_the_lock_is_caught(gated):
    tracker = gated.tracker()
    bead = tracker.get(started(gated))
    check = CloseCheck(tracker.context, bead, Closing())
    gated.write("app.py", "sneaked in")
    with pytest.raises(EvidenceMissing, match="test: the files have changed since it ran"):
        check.prove(tracker.get(bead.id))


@pytest.mark.parametrize(
    ("gate", "status"),
    [
        ("no-such-program --check", "error"),
        ({"run": python("-c", "import time; time.sleep(300)"), "timeout": 0.2}, "timeout"),
        (python("-c", "print('all tests passed'); raise SystemExit(4)"), "fail"),
    ],
)
def test_a_gate_that_cannot_run_hangs_or_lies_is_no_pass(gated, gate, status):
    set_gates(gated, test=gate)
    bead = started(gated)
    assert refused(gated, bead) == ["test"]
    run = gated.tracker().get(bead).facts("gate")[-1]
    assert (run["command"], run["status"]) == (gate["run"] if status == "timeout" else gate, status)
    assert (run["exit"] is None) == (status == "timeout")
    assert run["content"] == gated.fails("verify")["content"]


def test_a_malformed_gate_is_no_pass(gated):
    bead = started(gated)
    for gate in ("", None, True, ["pytest"], {"cmd": "x"}, {"run": "x", "timeout": 0}, {"run": "x", "modes": "nap"}):
        set_gates(gated, test=gate)
        error = gated.fails("close", bead)
        assert (error["code"], "gates.test" in error["error"]) == ("invalid_file", True)
    set_gates(gated)
    assert gated.show(bead)["status"] == "in_progress"


def test_a_gate_must_be_declared_and_none_is_never_a_pass(repo):
    repo.bd("gates", "set", "test", gate_command("test"))
    bead = started(repo)
    missing = repo.fails("close", bead)["missing"]
    assert [item["command"] for item in missing] == [f'bd gates set {name} "COMMAND"' for name in ALL[:2]]
    for name in ALL[:2]:
        repo.bd("gates", "set", name, "none")
    assert "verified: typecheck n/a, lint n/a, test passed" in repo.bd("close", bead)
    repo.bd("gates", "set", "test", "None")
    assert repo.json("close", repo.create("Unproved"))[0]["verification"] == "unverified"


def test_others_can_write_while_a_gate_runs(gated):
    set_gates(gated, test=" ".join(f'"{word}"' for word in (*BD, "create", "Meanwhile")))
    gated.bd("close", started(gated))
    assert [bead["title"] for bead in gated.json("list")] == ["Meanwhile"]


def test_a_gate_that_keeps_changing_files_names_them(gated):
    set_gates(gated, test=python("-c", "open('report.xml', 'a').write('x')"))
    bead = started(gated)
    assert "files changed while it ran: report.xml" in gated.fails("close", bead)["error"]
    gated.write(".gitignore", "report.xml\n")
    gated.bd("close", bead)


def test_passes_spoiled_by_a_first_run_are_repeated(gated):
    set_gates(gated, test=python("-c", "open('cache', 'w').write('x')"))
    gated.bd("close", started(gated))
    assert runs() == ["typecheck", "lint"] * 2


def test_a_secret_in_a_gate_or_its_output_is_never_stored(gated):
    set_gates(gated, test=python("-c", f"print('{TOKEN}')"))
    bead = started(gated)
    gated.bd("close", bead)
    assert gated.tracker().get(bead).facts("gate")[-1]["tail"] == "[REDACTED]"
    assert not any(TOKEN in file.read_text() for file in (gated.path / ".beads/log").rglob("*.jsonl"))
    gated.bd("audit")


def test_a_command_in_an_event_is_never_run_or_believed(gated):
    bead = started(gated)
    gated.write("test.txt", "bad")
    content = gated.fails("verify")["content"]
    with changing(gated.tracker()) as change:
        change.fact(bead, "gate", gate="test", command=gate_command("planted"), status="pass", content=content)
    assert refused(gated, bead) == ["test"]
    assert "planted" not in runs()


def test_a_failure_that_the_work_itself_caused_earns_no_red_then_green(gated):
    bead = started(gated, "--type", "bug")
    gated.write("test.txt", "bad")
    gated.fails("verify")
    (gated.path / "test.txt").unlink()
    gated.write("app.py", "fixed")
    gated.bd("note", bead, "--kind", "root-cause", "An off-by-one")
    gated.bd("note", bead, "--kind", "fix", "Count from zero")
    said = gated.bd("close", bead)
    assert "red, then green" not in said and "no test changed" in said
    assert "fail-to-pass: not checked (scratch runs are turned off)" in said


def test_without_gates_only_a_bead_with_a_mode_owes_evidence(repo):
    assert repo.fails("verify")["code"] == "no_gates"
    assert repo.json("close", started(repo, "--type", "bug"))[0]["verification"] == "unverified"
    assert refused(repo, started(repo, mode="RESEARCH")) == ["finding"]
    assert refused(repo, started(repo, mode="IMPLEMENT")) == ALL


def test_gates_run_on_the_agents_own_worktree(gated):
    other = gated.worktree("other")
    other.write("test.txt", "bad")
    bead = gated.create("Work")
    assert refused(other, bead) == ["test"]
    assert other.fails("close", bead, env={"BEADS_DIR": str(gated.path / ".beads")})["code"] == "evidence_missing"
    gated.bd("close", bead)


def test_evidence_works_without_git(folder):
    folder.bd("init", "--prefix", "t")
    set_gates(folder)
    bead = started(folder)
    folder.bd("verify")
    folder.write("lint.txt", "bad")
    assert refused(folder, bead) == ["lint"]
    folder.write("lint.txt", "good")
    assert folder.json("close", bead)[0]["verification"] == "verified"


def test_the_children_of_a_blocked_epic_are_not_started_and_it_cannot_close(gated):
    first = gated.create("A", "--type", "epic", "--assignee", "someone")
    second = gated.create("B", "--type", "epic", "--deps", first)
    child = gated.create("Child", "--parent", second)
    assert gated.fails("start")["code"] == "nothing_ready"
    assert {bead["id"]: bead["blocked_by"] for bead in gated.json("blocked")} == {second: [first], child: [second]}
    assert gated.show(second)["blocked_by"] == gated.fails("close", second)["blocked_by"] == [first]
    assert f"blocked by {second}" in gated.bd("start", child)


def test_real_tools_each_refuse_the_close_in_turn(world):
    repo = world.repository()
    repo.write("pyproject.toml", "[tool.mypy]\n[tool.ruff.lint]\nselect = ['F']\n")
    repo.write("test_calc.py", "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n")
    assert [gate["run"] for gate in repo.json("init")["gates"]] == ["mypy .", "ruff check .", "pytest -q"]
    bead = started(repo)
    source = "def add(a: int, b: int) -> int:\n    return a + b\n"
    quick = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    for text, gate, sign in (
        (source.replace("-> int", "-> str"), "typecheck", "Incompatible return value"),
        (f"import sys\n\n\n{source}", "lint", "F401"),
        (source.replace("+", "-"), "test", "assert -1 == 3"),
    ):
        repo.write("calc.py", text)
        error = repo.fails("close", bead, env=quick)
        assert [item["name"] for item in error["missing"]] == [gate]
        assert sign in json.dumps(error["runs"])
    repo.write("calc.py", source)
    assert repo.json("close", bead, env=quick)[0]["verification"] == "verified"
