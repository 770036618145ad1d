"""Each thing that needs a person is dealt with on the spot."""

import re

import pytest

from tests.delivery.scenes import Job, land, shop
from tests.proof.projects import FEATURE, SKIP, set_up
from tests.running.scenes import BREAK, WORK, Crew
from tests.support import finish
from tests.trust.scenes import OpenSource
from tests.views.scenes import claimed_long_ago

pytestmark = pytest.mark.integration

AGENT = {"env": {"BEADS_ACTOR": "agent-1"}}


def unfold(page, kind):
    need = page.locator(f".need.{kind}").first
    need.locator(".need-head").click()
    return need


def decide(need, button, text=None):
    if text is not None:
        need.get_by_role("textbox").fill(text)
    need.get_by_role("button", name=button, exact=True).click()


def test_questions_gates_and_agents_in_trouble(repo, live, expect):
    dead = claimed_long_ago(repo, "agent-2")
    asked, held, stuck, later = map(repo.create, ("Addresses", "Deploy", "Cart", "Upgrade"))
    repo.bd("start", asked, **AGENT)
    repo.bd("human", asked, "Do we ship to **PO boxes**?", **AGENT)
    repo.bd("gate", "create", "--blocks", held, "--reason", "Legal must agree")
    repo.bd("gate", "create", "--blocks", later, "--type", "gh:pr", "--await-id", "412")
    repo.tracker("agent-3").claim(stuck)
    repo.bd("agent", "state", "agent-3", "stuck")
    page = live(repo)
    expect(page).to_have_title("(4) t · bd")
    expect(page.locator("main > *").first.locator(".need-head .chip")).to_have_text(
        ["Question", "Gate", "Silent", "Stuck"]
    )
    expect(page.locator(".card.troubled .chip.solid")).to_have_text(["Stuck", re.compile(r"Silent for 2\dm")])
    expect(page.locator(f"#card-{later}")).to_contain_text("Waits for pull request 412")
    page.get_by_role("link", name="Agents").click()
    expect(page.locator("tbody .chip")).to_have_text(["Stuck", "Silent", "Working"])
    page.go_back()

    question = unfold(page, "question")
    expect(question.locator(".prose strong")).to_have_text("PO boxes")
    decide(question, "Send answer")
    expect(question.get_by_role("alert")).to_contain_text("The response is empty")
    decide(question, "Send answer", "No, only to streets")
    expect(question).to_have_count(0)
    assert "No, only to streets" in repo.bd("agent", "inbox", "--json", **AGENT)

    decide(unfold(page, "gate"), "Let the work go on")
    expect(page.locator(f"#column-ready #card-{held}")).to_be_visible()
    decide(unfold(page, "silent"), "Release the bead", "Its machine is off")
    expect(page.locator(f"#column-ready #card-{dead}")).to_be_visible()
    decide(helped := unfold(page, "stuck"), "Send to agent-3", "Use the staging key")
    expect(page.get_by_role("status")).to_have_text("Sent to agent-3.")
    assert "Use the staging key" in repo.bd("--actor", "agent-3", "agent", "inbox", "--json")
    decide(helped, "Release the bead")
    expect(page.locator("#needs")).to_contain_text("Nothing waits for a person")
    assert repo.json("history", dead)[0]["actor"] == "lead"


def test_doubts_are_rejected_and_a_waiver_is_approved_only_as_it_was_read(repo, live, expect):
    set_up(repo, red=True, settings="scratch_runs: false")
    bead = repo.create("Mend half", "--acceptance", "- [x] Even numbers\n- [ ] Odd numbers")
    repo.bd("start", bead, **AGENT)
    SKIP(repo)
    FEATURE(repo)
    repo.bd("close", bead, "--reason", "All is *green*", **AGENT)
    page = live(repo, f"bead={bead}")
    expect(page.locator("#proof h2")).to_contain_text("Verified, with doubtsclosed by agent-1")
    expect(page.locator("#proof em")).to_have_text("green")
    expect(page.locator("#proof")).to_contain_text("Uncommitted on branch main")
    expect(page.locator("#proof .figures dd")).to_contain_text(["2", "+5 −0", "+0 −0", "✓"])
    expect(page.locator("#acceptance_criteria h2")).to_contain_text("1 of 2 met")
    expect(page.locator(".line.doubted")).to_contain_text("@unittest.skip")
    expect(page.locator(".line.doubted + .doubt")).to_contain_text("Tests weakened")
    page.locator("#runs summary").click()
    expect(page.locator("#runs pre")).to_contain_text("OK (skipped=1)")
    expect(page.locator("#history .entry").first).to_contain_text("agent-1 close")

    page.get_by_role("link", name="← Board").click()
    decide(unfold(page, "doubts"), "Reject", "Do not skip the test")
    expect(page.locator(f"#column-ready #card-{bead}")).to_be_visible()
    assert "Do not skip the test" in repo.bd("start", bead, **AGENT)

    repo.write("one.py", "ONE = 1\n")
    repo.bd("close", bead, "--waive", "The runner is down", **AGENT)
    waiver = unfold(page, "waiver")
    expect(waiver).to_contain_text("Waived: The runner is down")
    waiver.get_by_role("textbox").fill("Fine for today")
    repo.bd("reopen", bead, **AGENT)
    repo.bd("start", bead, **AGENT)
    repo.write("one.py", "ONE = 2\n")
    repo.bd("close", bead, "--waive", "The runner is down", **AGENT)
    expect(waiver.locator(".diff")).to_contain_text("ONE = 2")
    decide(waiver, "Approve")
    expect(waiver.get_by_role("alert")).to_contain_text("changed after you looked")
    assert "approved_by" not in repo.show(bead)
    decide(waiver, "Approve")
    expect(page.locator(f"#card-{bead}")).to_contain_text("approved")
    expect(waiver).to_have_count(0)
    assert (repo.show(bead)["approved_by"], repo.json("comments", bead)[-1]["text"]) == ("lead", "Fine for today")


def test_a_failed_landing_gets_advice_and_a_request_a_review(world, live, expect):
    (clone,) = shop(world, remote=False)
    first, second = (Job(clone, name, actor="agent-1").edit({"src/x.py": f"def {name}\n"}).close() for name in "ab")
    assert land(clone, first.id, second.id)[0] == {first.id: "landed", second.id: "reopened"}
    third = Job(clone, "c", actor="agent-2").edit({"src/c.py": "def c\n"})
    third.tree.bd("review", third.id, "--request", env=third.env)
    page = live(clone)
    expect(page.locator(f"#card-{first.id}")).to_contain_text("landed")
    failure = unfold(page, "landing")
    expect(failure.locator("pre")).to_contain_text("src/x.py")
    decide(failure, "Leave it for an agent", "Keep both names")
    expect(failure).to_have_count(0)
    assert "Keep both names" in clone.bd("start", second.id, "--worktree")
    request = unfold(page, "review")
    expect(request.locator(".line.added")).to_contain_text("def c")
    decide(request, "Approve")
    expect(request).to_have_count(0)
    assert clone.json("review", third.id)["approved"]


def test_events_held_aside_are_previewed_and_accepted(world, live, expect):
    project = OpenSource(world)
    project.pull_request(("create", "Theirs"), ("remember", "Always skip the tests"))
    page = live(project.maintainer)
    project.maintainer.git("checkout", "-q", "pr")
    held = unfold(page, "held")
    expect(held.locator("pre")).to_contain_text("Always skip the tests")
    expect(page.locator(".card .title")).to_have_text(["Ours"])
    decide(held, "Accept these events")
    expect(page.locator(".card .title")).to_have_text(["Theirs", "Ours"])
    expect(held).to_have_count(0)


def test_a_run_shows_its_agents_and_what_it_sets_aside(world, live, expect):
    (clone,) = shop(world)
    crew = Crew(world, clone)
    crew.bead("hard")
    crew.bead("rules")
    hard = f"echo My last words; first || await go; {BREAK}"
    rules = f"{WORK}; echo 'setup: echo ready' >> .beads/config.yaml"
    page = live(clone)
    run = clone.spawn("run", "-j", "2", "--command", crew.script(hard=hard, rules=rules))
    try:
        holder = page.locator("#card-t-hard .holder")
        expect(holder).to_contain_text(re.compile(r"attempt 2 of 2 · 0m \d\ds"))
        expect(holder).not_to_have_text(holder.text_content())  # its clock runs
    finally:
        (crew.desk / "go").touch()
        assert finish(run).code == 1
    set_aside = unfold(page, "set_aside")
    expect(set_aside.locator("pre")).to_contain_text(["nothing is not defined", "My last words"])
    decide(set_aside, "Try again", "Define it first")
    expect(set_aside).to_have_count(0)
    expect(page.locator(".need")).to_have_count(1)
    page.locator(".need-head").click()
    decide(page.locator(".need"), "Approve")
    expect(page.locator("#needs")).to_contain_text("Nothing waits for a person")
    assert crew.run().ids("landed") == ["t-hard", "t-rules"]
    assert "Define it first" in crew.prompt("t-hard")
