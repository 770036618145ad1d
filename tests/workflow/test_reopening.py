import pytest

from tests.workflow.support import commit, proof, refused, runs, started


@pytest.mark.parametrize("reopening", [("reopen",), ("update", "--status", "open"), ("update", "-s", "in_progress")])
def test_the_notes_of_a_fix_that_did_not_hold_count_no_more(gated, reopening):
    bead = started(gated, "--type", "bug")
    gated.write("app.py", "mended")
    for kind in ("root-cause", "fix"):
        gated.bd("note", bead, "--kind", kind, "The first guess")
    gated.bd("close", bead)
    gated.bd(*reopening, bead)
    runs()
    assert refused(gated, bead) == ["root-cause", "fix"]
    assert "needs the fix noted since it was reopened" in gated.bd("show", bead)
    for kind in ("root-cause", "fix"):
        gated.bd("note", bead, "--kind", kind, "The real one")
    gated.bd("close", bead)
    assert runs() == []  # a pass still belongs to its content


def test_dropping_a_bead_spends_no_evidence(gated):
    bead = started(gated, "--type", "spike")
    gated.bd("note", bead, "--kind", "finding", "It can be done")
    gated.bd("close", bead, "--wontfix")
    gated.bd("reopen", bead)
    assert gated.json("close", bead)[0]["verification"] == "verified"


def test_a_waiver_and_a_reopening_shed_no_gate(gated):
    bead = started(gated)
    gated.write("test.txt", "bad")
    gated.bd("close", bead, "--waive", "No time")
    gated.bd("reopen", bead)
    gated.bd("start", bead, "--mode", "RESEARCH")
    gated.bd("note", bead, "--kind", "finding", "It is hard")
    assert refused(gated, bead) == ["test"]


@pytest.mark.parametrize("issue_type", ["task", "decision"])
def test_a_reopened_design_needs_a_new_decision(gated, issue_type):
    bead = started(gated, "--type", issue_type, mode="DESIGN")
    gated.bd("decide", "Use Redis", "--why", "Two servers", "--for", bead)
    gated.bd("close", bead)
    gated.bd("reopen", bead)
    assert refused(gated, bead) == ["decision"]
    gated.bd("decide", "Use Postgres", "--why", "One store fewer", "--for", bead)
    gated.bd("close", bead)


def test_closing_and_reopening_is_no_status_update(gated):
    other, bead = gated.create("Other"), started(gated, mode="TRIAGE")
    gated.bd("update", other, "--priority", "0")
    gated.bd("close", bead)
    gated.bd("reopen", bead)
    assert refused(gated, bead) == ["status-update"]
    gated.bd("update", other, "--priority", "1")
    gated.bd("close", bead)


def test_work_between_a_close_and_a_reopening_is_not_the_beads(gated):
    bead = started(gated)
    gated.bd("handoff", bead, "--next", "Finish it")
    gated.bd("close", bead)
    commit(gated, {"unrelated.py": "someone else's"})
    gated.bd("reopen", bead)
    assert gated.json("start", bead)["handoff"] is None
    gated.write("app.py", "two\n")
    gated.bd("close", bead)
    assert list(proof(gated, bead)["files"]) == ["app.py"]
