import json

import pytest
from markdown_it import MarkdownIt

from tests.workflow.support import commit, gate_command, set_gates, started


def problems(repo, *options):
    return {finding["id"]: finding["problem"] for finding in repo.fails("audit", *options)["findings"]}


def closed(repo, *options):
    bead = repo.create("Work")
    repo.bd("close", bead, *options)
    return bead


def test_unproved_and_waived_closes_fail_the_audit(repo):
    record = {"id": "t-old", "title": "Imported", "status": "closed", "updated_at": "2020-01-01T00:00:00Z"}
    repo.write(".beads/issues.jsonl", json.dumps(record) + "\n")
    gateless = closed(repo)
    set_gates(repo)
    closed(repo)
    closed(repo, "--wontfix")
    waived = closed(repo, "--waive", "no time")
    assert problems(repo) == {"t-old": "unverified", gateless: "unverified", waived: "waived"}
    assert f"{waived} waived: no time" in repo.run("audit").out
    repo.commit()
    assert repo.json("audit", "--since", "HEAD") == {"closed": 0, "findings": [], "schema_version": 1}


def test_a_weakened_gate_is_found_whether_it_is_kept_or_put_back(gated):
    gated.git("checkout", "-qb", "feature")
    set_gates(gated, test=gate_command("nothing"))
    weak = closed(gated)
    gated.commit()
    gated.bd("audit")
    assert problems(gated, "--since", "main") == {weak: "gates_changed"}
    set_gates(gated, test="none")
    skipped = closed(gated)
    set_gates(gated)
    closed(gated)
    assert problems(gated) == {weak: "gates_changed", skipped: "gates_changed"}


def test_a_branch_rebased_onto_later_work_is_still_audited_in_a_fresh_clone(gated, world, monkeypatch):
    gated.git("checkout", "-qb", "feature")
    waived = closed(gated, "--waive", "no time")
    gated.commit()
    gated.git("checkout", "-q", "main")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    gated.write("later.py", "")
    gated.commit()
    gated.git("rebase", "-q", "main", "feature")
    assert problems(world.clone(gated, "ci"), "--since", "origin/main") == {waived: "waived"}


def test_an_unknown_revision_is_an_error_and_never_a_clean_audit(gated):
    for name in ("nowhere", "--all", ""):
        assert gated.fails("audit", f"--since={name}")["code"] == "invalid_input"


def test_a_mode_that_was_told_to_owe_less_is_found(gated):
    gated.write(".beads/workflows/implement.md", "---\ngates: [lint]\n---\n")
    weak = closed(gated)
    assert problems(gated, "--since", "HEAD") == {weak: "gates_changed"}
    gated.commit()
    gated.write(".beads/workflows/implement.md", "---\ngates: [lint]\n---\nA new guide")
    closed(gated)
    assert gated.json("audit", "--since", "HEAD")["closed"] == 1


@pytest.mark.parametrize("branch_only", [False, True])
@pytest.mark.parametrize("theirs", ["main", "other"])
def test_a_branch_answers_only_for_its_own_closes(two_clones, world, branch_only, theirs):
    ours, other = two_clones
    set_gates(ours)
    if branch_only:
        ours.bd("init", "--branch-only")
    ours.commit()
    ours.git("push", "-q")
    other.git("pull", "-q")
    waived = {}
    for clone, branch in ((other, theirs), (ours, "feature")):
        clone.git("checkout", "-qB", branch)
        bead = waived[branch] = started(clone)
        clone.write(f"{branch}.txt", branch)
        clone.bd("close", bead, "--waive", "no time")
        clone.commit()
        clone.bd("sync")
    assert problems(ours, "--since", "origin/main") == {waived["feature"]: "waived"}
    ours.git("push", "-q", "origin", "feature")
    job = world.clone(world.remote, "job")
    job.git("checkout", "-q", "--detach", "origin/feature")
    assert problems(job, "--since", "origin/main") == {waived["feature"]: "waived"}
    job.git("checkout", "-qb", "innocent", "origin/main")
    commit(job, {"innocent.txt": "no bead"})
    assert job.json("audit", "--since", "origin/main")["closed"] == 0


def test_a_close_on_another_branch_of_the_clone_is_not_this_ones(gated):
    side = gated.worktree("side")
    bead = started(side)
    side.write("side.txt", "work")
    side.bd("close", bead, "--waive", "no time")
    gated.git("checkout", "-qb", "innocent")
    commit(gated, {"innocent.txt": "no bead"})
    assert gated.json("audit", "--since", "main")["closed"] == 0


def test_a_stricter_gate_flags_no_close(gated):
    closed(gated)
    gated.commit()
    set_gates(gated, lint=gate_command("strict"), links=gate_command("links"))
    gated.commit()
    assert gated.json("audit")["findings"] == []
    gated.git("checkout", "-qb", "feature")
    set_gates(gated, lint=gate_command("strict"), links=gate_command("links") + " && " + gate_command("more"))
    closed(gated)
    assert gated.json("audit", "--since", "main")["findings"] == []


def test_a_doubt_fails_only_a_strict_audit_which_the_branch_cannot_switch_off(gated):
    gated.bd("config", "set", "proof", "strict")
    gated.commit()
    gated.git("checkout", "-qb", "feature")
    gated.bd("config", "unset", "proof")
    gated.commit()
    idle = closed(gated)
    assert f"{idle} doubt no_change" in gated.bd("audit")
    assert problems(gated, "--strict") == problems(gated, "--since", "main") == {idle: "doubted"}
    gated.bd("review", idle, "--approve", "--actor", "bo")
    assert "doubts" not in gated.json("audit", "--strict", "--since", "main")


def test_markdown_gives_the_receipts_and_keeps_users_text_as_text(gated):
    hostile = "`` <img src=x> [a](http://b) @team Fixes #1 | *c* `"
    bead = gated.create(hostile, "--acceptance", f"- [ ] {hostile}")
    gated.write("new.txt", "work\n")
    gated.bd("close", bead, "--waive", f"{hostile}\n\n# A heading")
    result = gated.run("audit", "--format", "markdown")
    assert result.code == 1 and "1 file, +1 -0 lines" in result.out
    inline = [child for token in MarkdownIt().parse(result.out) for child in token.children or ()]
    assert {child.type for child in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert [child.type for child in inline if "@team" in child.content] == ["code_inline"] * 5
