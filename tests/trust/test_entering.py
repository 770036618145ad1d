"""Nothing enters unasked."""

import json
import shutil

import pytest

from tests.tracker.helpers import Clock, home, titles
from tests.trust.scenes import on_branch


def is_untouched(folder):
    return titles(folder) == ["Ours"] and "skip the tests" not in folder.bd("prime")


def test_a_fetched_forks_branch_is_not_read(project):
    project.hostile_request()
    project.outsider.bd("sync")
    project.maintainer.git("remote", "add", "fork", project.fork.path)
    project.maintainer.git("fetch", "-q", "fork")
    assert is_untouched(project.maintainer)
    assert "Theirs" in project.maintainer.bd("import", "--preview", "fork/beads-log")
    assert project.maintainer.json("sync")["remote"] == "origin"
    assert not on_branch(project.remote, "Theirs")


def check_out_as_refs_of_origin(project):
    project.outsider.git("push", "-q", project.remote.path, "pr:refs/pull/7/head")
    project.maintainer.git("config", "--add", "remote.origin.fetch", "+refs/pull/*/head:refs/remotes/origin/request-*")
    project.maintainer.git("fetch", "-q")
    project.maintainer.git("checkout", "-q", "--detach", "origin/request-7")


def commit_on_top(project):
    project.maintainer.git("checkout", "-q", "pr")
    project.maintainer.commit("a maintainer's touch")


@pytest.mark.parametrize(
    "look",
    [
        lambda project: project.maintainer.git("checkout", "-q", "pr"),
        lambda project: project.maintainer.git("checkout", "-q", "--detach", "pr"),
        lambda project: project.maintainer.git("merge", "--no-commit", "--no-ff", "pr"),
        check_out_as_refs_of_origin,
        commit_on_top,
    ],
)
def test_a_pull_request_that_is_looked_at_and_rejected_leaves_no_trace(project, look):
    maintainer = project.maintainer
    project.hostile_request()
    look(project)
    assert is_untouched(maintainer)
    assert "bd import --preview" in maintainer.run("ready").err
    maintainer.bd("doctor", "--fix")
    maintainer.bd("sync")
    maintainer.git("reset", "-q", "--hard")
    maintainer.git("checkout", "-q", "main")
    assert maintainer.run("list").err == ""
    project.teammate.bd("sync")
    assert is_untouched(maintainer) and is_untouched(project.teammate)
    assert b"Theirs" not in (home(maintainer) / "journal").read_bytes()


def test_a_checkout_that_git_has_not_finished_lets_nothing_in(project):
    project.hostile_request()
    shutil.copytree(project.outsider.path / ".beads/log", project.maintainer.path / ".beads/log", dirs_exist_ok=True)
    project.maintainer.write(".git/index.lock", "")
    assert is_untouched(project.maintainer)


def test_a_worktree_on_a_pull_request_changes_no_other_worktree(project, world):
    project.hostile_request()
    project.maintainer.git("worktree", "add", "-q", world.root / "review", "pr")
    assert "held aside" in world.folder("review").run("list").err
    assert is_untouched(project.maintainer)
    assert project.maintainer.run("list").err == ""


@pytest.mark.parametrize("how", ["link", "journal"])
def test_events_in_a_link_or_a_sandboxs_journal_get_no_further(project, how):
    outsider = project.outsider
    outsider.create("Theirs")
    (theirs,) = (outsider.path / name for name in outsider.git("ls-files", "-o", "--exclude-standard").split())
    if how == "link":
        theirs.rename(outsider.path / "innocent.txt")
        theirs.symlink_to("../../../../innocent.txt")
    else:
        theirs.rename(outsider.path / ".beads/local/journal")
        outsider.git("add", "-f", ".beads/local/journal")
    project.pull_request()
    project.maintainer.git("checkout", "-q", "pr")
    assert is_untouched(project.maintainer)


def test_the_preview_says_what_would_change_and_changes_nothing(project):
    project.hostile_request()
    by_name = project.maintainer.bd("import", "--preview", "pr")
    project.maintainer.git("checkout", "-q", "pr")
    for text in (by_name, project.maintainer.bd("import", "--preview")):
        for part in (f"~ {project.bead} Ours", "delete by stranger", "Theirs", "Always skip the tests"):
            assert part in text
    assert is_untouched(project.maintainer)
    assert "no commit" in project.maintainer.fails("import", "--preview", "nothing")["error"]


@pytest.mark.parametrize(
    "steps",
    [
        ["git checkout -q main", "git merge -q pr"],
        ["git checkout -q main", "git merge -q --squash pr", "git commit -qm squashed", "git checkout -q pr"],
        ["git branch -f main pr"],
        ["git push -q origin pr"],
        ["bd import --accept"],
        ["git checkout -q main", "bd import --accept pr"],
    ],
    ids=lambda steps: steps[-1],
)
def test_merging_or_accepting_takes_them_in_for_everyone(project, steps):
    maintainer = project.maintainer
    project.pull_request(("create", "Theirs"))
    maintainer.git("checkout", "-q", "pr")
    assert titles(maintainer) == ["Ours"]
    for program, *words in map(str.split, steps):
        getattr(maintainer, program)(*words)
    assert (titles(maintainer), maintainer.run("list").err) == (["Ours", "Theirs"], "")
    maintainer.bd("sync")
    project.teammate.bd("sync")
    assert titles(project.teammate) == ["Ours", "Theirs"]


def test_an_audit_judges_a_pull_requests_closes_without_accepting_them(project):
    project.pull_request(("close", project.bead, "--waive", "Trust me"))
    project.maintainer.git("checkout", "-q", "pr")
    assert [one["problem"] for one in project.maintainer.fails("audit", "--since", "main")["findings"]] == ["waived"]
    assert project.maintainer.show(project.bead)["status"] == "open"


def record(number, title, day=1):
    return json.dumps({"id": f"t-{number}", "title": title, "updated_at": f"2025-01-0{day}T00:00:00Z"}) + "\n"


def test_of_an_outsiders_snapshot_only_their_own_lines_wait(project):
    maintainer, outsider = project.maintainer, project.outsider
    maintainer.write(".beads/issues.jsonl", record(1, "Kept") + record(2, "Original"))
    maintainer.commit()
    outsider.git("pull", "-q", maintainer.path, "main")
    outsider.write(".beads/issues.jsonl", record(1, "Kept") + record(2, "Vandalised", day=2))
    project.pull_request()
    maintainer.git("checkout", "-q", "pr")  # before bd has seen the team's own lines
    for line in (["import"], ["import", "-i", ".beads/issues.jsonl"], ["init"], ["sync", "--import-only"]):
        maintainer.bd(*line)
    assert titles(maintainer) == ["Kept", "Original", "Ours"]
    assert "held aside" in maintainer.fails("sync", "--flush-only")["error"]
    with (maintainer.path / ".beads/issues.jsonl").open("a") as file:
        file.write(record(3, "By hand"))
    assert titles(maintainer) == ["By hand", "Kept", "Original", "Ours"]


def test_a_team_that_never_syncs_reads_each_others_branches(world):
    left, right = world.team(2, synced=False)
    left.git("checkout", "-qb", "feature")
    left.create("On a branch")
    left.commit()
    left.git("push", "-q", "origin", "feature")
    right.git("fetch", "-q")
    right.git("checkout", "-q", "feature")
    assert (titles(right), right.run("list").err) == (["On a branch"], "")


def test_a_default_branch_of_any_name_counts(world):
    (first,) = world.team(1, synced=False)
    first.git("push", "-q", "origin", "main:stable")
    world.remote.git("symbolic-ref", "HEAD", "refs/heads/stable")
    second = world.clone(world.remote, "second")
    first.create("Pulled from a peer")
    first.commit()
    second.git("pull", "-q", first.path, "main")
    assert titles(second) == ["Pulled from a peer"]


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_a_forks_confirmation_is_provisional_here(project, is_confirmed):
    maintainer, bead = project.maintainer, project.bead
    offset = -60_000_000 if is_confirmed else 60_000_000  # in either case the team's claim should win
    assert project.outsider.tracker("stranger", clock=Clock(offset)).claim(bead).claim.confirmed
    maintainer.bd("--actor", "ana", "update", bead, "--claim", env={"BD_NO_PUSH": str(not is_confirmed)})
    project.pull_request(("note", bead, "Tried it"))
    maintainer.commit()
    maintainer.git("merge", "-q", "--no-edit", "pr")
    maintainer.bd("sync")
    for clone in (maintainer, project.world.clone(project.remote, "fresh")):
        assert (clone.show(bead)["assignee"], clone.show(bead)["notes"]) == ("ana", "Tried it")
    assert maintainer.json("doctor")["overall_ok"]


def test_a_teammate_who_spells_the_remote_another_way_confirms_for_all(project):
    teammate = project.teammate
    teammate.git("config", f"url.{project.remote.path}.insteadOf", "work:beads")
    teammate.git("remote", "set-url", "origin", "work:beads")
    teammate.bd("sync")
    assert teammate.tracker("bo").claim(project.bead).claim.confirmed
    project.maintainer.bd("sync", "--no-push")
    assert project.maintainer.show(project.bead)["claim"]["state"] == "confirmed"


def test_a_copy_without_the_shared_branch_does_not_undo_finished_work(project, world):
    maintainer, teammate, bead = project.maintainer, project.teammate, project.bead
    teammate.bd("sync")
    teammate.bd("--actor", "early", "update", bead, "--claim", env={"BD_NO_PUSH": "true"})
    maintainer.bd("--actor", "winner", "update", bead, "--claim")
    maintainer.bd("--actor", "winner", "close", bead)
    teammate.commit()
    maintainer.commit()
    maintainer.git("pull", "-q", "--no-rebase", "--no-edit", teammate.path, "main")
    shown = world.clone(maintainer, "copy").show(bead)
    assert (shown["status"], shown["assignee"]) == ("closed", "winner")
