"""The architect's commands, with a real tracker."""

import os
import subprocess

import pytest

from tests.support import BD, changing

SIMPLE = "Extract the totals from supplier invoices"
SIMILAR = "Extract totals from scanned supplier invoices"
NAME = "supplier-totals-extractor-cskill"
SUITE = "Run the bakery: payroll, flour stock and advertising"


def test_a_dry_run_needs_no_workspace_and_writes_nothing(world):
    folder = world.folder("empty")
    found = folder.json("skill", "new", SUITE, "--dry-run")
    assert (found["architecture"], found["name"], len(found["components"])) == ("suite", "bakery-suite-cskill", 3)
    assert found["indicators"]["domains"] == ["people", "supply", "marketing"]
    assert found["indicators"]["objectives"] == ["payroll", "flour stock", "advertising"]
    assert found["reasons"][0].startswith("The model gives suite") and "“bakery”" in found["reasons"][0]
    assert ".claude-plugin/marketplace.json" in found["files"]
    assert os.listdir(folder.path) == []


def test_without_a_tracker_the_files_go_to_the_given_folder(world):
    folder = world.folder("empty")
    assert "no beads were made" in folder.bd("skill", "new", SIMPLE, "--dir", "out/skills")
    assert "is valid (simple" in folder.bd("skill", "validate", f"out/skills/{NAME}")


def test_a_new_suite_gets_a_closed_decision_and_a_bead_for_each_component(repo):
    made = repo.json("skill", "new", SUITE)
    tracker = repo.tracker()
    decision = tracker.get(made["beads"]["decision"])
    assert (decision.issue_type, decision.status) == ("decision", "closed")
    assert f"Not hybrid: {made['rejected']['hybrid']}" in decision.note_entries[0].text
    children = tracker.children(made["beads"]["epic"])
    assert {child.title for child in children} == {f"Write {name}" for name in made["components"]}
    assert {child.id for child in children} <= {bead.id for bead in tracker.ready()}
    for child in children:
        assert (repo.path / child.description.partition("The draft is ")[2].removesuffix(".")).is_file()


def test_the_router_offers_a_new_skill_for_a_matching_request_only(repo):
    def offered(request):
        return [skill["name"] for skill in repo.json("route", request)["skills"]]

    repo.bd("skill", "new", SIMPLE)
    repo.bd("skill", "new", SUITE)
    assert offered("get the totals out of these supplier invoices") == [NAME]
    assert offered("count the flour stock")[0] == "flour-stock-cskill"
    assert offered("fix the crash on login") == []


def test_a_project_that_keeps_skills_for_claude_alone_gets_it_there(repo):
    repo.write(".claude/skills/README.md", "")
    repo.bd("skill", "new", SIMPLE)
    assert (repo.path / ".claude/skills" / NAME / "SKILL.md").is_file()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [([], "unclear_request"), (["do stuff"], "unclear_request"), ([SIMPLE, "--readonly"], "read_only")],
)
def test_a_refused_request_changes_nothing(repo, arguments, code):
    assert repo.fails("skill", "new", *arguments)["code"] == code
    assert repo.git("status", "--porcelain") == ""


def test_a_second_run_keeps_edits_and_adds_no_beads(repo):
    repo.bd("skill", "new", SIMPLE)
    page = repo.write(f".agents/skills/{NAME}/SKILL.md", "mine")
    assert repo.fails("skill", "new", SIMPLE)["code"] == "already_exists"
    assert page.read_text() == "mine"
    assert len(repo.json("list", "--all")) == 3


@pytest.mark.parametrize(
    ("arguments", "team"), [(["--team", SIMPLE], True), ([SIMPLE, "--team", "3"], True), (["--team=1", SIMPLE], False)]
)
def test_team_takes_a_number_or_none(repo, arguments, team):
    found = repo.json("skill", "new", "--dry-run", *arguments)
    assert (found["name"], found["indicators"]["team"]) == (NAME, team)


@pytest.mark.parametrize(("answer", "written"), [(b"n\n", False), (b"y\n", True)])
def test_a_terminal_is_asked_before_anything_is_written(repo, answer, written):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    try:
        os.write(ours, answer)
        done = subprocess.run([*BD, "skill", "new", SIMPLE], cwd=repo.path, stdin=theirs, stdout=theirs, timeout=120)
    finally:
        os.close(ours)
        os.close(theirs)
    assert (done.returncode == 0, (repo.path / ".agents/skills" / NAME).exists()) == (written, written)


def test_an_invalid_skill_fails_with_its_findings(repo):
    repo.write("tidy/SKILL.md", "---\nname: tidy\n---\nDo it.\n")
    found = repo.fails("skill", "validate", "tidy")
    assert (found["valid"], found["code"]) == (False, "invalid_file")
    assert found["findings"][0]["message"] == "`description` is missing or empty"


def test_feedback_from_another_clone_is_cited_and_leaned_on(two_clones):
    left, right = two_clones
    left.bd("skill", "new", SIMPLE)
    left.bd("skill", "feedback", NAME, "--fit", "too-simple", "--changed-to", "hybrid", "--note", "scans need OCR")
    assert right.json("skill", "new", SIMILAR, "--dry-run")["architecture"] == "simple"
    left.bd("sync")
    right.bd("sync")

    found = right.json("skill", "new", SIMILAR)
    assert (found["architecture"], found["feedback"][0]["skill"]) == ("hybrid", NAME)
    assert "scans need OCR" in found["reasons"][0]
    assert [step["question"] for step in found["path"] if step["answer"]] == [
        "Does the model rank simple first?",
        "Does earlier feedback outweigh that?",
    ]
    assert "scans need OCR" in (right.path / found["directory"] / "DECISIONS.md").read_text(encoding="utf-8")
    unrelated = right.json("skill", "new", "Rename holiday photos", "--dry-run")
    assert (unrelated["architecture"], unrelated["feedback"]) == ("simple", [])
    assert right.json("skill", "new", SIMILAR, "--lines", "200", "--dry-run")["architecture"] == "simple"


def test_praise_for_a_simple_skill_does_not_flatten_a_request_with_more_parts(repo):
    repo.bd("skill", "new", SIMPLE)
    repo.bd("skill", "feedback", NAME, "--fit", "good")
    found = repo.json("skill", "new", f"{SIMPLE}, and sometimes translate them", "--dry-run")
    assert (found["architecture"], len(found["feedback"])) == ("hybrid", 1)


def test_feedback_that_only_agrees_is_cited_but_is_not_given_as_the_reason(repo):
    alone = repo.json("skill", "new", SIMILAR, "--dry-run")
    repo.bd("skill", "new", SIMPLE)
    repo.bd("skill", "feedback", NAME, "--fit", "good")
    found = repo.json("skill", "new", SIMILAR, "--dry-run")
    assert (len(found["feedback"]), found["reasons"]) == (1, alone["reasons"])


def test_stats_count_each_persons_latest_answers_once(repo):
    repo.bd("skill", "new", SIMPLE)
    repo.bd("skill", "new", SUITE)
    repo.bd("skill", "feedback", NAME, "--fit", "good", "--satisfaction", "5", "--maintenance", "low")
    repo.bd("skill", "feedback", NAME.removesuffix("-cskill"), "--fit", "too-simple", "--changed-to", "hybrid")
    repo.bd("skill", "feedback", NAME, "--satisfaction", "2", "--changed-to", "hybrid", "--actor", "second")
    sums = repo.json("skill", "stats")["architectures"]
    assert sums["simple"] == {
        "skills": 1,
        "reports": 2,
        "fit": {"good": 0, "too-simple": 1, "too-complex": 0},
        "satisfaction": 3.5,
        "maintenance": {"low": 1, "medium": 0, "high": 0},
        "changed_to": {"hybrid": 1},
    }
    assert (sums["suite"]["skills"], sums["suite"]["satisfaction"], sums["hybrid"]["skills"]) == (1, None, 0)
    assert "satisfaction: 3.5 of 5" in repo.bd("skill", "stats")


def test_a_skill_written_by_hand_takes_feedback_too(repo):
    repo.write(".agents/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidy Markdown tables.\n---\nDo it.\n")
    assert repo.fails("skill", "feedback", "tidi", "--fit", "good")["code"] == "not_found"
    assert "no feedback" in repo.fails("skill", "feedback", "tidy")["error"]
    assert "--was" in repo.fails("skill", "feedback", "tidy", "--changed-to", "simple")["hint"]
    found = repo.json("skill", "feedback", "tidy", "--was", "suite", "--changed-to", "simple")
    assert (found["architecture"], found["request"]) == ("suite", "Tidy Markdown tables.")


def test_values_from_a_newer_release_are_passed_over(repo):
    with changing(repo.tracker()) as change:
        change.put("skill", "odd", {"architecture": "simple"})
        change.add_entry("skill", "odd", architecture="simple", fit="perfect", satisfaction=4, mood="calm")
        change.add_entry("skill", "odd", architecture="swarm", satisfaction=1)
    sums = repo.json("skill", "stats")["architectures"]["simple"]
    assert (sums["reports"], sum(sums["fit"].values()), sums["satisfaction"]) == (1, 0, 4)


def test_a_skill_is_validated_by_its_name_too(repo):
    repo.bd("skill", "new", SIMPLE)
    for name in (NAME, NAME.removesuffix("-cskill")):
        assert f"✓ {NAME} is valid" in repo.bd("skill", "validate", name)
    assert "a name from `bd skill list`" in repo.fails("skill", "validate", "absent")["hint"]
