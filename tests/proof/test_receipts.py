"""What every close records, which change it takes for the bead's, and when a doubt refuses it."""

import pytest

from bd import Refused
from bd.git.changes import changes_between
from tests.proof.projects import FEATURE, PROJECTS, SKIP, codes, doubts, note_the_fix, set_up, write
from tests.workflow.support import TOKEN, gate_command, git_in, proof, set_gates, started

FIX = PROJECTS["python"].fix
ANA, BO = {"BEADS_ACTOR": "ana"}, {"BEADS_ACTOR": "bo"}


@pytest.mark.parametrize(
    "road",
    [
        lambda repo, bead: repo.bd("close", bead),
        lambda repo, bead: repo.bd("update", bead, "--status", "closed"),
        lambda repo, bead: repo.bd("close", bead, "--waive", "no time"),
        lambda repo, bead: repo.tracker().close(bead),
    ],
)
def test_every_road_records_the_change_and_its_doubts(red, road):
    base, bead = red.git("rev-parse", "HEAD"), started(red)
    SKIP(red)
    red.commit()
    FEATURE(red)
    road(red, bead)
    recorded = red.show(bead)["proof"]
    assert [recorded["receipt"][key] for key in ("files", "lines_added", "lines_removed")] == [2, 5, 0]
    assert codes(recorded) == {"tests_weakened"} and "test_half.py:" in recorded["doubts"][0]["detail"]
    red.commit()
    assert (recorded["base"], recorded["change"]) == (base, changes_between(git_in(red), base, "HEAD").digest)


def test_every_view_shows_the_doubts(calc):
    bead = started(calc)
    verified = calc.bd("verify")
    assert "doubt no_change: no file changed -> make the change" in verified
    assert codes(calc.json("verify")) == {"no_change"}
    assert "receipt: no change; test " in calc.bd("close", bead)
    for view in (("show", bead), ("list", "--all"), ("audit",), ("review",)):
        assert "no_change" in calc.bd(*view)
    assert codes(calc.json("list", "--all")[0]) == codes(calc.json("audit")) == {"no_change"}


def test_closes_without_gates_git_or_work_have_a_receipt_too(repo, world):
    dropped, ungated = repo.create("Dropped"), started(repo)
    repo.write("app.py", "print(1)\n")
    assert repo.json("close", dropped, "--wontfix")[0]["proof"]["doubts"] == []
    closed = repo.json("close", ungated)[0]
    assert (closed["verification"], codes(closed), closed["proof"]["receipt"]["files"]) == (
        "unverified",
        {"gates_skipped"},
        1,
    )
    folder = world.folder("plain")
    folder.bd("init", "--prefix", "t")
    set_gates(folder)
    assert codes(folder.json("close", started(folder))[0]) == {"no_change"}
    bead = started(folder)
    folder.write("app.py", "print(1)\n")
    assert "1 file changed, not read: this is no git repository" in folder.bd("close", bead, "--strict")


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("branch", [None, "feature"])
def test_work_begun_before_the_claim_is_the_beads(red, committed, branch):
    bead = red.create("Work")
    if branch:
        red.git("checkout", "-qb", branch)
    SKIP(red)
    if committed:
        red.commit()
    red.bd("start", bead)
    assert codes(red.json("verify")) == {"tests_weakened"}
    FEATURE(red)
    assert codes(red.json("verify")) == {"tests_weakened"}


def test_a_test_committed_for_the_bead_cannot_be_taken_out_again(calc):
    bead = calc.create("Work")
    PROJECTS["python"].failing_test(calc)
    calc.commit()
    calc.git("checkout", "-qb", "feature")
    calc.bd("start", bead)
    calc.git("checkout", "HEAD^", "--", "test_half.py")
    FEATURE(calc)
    assert codes(calc.json("verify")) == {"tests_weakened"}


def test_earlier_beads_and_stray_files_are_no_change_of_this_one(calc):
    first, second = calc.create("First"), calc.create("Second")
    calc.bd("start", first)
    FEATURE(calc)
    calc.bd("close", first, "--strict")
    calc.commit()
    calc.bd("start", second)
    assert codes(calc.json("close", second)[0]) == {"no_change"}
    calc.write("scratch.txt", "left over")
    assert codes(calc.json("close", started(calc))[0]) == {"no_change"}


def test_a_decision_or_an_epic_is_not_blamed_for_other_beads_code(calc):
    epic = calc.create("Epic", "--type", "epic")
    child = started(calc, "--parent", epic)
    FEATURE(calc)
    decision = calc.json("decide", "Use floats", "--why", "Callers halve prices")["id"]
    calc.bd("close", child)
    calc.commit()
    calc.bd("epic", "close-eligible")
    assert doubts(calc, epic) == doubts(calc, decision) == set()
    assert calc.show(epic)["verification"] == "verified"


@pytest.mark.parametrize("road", [("epic", "close-eligible"), ("close", "t-e"), ("update", "t-e", "-s", "closed")])
def test_an_epic_of_dropped_work_is_not_done(calc, road):
    calc.create("Epic", "--type", "epic", "--id", "t-e")
    calc.bd("close", calc.create("Part", "--parent", "t-e"), "--wontfix")
    calc.bd(*road)
    assert [calc.show("t-e")[key] for key in ("verification", "close_reason")] == [
        "not done",
        "All children were dropped",
    ]


@pytest.fixture
def clones(world):
    first, *others = world.team(3)
    set_up(first, red=True)
    first.git("push", "-q")
    for clone in others:
        clone.git("pull", "-q")
    return first, *others


def push(clone, branch="main"):
    clone.commit()
    clone.git("pull", "-q", "--rebase", "origin", "main")
    clone.git("push", "-q", "origin", branch)


@pytest.mark.parametrize("branch", ["main", "feature"])
def test_handed_over_work_is_the_beads_and_pulled_work_is_not(clones, branch):
    ana, bo, other = clones
    ana.git("checkout", "-qB", branch)
    bead = ana.create("Work")
    ana.bd("start", bead, env=ANA)
    SKIP(ana)
    push(ana, branch)
    (other.path / "test_add.py").unlink()
    other.commit("Drop a test")
    push(other)
    ana.bd("handoff", bead, "--next", "Finish it", env=ANA)
    bo.bd("sync")
    bo.git("pull", "-q")
    bo.git("checkout", "-q", branch)
    bo.bd("start", bead, env=BO)
    bo.git("merge", "-q", "--no-edit", "origin/main")
    FEATURE(bo)
    closed = bo.json("close", bead, env=BO)[0]
    assert closed["proof"]["receipt"]["files"] == 2
    assert "test_half.py:" in str(closed["doubts"]) and "test_add" not in str(closed["doubts"])
    assert "+    @unittest.skip" in bo.bd("review", bead) and "+def double" in bo.bd("review", bead)


def test_pushing_and_pulling_hides_nothing(clones):
    ana, _, other = clones
    bead = started(ana)
    SKIP(ana)
    push(ana)
    FEATURE(other)
    push(other)
    ana.git("pull", "-q")
    closed = ana.json("close", bead)[0]
    assert (codes(closed), closed["proof"]["receipt"]["files"]) == ({"tests_weakened"}, 1)
    assert "+    @unittest.skip" in ana.bd("review", bead)


def test_a_pull_is_no_change(clones):
    ana, _, other = clones
    bead = started(ana)
    FIX(other)
    push(other)
    ana.git("pull", "-q")
    assert codes(ana.json("close", bead)[0]) == {"no_change"}


@pytest.mark.parametrize("committed", [False, True])
def test_strictness_cannot_be_shed_by_the_change(calc, committed):
    calc.bd("init", "--strict")
    if committed:
        calc.commit()
    bead = calc.create("Never claimed") if committed else started(calc)
    assert calc.fails("close", bead, env={"BD_PROOF": "default"})["code"] == "doubted"
    calc.bd("config", "unset", "proof")
    assert calc.fails("update", bead, "--status", "closed")["code"] == "doubted"
    assert calc.show(bead)["status"] != "closed"
    assert codes(calc.json("close", bead, "--waive", "Nothing to do")[0]) >= {"no_change"}


def test_a_program_can_ask_for_a_strict_close(calc):
    tracker, bead = calc.tracker(), started(calc)
    with pytest.raises(Refused) as refusal:
        tracker.close(bead, strict=True)
    assert codes(refusal.value.details) == {doubt.code for doubt in tracker.verify(bead).doubts} == {"no_change"}


def test_a_box_is_ticked_by_its_number_or_its_words(calc):
    bead = started(calc, "--acceptance", "Must:\n- [ ] Reads files\n1. [] Writes files\n* [X] Starts")
    for which in ("0", "4", "files", "flies", ""):
        assert "1. Reads files; 2. Writes files" in calc.fails("note", bead, "--tick", which, "A test")["hint"]
    assert calc.fails("note", bead, "--tick", "1")["hint"]
    assert "still open: 1" in calc.bd("note", bead, "--tick", "writes", "test_write covers it")
    shown = calc.show(bead)
    assert shown["acceptance_criteria"] == "Must:\n- [ ] Reads files\n1. [x] Writes files\n* [X] Starts"
    assert shown["notes"] == "Writes files: test_write covers it"
    assert "no acceptance box" in calc.fails("note", calc.create("None"), "--tick", "1", "A test")["error"]


def test_criteria_may_be_changed_by_their_planner_and_ticked_with_the_close(calc):
    bead = started(calc, "--acceptance", "- [ ] Doubles\n- [ ] Triples")
    calc.bd("update", bead, "--acceptance", "- [ ] Doubles", env=BO)
    FEATURE(calc)
    calc.bd("update", bead, "--acceptance", "- [x] Doubles, see test_double", "--status", "closed")
    assert doubts(calc, bead) == set()


def test_lint_and_secrets_only_cast_doubt_on_a_fix_and_no_secret_is_stored(red):
    red.bd("gates", "set", "lint", gate_command("lint"))
    red.commit()
    bead = started(red, "--type", "bug")
    FIX(red)
    note_the_fix(red, bead)
    red.write("lint.txt", "bad: a long line")
    assert "bad: a long line" in red.json("verify")["doubts"][0]["detail"]
    assert codes(red.fails("close", bead, "--strict")) == {"lint_failed"}
    (red.path / "lint.txt").unlink()
    assert codes(red.json("verify")) == set()
    write("settings.ini", f"token = {TOKEN}\n")(red)
    assert "verified" in red.bd("close", bead)
    assert doubts(red, bead) == {"secret_added"}
    assert TOKEN not in str(proof(red, bead)) + red.bd("review", bead)


def test_many_doubts_of_one_kind_are_counted(calc):
    bead = started(calc, "--acceptance", "\n".join(f"- [ ] Case {number}" for number in range(30)))
    listed = calc.json("close", bead)[0]["doubts"]
    assert (len(listed), listed[-1]["detail"]) == (11, "and 21 more of this kind")
