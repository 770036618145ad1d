"""Starting, deciding and stopping."""

import json
import os

from bd.workflow.standing import standing
from tests.support import changing
from tests.workflow.support import commit, refused, set_gates, started


def test_start_takes_handed_work_then_the_best_ready_bead_but_not_a_planned_epic(repo):
    epic = repo.create("Epic", "--type", "epic", "-p", "0")
    later, urgent = (repo.create("Child", "--parent", epic, "-p", priority) for priority in "31")
    handed = repo.create("Handed", "-p", "4", "--assignee", "tester")
    assert [repo.json("start")["id"] for _ in range(3)] == [handed, urgent, later]
    assert later in repo.fails("start")["hint"]
    assert repo.json("start", urgent)["also_held"] == [later, handed]


def test_a_refused_start_changes_nothing(repo):
    bead = repo.create("Work")
    assert repo.fails("start", bead, "--mode", "nap")["code"] == "invalid_input"
    repo.bd("start", bead, "--actor", "rival")
    assert repo.fails("start", bead, "--mode", "REVIEW")["code"] == "already_claimed"
    assert repo.tracker().get(bead).facts("mode") == []


def test_the_briefing_holds_what_the_agent_needs_and_no_more(gated):
    earlier = gated.create("Rate limiter for the login endpoint")
    gated.bd("close", earlier, "--reason", "Token bucket in middleware")
    gated.bd("close", gated.create("Dark theme"), "--wontfix")
    bead = gated.create("Rate limiter for the upload endpoint", "-d", "Per user. \x1b[2J" + "long " * 5000)
    old = gated.json("decide", "Count in memory", "--why", "One server", "--for", bead)["id"]
    gated.bd("decide", "Count in Redis", "--why", "Two servers now", "--for", bead, "--supersedes", old)
    skill = "---\nname: throttle\ndescription: Design a rate limiter for an endpoint.\n---\nUse buckets."
    gated.write(".agents/skills/throttle/SKILL.md", skill)
    with changing(gated.tracker("ana")) as change:
        change.fact(bead, "handoff", incomplete="the burst case")
    text = gated.bd("start", bead)
    for part in (
        "Handoff from ana:\n  Incomplete: the burst case",
        f"{earlier} Rate limiter for the login endpoint: Token bucket in middleware",
        "Count in Redis: Two servers now",
        "bd skill show throttle",
        "IMPLEMENT: Build a change",
        "○ typecheck: not run yet",
        f"Next: bd verify {bead}",
    ):
        assert part in text
    assert not any(part in text for part in ("Dark theme", "Count in memory", "\x1b"))
    assert len(text) < 3500


def test_a_bead_moves_through_the_loop(gated):
    tracker, bead = gated.tracker(), gated.create("Crash", "--type", "bug")
    steps = [standing(tracker, tracker.get(bead)).step]
    for command in (
        ("start", bead),
        ("note", bead, "--kind", "root-cause", "A null"),
        ("note", bead, "--kind", "fix", "A guard"),
        ("verify",),
        ("close", bead),
    ):
        gated.bd(*command)
        steps.append(standing(tracker, tracker.get(bead)).step)
    assert steps == ["read", "work", "write", "verify", "close", "done"]


def test_a_decision_is_a_closed_bead_linked_to_its_work(repo):
    bead = repo.create("Pick a store")
    old = repo.create("Use files", "--type", "decision")
    decision = repo.json("decide", "Use SQLite", "--why", "-", "--for", bead, "--supersedes", old, stdin="No `server`")
    assert (decision["issue_type"], decision["verification"]) == ("decision", "verified")
    assert decision["description"] == "No `server`"
    shown = repo.show(decision["id"])
    assert [(other["id"], other["dependency_type"]) for other in shown["dependencies"] + shown["dependents"]] == [
        (bead, "related"),
        (old, "supersedes"),
    ]
    assert [ready["id"] for ready in repo.json("ready")] == [bead]


def test_a_faulty_decision_writes_nothing(repo):
    bead = repo.create("Work")
    for options in ((), ("--why", " "), ("--why", "x", "--for", "t-missing"), ("--why", "x", "--supersedes", bead)):
        repo.fails("decide", "Title", *options)
    assert repo.tracker().count() == 1


def test_check_fails_until_progress_is_noted_and_shared(two_clones):
    repo, _ = two_clones

    def duties():
        return [duty["kind"] for duty in repo.run("check", "--json").json["duties"]]

    repo.bd("check")
    bead = started(repo, mode="RESEARCH")
    assert duties() == ["note", "sync"]
    repo.bd("note", bead, "Read the parser")
    assert repo.fails("check")["duties"][0]["command"] == "bd sync"
    repo.bd("sync")
    repo.bd("check")
    file = repo.write("app.py", "more work")
    noted = repo.tracker().now() * 1000
    os.utime(file, ns=(noted, noted))
    assert duties() == ["note"]
    repo.bd("note", bead, "Tried a patch")
    repo.configure("no-push: true")
    assert duties() == []


def test_check_asks_for_no_sync_without_a_remote(repo):
    repo.create("Work")
    assert repo.json("check")["duties"] == []


def test_check_counts_unshared_changes_but_prime_and_the_stop_hook_wait_for_a_first_sync(world):
    (repo,) = world.team(1, synced=False)

    def asking():
        stop = repo.bd("host-hook", "claude", "stop", stdin=json.dumps({"cwd": str(repo.path), "session_id": "s"}))
        return [repo.run("check").code == 1, "bd sync" in repo.bd("prime"), "bd sync" in stop]

    repo.create("Work")
    assert asking() == [True, False, False]
    assert "a first sync pushes the branch beads-log" in repo.fails("check")["error"]
    assert repo.json("check", env={"BD_NO_PUSH": "true"})["duties"] == []
    repo.bd("sync")
    assert repo.json("check")["duties"] == []
    repo.create("More work")
    assert asking() == [True] * 3


def test_a_note_or_handoff_without_an_id_goes_to_the_one_bead_held(repo):
    assert "you hold none" in repo.fails("note", "Half way there")["error"]
    bead = started(repo)
    assert repo.json("note", "--kind", "finding", "Half way there")["id"] == bead
    assert repo.fails("note", bead)["error"] == "the note is empty"
    other = started(repo)
    assert f"you hold several: {other}, {bead}" in repo.fails("handoff", "--next", "Go on")["error"]
    repo.bd("close", other)
    assert repo.json("handoff", "--next", "Go on")["id"] == bead


def test_an_epic_points_to_its_children_and_closes_once_they_have(gated):
    epic = started(gated, "--type", "epic")
    children = [gated.create("First", "--parent", epic)]
    assert f"Next: bd ready --parent {epic}" in gated.bd("verify", epic)
    assert gated.json("start", epic)["next"] == f"bd ready --parent {epic}"
    children.append(gated.create("Second", "--parent", epic))
    assert refused(gated, epic, "--force") == ["children"]
    gated.bd("close", *children)
    gated.bd("epic", "close-eligible")
    assert gated.show(epic)["verification"] == "verified"


def test_dropped_work_cannot_be_waived(repo):
    bead = repo.create("Work")
    assert "exclude each other" in repo.fails("close", bead, "--wontfix", "--waive", "No time")["error"]
    assert repo.show(bead)["status"] == "open"


def test_an_agent_is_told_when_a_blockers_code_is_on_another_branch(gated):
    side = gated.worktree("feature")
    blocker = started(side)
    waiting = gated.create("Builds on it", "--deps", blocker)
    made = commit(side, {"library.py": "new"})
    side.bd("close", blocker)
    warning = f"the code of {blocker} is not in this checkout; it was closed on branch feature, commit {made[:10]}"
    assert "not in this checkout" not in side.bd("ready")
    listed = gated.run("ready")
    assert blocker in listed.out + listed.err
    assert warning in gated.bd("start", waiting)
    gated.git("merge", "--squash", "feature")
    gated.commit()
    assert gated.json("start", waiting)["absent_code"] == []


def test_a_blocker_that_made_no_code_is_never_missed(world):
    one, two = world.team(2)
    set_gates(one)
    commit(one, {"unpushed.py": ""})
    blocker = started(one, mode="RESEARCH")
    waiting = one.create("Builds on it", "--deps", blocker)
    one.bd("note", blocker, "--kind", "finding", "It can be done")
    one.bd("close", blocker)
    one.bd("sync")
    two.bd("sync")
    assert two.json("start", waiting)["absent_code"] == []


def test_a_stray_file_is_not_taken_for_a_blockers_code(repo):
    os.utime(repo.write("scratch.txt", "never committed"), (0, 0))
    blocker = started(repo)
    waiting = repo.create("Builds on it", "--deps", blocker)
    repo.write("library.py", "new")
    repo.git("add", "library.py")
    repo.git("commit", "-qm", "Add the library")
    repo.bd("close", blocker)
    assert list(repo.tracker().get(blocker).proof["files"]) == ["library.py"]
    assert repo.worktree("other").json("start", waiting)["absent_code"] == []
