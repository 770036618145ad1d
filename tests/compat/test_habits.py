"""The upstream commands that scripts call, and that `bd --help` leaves out."""

import pytest

from tests.compat.upstream import adopt, ids, record
from tests.support import finish


def test_a_dimension_has_one_value_and_its_reason_is_kept(repo):
    bead = repo.create("Work", "-l", "review:old,review:older,other")
    assert repo.json("state", bead, "health")["value"] is None
    assert repo.json("set-state", bead, "review=done:twice", "--reason", "Read it")["changed"] is True
    assert repo.json("set-state", bead, "review=done:twice", "--reason", "Again")["changed"] is False
    assert repo.bd("state", bead, "review") == "done:twice\n"
    assert repo.json("state", "list", bead)["states"] == {"review": "done:twice"}
    shown = repo.show(bead)
    assert shown["labels"] == ["other", "review:done:twice"]
    assert [entry["text"] for entry in shown["comments"]] == ["review is now done:twice: Read it"]
    for pair in ("review", "=x", "review=", "a:b=c"):
        assert repo.fails("set-state", bead, pair)["code"] == "usage"


def test_values_sync_and_memories_are_among_them(two_clones):
    left, right = two_clones
    left.bd("kv", "set", "flag", "two\nlines")
    left.bd("kv", "set", "empty", "")
    left.bd("remember", "Use tabs", "--key", "tabs")
    for clone in two_clones:
        clone.bd("sync")
    assert right.json("kv", "list") == {"empty": "", "flag": "two\nlines", "memory.tabs": "Use tabs"}
    assert (right.bd("kv", "get", "flag"), right.json("kv", "get", "empty")["found"]) == ("two\nlines\n", True)
    for key in ("flag", "flag", "memory.tabs"):
        right.bd("kv", "clear", key)
        assert right.fails("kv", "get", key)["found"] is False
    assert "invalid key" in right.fails("kv", "set", "sync.remote", "x")["error"]


def test_the_merge_slot_has_one_holder_across_clones_and_is_nobodys_work(two_clones):
    left = two_clones[0]
    assert left.json("merge-slot", "check")["error"] == "not found"
    assert left.fails("merge-slot", "acquire")["code"] == "not_found"
    for clone in two_clones:
        clone.bd("merge-slot", "create")
    assert left.json("ready") == []
    racers = [clone.spawn("merge-slot", "acquire", "--json", "--actor", clone.path.name) for clone in two_clones]
    outcomes = [finish(racer).json for racer in racers]
    assert sorted(outcome["acquired"] for outcome in outcomes) == [False, True]
    winner, loser = two_clones if outcomes[0]["acquired"] else two_clones[::-1]
    assert {outcome["holder"] for outcome in outcomes} == {winner.path.name}
    assert "hold no bead" in winner.bd("prime", "--actor", winner.path.name)
    assert winner.fails("merge-slot", "acquire", "--actor", winner.path.name)["acquired"] is False

    assert loser.fails("merge-slot", "acquire", "--wait", "--holder", "bo")["position"] == 1
    assert "not by bo" in loser.fails("merge-slot", "release", "--holder", "bo")["error"]
    for _ in range(2):
        loser.bd("merge-slot", "release")
    assert loser.json("merge-slot", "check") == {
        "id": "t-merge-slot",
        "available": True,
        "holder": None,
        "waiters": ["bo"],
    }
    assert loser.json("merge-slot", "acquire", "--holder", "bo")["acquired"] is True
    assert loser.json("merge-slot", "check")["waiters"] == []


def test_a_slot_that_upstream_holds_is_held(world):
    slot = record("up-merge-slot", status="in_progress", labels=["gt:slot"], metadata={"holder": "mate"})
    repo = adopt(world, slot, record("up-1"), record("up-2"))
    assert repo.fails("merge-slot", "acquire")["holder"] == "mate"


def test_an_orphan_is_named_in_brackets_in_a_subject_on_any_branch(repo):
    named, bare, in_body, closed = (repo.create(title, "-l", title) for title in ("named", "bare", "body", "closed"))
    repo.bd("close", closed, "--wontfix")
    repo.commit(f"Touch {bare} and ({closed})\n\nSee ({in_body})")
    repo.git("checkout", "-q", "-b", "side")
    repo.commit(f"Begin ({named})")
    repo.commit(f"Finish ({named})")
    repo.git("checkout", "-q", "main")
    assert [(row["issue_id"], row["latest_commit_message"]) for row in repo.json("orphans")] == [
        (named, f"Finish ({named})")
    ]
    assert repo.json("orphans", "--label", "bare") == []
    assert "nothing was closed" in repo.run("orphans", "--fix").err
    checks = {check["name"]: check["status"] for check in repo.json("doctor", "--check=conventions")["checks"]}
    assert (checks["Orphans"], checks["Sections"]) == ("warning", "warning")


def test_copies_are_merged_into_the_most_linked_with_their_children(repo):
    copy, kept, other = repo.create("Same"), repo.create("Same"), repo.create("Same", "-d", "But not quite")
    child = repo.create("Child", "--parent", copy)
    for title in ("One", "Two"):
        repo.create(title, "--deps", kept, "-d", f"After {kept}.")
    (group,) = repo.json("duplicates", "--auto-merge", "--dry-run")["groups"]
    assert [(twin["id"], twin["weight"], twin["references"]) for twin in group["issues"]] == [
        (kept, 6, 2),
        (copy, 3, 0),
    ]
    assert repo.json("duplicates", "--auto-merge")["merge_results"][0]["reparented"] == [child]
    assert (repo.show(copy)["close_reason"], repo.show(child)["parent"]) == (f"Duplicate of {kept}", kept)
    assert repo.show(other)["status"] == "open"


def test_unrelate_removes_only_what_relate_made(repo):
    one, two, three = (repo.create(title) for title in "ABC")
    repo.bd("dep", "relate", one, two)
    repo.bd("dep", "add", one, three)
    for other in (two, three):
        repo.bd("dep", "unrelate", one, other)
    assert (ids(repo.json("dep", "list", one)), repo.json("dep", "list", two)) == ([three], [])


def test_the_small_ones_describe_this_tracker(world, repo):
    repo.configure("types.custom: idea\nstatus.custom: triage:active")
    assert repo.json("types")["custom_types"] == ["idea"]
    assert repo.json("statuses")["custom_statuses"] == [{"name": "triage", "category": "active"}]
    assert [place.json("context")["is_worktree"] for place in (repo, repo.worktree("tree"))] == [False, True]
    for command in ("ping", "bootstrap"):
        repo.bd(command)
        assert world.folder("none").fails(command)["code"] == "no_beads_directory"


@pytest.mark.parametrize("line", ["audit record --kind x", "admin cleanup --dry-run", "show x --refs", "config show"])
def test_a_subcommand_or_flag_that_bd_lacks_names_another_way(repo, line):
    error = repo.fails(*line.split())
    assert error["code"] == "unsupported" and "`bd " in error["hint"]


def test_hooks_and_checks_that_do_not_run_are_mentioned(repo):
    repo.write(".beads/hooks/pre-commit", "")
    assert repo.run("create", "Quiet").err == ""
    repo.write(".beads/hooks/on_create", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    assert "on_create" in repo.run("create", "Told").err and "on_create" in repo.bd("doctor")
    assert not (repo.path / "ran").exists()
    repo.bd("config", "set", "hooks.warn", "false")
    assert repo.run("create", "Quiet again").err == ""
    assert "Acceptance" in repo.fails("create", "Bare", env={"BD_VALIDATION_ON_CREATE": "error"})["error"]
    assert "bd doctor" in repo.run("sync", "--check").err
    assert "does nothing" in repo.run("import", "-", "--orphan-handling", "strict", stdin='{"id": "t-1.1"}').err


def test_a_removed_worktrees_folder_is_no_longer_hidden_from_git(repo):
    repo.bd("worktree", "create", "trees/one")
    assert repo.git("status", "--porcelain") == ""
    repo.bd("worktree", "remove", "trees/one")
    repo.write("trees/one/file", "")
    assert repo.git("status", "--porcelain") == "?? trees/"


def test_claude_codes_own_skill_keys_are_valid_in_its_folder_and_obeyed(repo):
    keys = "disable-model-invocation: true\nargument-hint: [page] [wiki]\nallowed-tools: [Read]\nhooks: {Stop: []}"
    header = "---\nname: publish\ndescription: Publish the domain glossary to the wiki.\n{}\n---\nUpload it.\n"
    request = ("route", "--category", "document", "Publish the domain glossary to the wiki")
    repo.write(".claude/skills/publish/SKILL.md", header.format("model: opus"))
    assert "publish" in [skill["name"] for skill in repo.json(*request)["skills"]]
    repo.write(".claude/skills/publish/SKILL.md", header.format(keys))
    repo.bd("skill", "validate", ".claude/skills/publish")
    assert repo.json(*request)["skills"] == []
    repo.write("other/publish/SKILL.md", header.format("disable-model-invocation: true"))
    refusal = repo.run("skill", "validate", "other/publish")
    assert refusal.code == 1 and "Only Claude Code" in refusal.out + refusal.err
