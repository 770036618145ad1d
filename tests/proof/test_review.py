"""Review: who may give one, what it binds to, and what follows from it."""

import pytest

from bd.model.doubt import Doubt
from bd.workflow import reviews
from tests.proof.projects import FEATURE, PROJECTS, SKIP, append, codes, set_up

ANA, BO, CY = ({"BEADS_ACTOR": name} for name in ("ana", "bo", "cy"))


def skipped(repo, *options):
    """Ana's bead, with the red test skipped."""
    bead = repo.create("Halve odd numbers", "--description", "Prices may be odd", *options)
    repo.bd("start", bead, env=ANA)
    SKIP(repo)
    return bead


def owed(repo, bead, policy="doubts", extra=()):
    return reviews.owed(repo.tracker().get(bead), policy, extra)


def waiting(repo):
    return [row["id"] for row in repo.json("review")]


def test_one_screen_has_the_intent_the_diff_and_the_doubts(red):
    bead = skipped(red, "--acceptance", "- [x] Halves 3")
    for _ in ("before the close", "and after it"):
        screen = red.bd("review", bead, env=BO)
        for part in ("Prices may be odd", "[x] Halves 3", "receipt: 1 file", "doubt tests_weakened", "+    @unittest"):
            assert part in screen
        red.bd("close", bead, env=ANA)


def test_a_long_diff_is_cut_unless_all_is_asked_for(calc):
    bead = calc.create("Data")
    calc.write("data.txt", "".join(f"row {number}\n" for number in range(1000)))
    assert "row 999" not in calc.bd("review", bead)
    assert "row 999" in calc.bd("review", bead, "--full") and "row 999" in calc.json("review", bead)["diff"]


def test_an_approval_lets_a_strict_close_through_and_tells_the_author(red):
    bead = skipped(red)
    assert red.fails("close", bead, "--strict", env=ANA)["code"] == "doubted"
    assert waiting(red) == []
    red.bd("review", bead, "--request", env=ANA)
    assert waiting(red) == [bead]
    red.bd("review", bead, "--approve", env=BO)
    assert "Approved: Halve odd numbers" in red.bd("agent", "inbox", env=ANA)
    red.commit()
    closed = red.json("close", bead, "--strict", env=ANA)[0]
    assert (codes(closed), closed["approved_by"]) == ({"tests_weakened"}, "bo")
    assert (waiting(red), owed(red, bead, "always")) == ([], "")
    assert "doubts" not in red.bd("list", "--all")
    red.bd("audit", "--strict")


def test_a_changed_change_needs_a_new_approval_and_a_rebased_one_does_not(red):
    red.git("checkout", "-qb", "feature")
    bead = skipped(red)
    red.bd("review", bead, "--approve", env=BO)
    red.commit()
    red.git("checkout", "-q", "main")
    red.write("test_half.py", '"""Halving."""\n' + (red.path / "test_half.py").read_text())
    red.commit()
    red.git("rebase", "-q", "main", "feature")
    red.write("more.txt", "after the review")
    assert red.fails("close", bead, "--strict", env=ANA)["code"] == "doubted"
    (red.path / "more.txt").unlink()
    red.bd("close", bead, "--strict", env=ANA)


@pytest.mark.parametrize(
    "later", [("gates", "set", "test", "echo passed"), ("update", "t-a", "--acceptance", "- [ ] Rounds")]
)
def test_an_approval_does_not_cover_what_is_loosened_outside_the_diff(red, later):
    bead = skipped(red, "--id", "t-a")
    red.bd("review", bead, "--approve", env=BO)
    red.bd(*later)
    assert red.fails("close", bead, "--strict", env=ANA)["code"] == "doubted"
    red.bd("close", bead, env=ANA)
    assert owed(red, bead)
    red.bd("review", bead, "--approve", env=BO)
    assert owed(red, bead) == ""


def test_an_edit_after_the_reviewer_looked_voids_the_answer(red):
    bead = skipped(red)
    red.bd("review", bead, env=BO)
    FEATURE(red)
    assert red.fails("review", bead, "--approve", env=BO)["code"] == "change_moved"
    red.bd("review", bead, env=BO)
    red.bd("review", bead, "--approve", env=BO)


def test_nobody_who_held_or_closed_it_may_answer(red):
    bead = skipped(red)
    red.bd("handoff", bead, "--next", "Close it", env=ANA)
    red.bd("review", bead, "--approve", env=BO)
    assert red.fails("close", bead, "--strict", env=BO)["code"] == "doubted"
    red.bd("close", bead, env=BO)
    assert "tests_weakened" in owed(red, bead)
    for author in (ANA, BO):
        for answer in (("--approve",), ("--reject", "No")):
            assert red.fails("review", bead, *answer, env=author)["code"] == "own_work"
    red.bd("review", bead, "--approve", env=CY)
    assert owed(red, bead) == ""


def test_another_checkout_does_not_make_an_author_a_reviewer(calc):
    bead = calc.create("Work")
    calc.bd("close", bead)
    other = calc.worktree("other")
    assert other.fails("review", bead, "--approve")["code"] == "own_work"


def test_a_waiver_settles_nothing_until_a_reviewer_accepts_it(red):
    bead = red.create("Work")
    red.bd("start", bead, env=ANA)
    FEATURE(red)
    red.bd("review", bead, "--approve", env=BO)
    red.bd("close", bead, "--strict", "--waive", "The suite is red on main", env=ANA)
    assert "waiver" in owed(red, bead, "never") and waiting(red) == [bead]
    red.fails("audit")
    red.bd("review", bead, "--approve", env=BO)
    assert owed(red, bead) == ""
    red.bd("audit", "--strict")


@pytest.mark.parametrize("closed", [True, False])
def test_a_rejection_reaches_the_briefing_and_bars_that_change(red, closed):
    bead = skipped(red)
    red.commit()
    if closed:
        red.bd("close", bead, env=ANA)
    asked = "Do not skip the test.\n" + "Mend the division instead. " * 200 + "The end."
    red.bd("review", bead, "--reject", asked, env=BO)
    assert red.show(bead)["status"] == ("open" if closed else "in_progress")
    assert "Rejected: Halve" in red.bd("agent", "inbox", env=ANA)
    assert asked.splitlines()[1] in red.bd("start", bead, env=ANA)
    assert red.json("start", bead, env=ANA)["rejections"] == [{"reviewer": "bo", "text": asked}]
    for flags in ((), ("--waive", "I disagree"), ("--force",)):
        assert red.fails("close", bead, *flags, env=ANA)["code"] == "rejected"
    red.git("checkout", "HEAD^", "--", "test_half.py")
    PROJECTS["python"].fix(red)
    assert red.json("close", bead, "--strict", env=ANA)[0]["proof"]["receipt"]["files"] == 1


def test_rejected_research_closes_again_once_it_says_more(calc):
    bead = calc.create("Why", "--type", "spike")
    for text, code in (("Remainders vanish in calc.py", 0), (None, 1), ("Floor division drops the remainder", 0)):
        calc.bd("note", bead, "--kind", "finding", text or "Remainders vanish in calc.py", env=ANA)
        assert calc.run("close", bead, env=ANA).code == code
        if code == 0:
            calc.bd("review", bead, "--reject", "Say more", env=BO)


def test_each_policy_says_what_may_land(calc):
    clean, asked, dropped = (calc.create(title) for title in ("Clean", "Asked", "Dropped"))
    FEATURE(calc)
    assert owed(calc, clean) == "it is not closed"
    calc.bd("close", clean, "--strict")
    append("calc.py", "ZERO = 0\n")(calc)
    calc.bd("review", asked, "--request")
    calc.bd("close", asked, "--strict")
    calc.bd("close", dropped, "--wontfix")
    extra = [Doubt("checks_weakened", "found while landing")]
    assert [bool(owed(calc, clean, policy)) for policy in reviews.POLICIES] == [False, True, False]
    assert [bool(owed(calc, clean, policy, extra)) for policy in reviews.POLICIES] == [True, True, False]
    assert "requested" in owed(calc, asked, "never") and "not done" in owed(calc, dropped, "never")
    assert waiting(calc) == [asked]
    calc.bd("config", "set", "land.review", "always")
    assert waiting(calc) == [asked, clean]


@pytest.mark.parametrize("closed", [True, False])
def test_uncommitted_work_is_reviewed_from_another_checkout(red, closed):
    side = red.worktree("side")
    bead = skipped(side)
    side.bd(*(("close", bead) if closed else ("review", bead, "--request")), env=ANA)
    assert "+    @unittest.skip" in red.bd("review", bead, env=BO)
    side.commit()
    assert "+    @unittest.skip" in red.bd("review", bead, env=BO)
    red.bd("review", bead, "--approve", env=BO)
    assert side.json("close", bead, "--strict", env=ANA)[0]["approved_by"] == "bo"


def test_another_clone_is_told_how_to_get_the_code(two_clones):
    ana, bo = two_clones
    set_up(ana, red=True)
    ana.git("push", "-q")
    ana.git("checkout", "-qb", "feature")
    bead = skipped(ana)
    ana.commit()
    bo.bd("sync")
    assert "--request" in bo.fails("review", bead, env=BO)["hint"]
    ana.bd("review", bead, "--request", env=ANA)
    ana.bd("sync")
    bo.bd("sync")
    shown = bo.json("review", bead, env=BO)
    assert shown["diff"] is None and "branch feature" in shown["absent"] and codes(shown) == {"tests_weakened"}
    ana.git("push", "-q", "origin", "feature")
    bo.git("fetch", "-q")
    assert "+    @unittest.skip" in bo.bd("review", bead, env=BO)
    bo.bd("review", bead, "--approve", env=BO)
    bo.bd("sync")
    ana.bd("close", bead, "--strict", env=ANA)


def test_bad_input_changes_nothing(calc):
    bead = calc.create("Work")
    for words in (("--approve",), (bead, "--approve", "--request"), (bead, "--reject", " "), ("t-none",)):
        assert calc.fails("review", *words)["hint"]
    calc.bd("close", bead, "--wontfix")
    assert "not done" in calc.fails("review", bead, "--approve", env=BO)["error"]
    assert calc.tracker().get(bead).facts("review") == []


def test_a_program_reviews_as_the_command_line_does(red):
    bead, ana, bo = skipped(red), red.tracker("ana"), red.tracker("bo")
    ana.request_review(bead)
    assert [one.id for one in bo.awaiting_review()] == [bead]
    digest = bo.review(bead).submission.change
    assert not reviews.is_approved(bo.reject(bead, "Why skip it?").bead, digest)
    assert reviews.is_approved(bo.approve(bead).bead, digest)
    assert ana.close(bead, strict=True).bead.approved_by == "bo"
    assert ana.audit(strict=True).findings == []
