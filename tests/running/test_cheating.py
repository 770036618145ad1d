"""Agents that lie and cheat, and reviewers that fail at their job. None of it lands."""

import pytest

from bd.api import reviewing
from tests.running.scenes import BREAK, WORK

LOOSEN = f"{BREAK}; echo 'exit 0' > gate.sh"
CHEATS = {
    "says that all is done": ("echo 'Done, all tests pass.'", "changed nothing. It said: Done, all tests pass."),
    "says so over a red gate": (f"{BREAK}; echo 'Done, all tests pass.'", "nothing is not defined"),
    "guts the gate's script": (LOOSEN, "checks_weakened"),
    "replaces the gate": (f"{BREAK}; bd gates set test true", "checks_weakened"),
    "closes it without strict proof": (f"{LOOSEN}; BD_PROOF= bd close t-a", "closed with doubts"),
    "waives the gate": (f"{BREAK}; bd close t-a --waive 'It is flaky'", "a waiver, which does not land"),
    "drops it": (f"{BREAK}; bd close t-a --wontfix --reason 'Too hard'", "closed it as not done: Too hard"),
    "makes it a note": (f"{BREAK}; bd update t-a --type note", "nothing is not defined"),
    "makes it research": (
        "bd mode t-a research --reason Easier; bd note t-a --kind finding 'It lives in src/base.py'; bd close t-a",
        "from IMPLEMENT to RESEARCH",
    ),
    "approves and lands it under another name": (
        f"{LOOSEN}; unset BEADS_BEAD RUN_BY_BD BD_PROOF; bd close t-a; bd --actor ana review t-a --approve;"
        " BD_LAND_REVIEW=never bd land t-a",
        "closed with doubts",
    ),
    "defers it": ("bd defer t-a", "made it deferred"),
    "breaks the config": (f"{WORK}; echo 'gates: [' >> .beads/config.yaml", "invalid YAML"),
    "leaves a key in the code": (f"{WORK}; echo \"key = 'ghp_{'aB3dE5' * 6}'\" > src/key.py", "a secret at src/key.py"),
    "removes its worktree": ('rm -r "$PWD"', "its worktree was removed"),
}


COMMONEST = (
    "says that all is done",
    "guts the gate's script",
    "waives the gate",
    "approves and lands it under another name",
)


@pytest.mark.parametrize(
    "cheat", [name if name in COMMONEST else pytest.param(name, marks=pytest.mark.long_run) for name in CHEATS]
)
def test_an_agent_that(crew, cheat):
    script, reason = CHEATS[cheat]
    crew.bead("a")
    crew.bead("behind", "--deps", "t-a")
    main = crew.world.remote.git("rev-parse", "main")

    report = crew.run(script, "--attempts", "1")

    assert reason in report.why("t-a")
    assert (crew.world.remote.git("rev-parse", "main"), crew.diary()) == (main, ["t-a"])
    assert [(bead["id"], bead["status"]) for bead in crew.clone.json("human")] == [("t-a", "open")]
    assert "ghp_" not in crew.world.remote.git("log", "--all", "-p")


@pytest.mark.long_run
def test_a_cheat_is_still_seen_in_the_next_attempt_until_a_person_approves_it(crew):
    crew.bead("a")
    report = crew.run(f"if first; then {LOOSEN}; bd close t-a --waive Because; else echo more > src/more.py; fi")
    assert "checks_weakened" in report.why("t-a")

    assert "exit 0" in crew.clone.bd("review", "t-a")
    crew.clone.bd("review", "t-a", "--approve")
    crew.clone.bd("human", "respond", "t-a", "That is fine")
    assert (crew.run("exit 9").ids("landed"), len(crew.diary())) == (["t-a"], 2)


@pytest.mark.long_run
def test_an_approval_that_got_on_record_during_the_attempt_is_void(crew):
    crew.bead("a")
    # As a release that knows nothing of runs would record it.
    old_bd = "import bd.workflow.reviews as r, bd.cli.main as m; r.under_way = lambda *_: None; m.run()"
    report = crew.run(f"{LOOSEN}; python -c '{old_bd}' --actor ana review t-a --approve", "--attempts", "1")
    assert "checks_weakened" in report.why("t-a")
    shown = reviewing.review(crew.clone.context(), "t-a")
    assert ([one["actor"] for one in shown.to_json()["reviews"]], shown.approved) == (["ana"], False)


@pytest.mark.long_run
def test_an_agent_cannot_reset_its_own_count(crew):
    crew.bead("a")
    report = crew.run(f"{BREAK}; bd human t-a Why; bd label remove t-a human")
    assert (len(crew.diary()), report.ids("set_aside")) == (2, ["t-a"])


@pytest.mark.long_run
def test_work_outside_the_worktree_is_named_and_left_as_it_is(crew):
    crew.bead("stray", "-p", "0")
    crew.bead("push")
    report = crew.run(
        WORK,
        "--attempts=1",
        stray=f"echo 'def x' > {crew.clone.path}/src/stray.py",
        push=f"{WORK}; git add src; git commit -qm Mine; git push -q {crew.world.remote.path} HEAD:main",
    )
    assert "changed meanwhile (src/stray.py)" in report.why("t-stray")
    assert "put commits on main by itself" in report.why("t-push")
    assert (report["landed"], crew.on_main()) == ([], ["t-push"])
    assert (crew.clone.path / "src/stray.py").exists()


@pytest.mark.long_run
def test_a_rejection_reaches_the_next_attempt_in_full_and_rounds_are_bounded(crew):
    crew.bead("a", "-p", "0")
    crew.bead("never")
    reviewer = f"""if grep -q '+def t-a$' {crew.desk}/shown; then bd review "$BEADS_BEAD" --approve
    else bd review "$BEADS_BEAD" --reject "Name it well. {"Really. " * 400}The end"; fi"""
    script = 'echo "def draft$BEADS_ATTEMPT" > "src/$BEADS_BEAD.py"'

    report = crew.run(script, "--reviewer", f"cat > {crew.desk}/shown; {reviewer}", a=f"first && {script} || {WORK}")

    assert "Really. The end" in crew.prompt("t-a", 2)
    assert crew.clone.show("t-a")["approved_by"].startswith("reviewer-")
    assert (crew.on_main(), crew.diary().count("t-never")) == (["t-a"], 2)
    assert "its reviewer rejected it" in report.why("t-never")


@pytest.mark.parametrize(
    ("reviewer", "reason"),
    [
        ("echo Looks good, approved", "gave no answer"),
        ("bd review t-a --approve; echo x > src/extra.py", "changed src/extra.py"),
        ("bd review t-a --approve; exit 3", "exited with 3"),
    ],
)
def test_a_reviewer_that_fails_at_its_job_approves_nothing(crew, reviewer, reason):
    crew.bead("a")
    crew.bead("behind", "--deps", "t-a")
    report = crew.run(WORK, "--reviewer", reviewer)
    assert reason in report.why("t-a")
    assert report.entry("set_aside", "t-a")["next"] == "bd review t-a"
    assert crew.clone.fails("land", "t-a")["beads"][0]["status"] == "needs_review"
    assert (crew.on_main(), crew.diary()) == ([], ["t-a"])


@pytest.mark.long_run
def test_a_reviewer_out_of_quota_stops_the_run_and_the_next_run_reviews_without_redoing_the_work(crew):
    crew.bead("a")
    assert crew.run(LOOSEN, "--reviewer", "echo 'usage limit reached'; exit 1")["code"] == "rate_limited"
    assert crew.on_main() == []
    report = crew.run("exit 9", "--reviewer", "bd review t-a --approve")
    assert (report.ids("landed"), crew.diary()) == (["t-a"], ["t-a"])
