import pytest

from tests.support import changing

ROUTING = ".beads/workflows/routing.yaml"
GAP = "Uploads are not size-limited"


def finish(repo, *review, **route):
    """Close a task that was routed as given, and review it."""
    tracker = repo.tracker()
    bead = tracker.create("A task").id
    if route:
        with changing(tracker) as change:
            change.fact(bead, "route", **route)
    tracker.close(bead)
    if review:
        repo.bd("reflect", bead, *review)
    return bead


def routed(repo, text="Review this change", category="review"):
    return repo.json("route", text, *(["--category", category] if category else []))


def test_a_security_gap_is_a_p0_bead_at_once_and_changes_nothing_unasked(repo):
    bead = finish(repo, "--security-gap", GAP)
    (ready,) = repo.json("ready")
    assert ready["priority"] == 0
    assert f"{bead}: {GAP}" in ready["description"]
    assert f"+- Check for this, which was missed before: {GAP}" in repo.bd("evolve")
    assert not (repo.path / ".beads/skills").exists()


def test_applying_teaches_the_skill_records_why_and_is_harmless_to_repeat(repo):
    repo.configure("gates: {test: 'false'}")
    bead = repo.create("A task")
    repo.bd("reflect", bead, "--security-gap", GAP)
    (proposal,) = repo.json("evolve")
    for _ in range(2):
        repo.bd("evolve", "--apply", proposal["id"])
    assert repo.bd("skill", "show", "security-engineer").count(GAP) == 1
    closed = repo.show(proposal["id"])
    assert (closed["status"], closed["verification"]) == ("closed", "verified")
    assert f"because of security_gap: {GAP} ({bead})" in closed["notes"]
    assert repo.json("evolve") == []
    assert repo.json("memories") == {}


def test_token_waste_raises_the_budget_and_keeps_the_projects_own_file(repo):
    path = repo.write(ROUTING, "# ours\r\ncategories:\r\n    Review:\r\n        Budget: 300  # tight\r\n")
    for _ in range(2):
        finish(repo, category="review", compressions=3, budget=300, wanted=2310)
    repo.bd("evolve", "--apply", repo.json("evolve")[0]["id"])
    assert path.read_bytes() == b"# ours\r\ncategories:\r\n    Review:\r\n        Budget: 2400 # tight\r\n"
    assert routed(repo)["budget"] == 2400


def test_misclassification_adds_examples_that_routing_then_follows(repo):
    requests = ["frobnicate: the #1 widget", "warm the pond", "feed the heron", "no"]
    assert routed(repo, requests[0], None)["category"] != "devops"
    for request in requests:
        finish(repo, category="devops", request=request, clarifications=1)
    repo.bd("evolve", "--apply", repo.json("evolve")[0]["id"])
    assert [routed(repo, request, None)["category"] for request in requests[:3]] == ["devops"] * 3


@pytest.mark.parametrize(("category", "skill"), [("devops", "professor-mode"), ("bug", "code-explainer")])
def test_confusion_adds_a_teaching_step_that_the_chain_lacked(repo, category, skill):
    before = routed(repo, "Handle it", category)["chain"]
    finish(repo, "--improve", "Explain", "--followups", "3", category=category)
    repo.bd("evolve", "--apply", repo.json("evolve")[0]["id"])
    added = [link for link in routed(repo, "Handle it", category)["chain"] if link not in before]
    assert [(link["skill"], link["form"]) for link in added] == [(skill, "full")]


def test_a_repeated_mistake_becomes_one_lesson_for_the_skill_in_use(repo):
    chain = [{"skill": "api-designer", "tokens": 1}]
    wordings = ["Validate the pagination limits", "pagination limit was not validated", "validate limits of pagination"]
    beads = [finish(repo, "--improve", text, category="new_feature", chain=chain) for text in [*wordings, wordings[1]]]
    (proposal,) = repo.json("evolve")
    assert proposal["beads"] == beads
    assert proposal["change"] == {"do": "lesson", "skill": "api-designer", "lesson": wordings[0]}
    assert beads[3] in repo.show(proposal["id"])["notes"]


@pytest.mark.parametrize("wording", [GAP, "the size of uploads was never limited at the proxy"])
def test_two_clones_that_see_one_pattern_end_with_one_proposal(two_clones, wording):
    left, right = two_clones
    beads = {finish(left, "--security-gap", GAP), finish(right, "--security-gap", wording)}
    for clone in (left, right, left):
        clone.bd("sync")
    (one,), (other,) = (clone.json("evolve") for clone in two_clones)
    assert one["id"] == other["id"]
    assert set(one["beads"]) == beads
    assert [bead["id"] for bead in left.json("ready")] == [one["id"]]


def test_a_declined_proposal_stays_declined(repo):
    finish(repo, "--improve", "Explain", "--followups", "3")
    (proposal,) = repo.json("evolve")
    repo.bd("close", proposal["id"], "--wontfix")
    finish(repo, "--improve", "Draw", "--followups", "3")
    assert repo.json("evolve") == []
    assert "declined" in repo.fails("evolve", "--apply", proposal["id"])["error"]


def test_an_applied_proposal_reopens_only_if_new_tasks_alone_show_the_pattern(repo):
    finish(repo, category="review", compressions=6, budget=1500, wanted=2000)
    (first,) = repo.json("evolve")
    repo.bd("evolve", "--apply", first["id"])
    finish(repo, category="review", compressions=5, budget=2000, wanted=2450)
    assert repo.json("evolve") == []
    finish(repo, category="review", compressions=1, budget=2000, wanted=2100)
    (second,) = repo.json("evolve")
    assert (second["id"], second["change"]["budget"]) == (first["id"], 2500)


def test_a_broken_override_file_is_left_alone_and_stops_neither_close_nor_review(repo):
    path = repo.write(ROUTING, "categories: [oops\n")
    finish(repo, "--security-gap", GAP)
    bead = finish(repo, category="review", compressions=6, budget=300, wanted=900)
    assert repo.show(bead)["status"] == "closed"
    assert "routing.yaml" in repo.fails("evolve")["error"]
    assert path.read_text() == "categories: [oops\n"
    assert [bead["priority"] for bead in repo.json("ready")] == [0, 2]


def test_only_a_proposal_can_be_applied(repo):
    assert "is not a proposal" in repo.fails("evolve", "--apply", repo.create("Plain"))["error"]


def test_apply_needs_a_proposal_and_may_follow_it(repo):
    finish(repo, "--security-gap", GAP)
    (proposal,) = repo.json("evolve")
    assert repo.bd("evolve").endswith(f"Next: bd evolve --apply {proposal['id']}\n")
    assert repo.fails("evolve", "--apply")["error"] == "no proposal is named"
    assert repo.json("evolve", proposal["id"], "--apply")["status"] == "closed"
    assert "--apply" not in repo.bd("evolve", "--all")


def test_a_worktree_that_borrows_its_config_applies_where_routing_reads(repo):
    finish(repo, "--security-gap", GAP)
    other = repo.worktree("other")
    other.write(".beads/config.yaml", "").unlink()
    (proposal,) = other.json("evolve")
    other.bd("evolve", "--apply", proposal["id"])
    assert GAP in other.bd("skill", "show", "security-engineer")
