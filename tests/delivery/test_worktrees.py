"""A worktree for each bead, and what has gone wrong with those in other tools."""

import shutil

import pytest

from tests.delivery.scenes import Job, done, land, push_to_main, shop
from tests.support import finish
from tests.tracker.helpers import posix_only, script, titles

pytestmark = posix_only


def leftovers(clone):
    return (
        clone.git("branch", "--list", "bd/*"),
        len(clone.git("worktree", "list").splitlines()),
        clone.json("list", "-s", "in_progress"),
    )


def test_many_starts_at_once_each_get_their_own_though_gits_config_is_locked(clone):
    beads = [clone.create(f"Part {number}") for number in range(8)]
    clone.write(".git/config.lock", "")
    starts = [
        clone.spawn("start", *([bead] if number < 2 else []), "--worktree", "--json")
        for number, bead in enumerate(beads[:2])
    ]
    results = [finish(process).json for process in starts]
    results += [finish(process).json for process in [clone.spawn("start", "--worktree", "--json") for _ in range(6)]]
    assert sorted(result["id"] for result in results) == sorted(beads)
    for key in ("path", "branch", "slot"):
        assert len({result["worktree"][key] for result in results}) == 8


def test_a_start_that_is_refused_leaves_nothing(world):
    first, second = shop(world, 2)
    bead = Job(first, actor="ana").id
    assert second.fails("start", bead, "--worktree")["code"] == "already_claimed"
    assert second.fails("start", second.create("Other"), "--worktree", "--mode", "nap")["code"] == "invalid_input"
    assert leftovers(second)[:2] == ("", 1)


def test_work_begins_at_the_remotes_tip_or_says_that_it_may_be_stale(world, clone):
    clone.git("push", "-q", "origin", "main:trunk")
    world.remote.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    behind = world.clone(world.remote, "behind")
    push_to_main(world, {"src/new.py": "new"})
    tip = world.remote.git("rev-parse", "trunk")
    assert Job(behind).tree.git("rev-parse", "HEAD") == tip != behind.git("rev-parse", "trunk")
    behind.git("remote", "set-url", "origin", world.root / "nowhere")
    (notice,) = Job(behind).started["notices"]
    assert f"begins at {tip[:10]}, which may be stale" in notice


def test_a_plain_push_from_a_worktree_cannot_move_main(world, clone):
    clone.git("config", "push.default", "upstream")
    clone.git("config", "branch.autoSetupMerge", "always")
    before = world.remote.git("rev-parse", "main")
    Job(clone).edit({"src/a.py": "a"}).tree.git("push", check=False)
    assert world.remote.git("rev-parse", "main") == before


def test_no_branch_or_folder_that_exists_is_reused_and_any_id_gets_a_valid_name(world, clone):
    clone.git("branch", "bd/t-a")
    theirs = world.folder("clone0.worktrees/t-a").write("notes.txt", "mine")
    job = Job(clone, "Work", "--id", "t-a")
    assert (job.branch, job.tree.path.name, theirs.read_text()) == ("bd/t-a-2", "t-a-2", "mine")
    clone.bd("import", "-", stdin='{"id":"-x/../y~ z.lock","title":"Odd"}')
    assert clone.json("start", "--worktree", "--", "-x/../y~ z.lock")["worktree"]["branch"].startswith("bd/x")


def test_tidying_keeps_whatever_exists_nowhere_else(clone):
    edited, untracked, committed, held, idle = (Job(clone, f"Part {number}") for number in range(5))
    edited.edit({"src/base.py": "edited"}, commit=False)
    untracked.edit({"src/new.py": "new"}, commit=False)
    committed.edit({"src/new.py": "new"})
    for job in (edited, untracked, committed, idle):
        job.tree.bd("close", job.id, "--wontfix")
    kept = {one["path"]: one["kept"] for one in clone.json("worktree", "remove")}
    reasons = [kept[str(job.tree.path)] for job in (edited, untracked, committed, held, idle)]
    assert [
        word in reason for word, reason in zip(["base.py", "new.py", "1 commit", "holds"], reasons, strict=False)
    ] == [True] * 4
    assert [job.tree.path.exists() for job in (edited, untracked, committed, held, idle)] == [True] * 4 + [False]
    assert clone.fails("worktree", "remove", untracked.id)["code"] == "worktree_in_use"
    saved = clone.json("worktree", "remove", untracked.id, "--force")["saved"]
    assert clone.git("show", f"{saved}:src/new.py") == "new"
    assert [(row["is_main"], row["branch"]) for row in clone.json("worktree", "list")][:1] == [(True, "main")]


@pytest.mark.parametrize("actors", [(None, None), ("ana", "bo")])
@pytest.mark.parametrize("how", ["by hand", "with git"])
def test_work_resumes_on_its_branch_after_its_worktree_is_deleted(clone, how, actors):
    job = Job(clone, actor=actors[0]).edit({"src/a.py": "half"})
    job.tree.bd("note", job.id, "Half way", env=job.env)
    shutil.rmtree(job.tree.path) if how == "by hand" else clone.git("worktree", "remove", "--force", job.tree.path)
    again = Job(clone, bead=job.id, actor=actors[1])
    assert (again.branch, (again.tree.path / "src/a.py").read_text()) == (job.branch, "half")
    assert again.started["bead"]["notes"] == "Half way"
    assert land(clone, again.close().id)[0] == {job.id: "landed"}


def test_starting_again_returns_to_the_same_worktree_and_a_claim_moves_into_a_new_one(clone):
    bead = clone.create("Work")
    clone.bd("start", bead)
    job = Job(clone, bead=bead)
    assert Job(clone, bead=bead).started["worktree"] == job.started["worktree"]
    assert job.tree.json("show", "--current")[0]["id"] == bead
    assert "lost" not in clone.run("ready").err
    assert Job(clone, "Other").tree.fails("start", bead, "--worktree")["code"] == "already_claimed"


def test_whoever_opened_a_worktree_can_close_from_where_they_stand_and_its_code_is_what_is_checked(clone):
    job = Job(clone).edit({"src/a.py": "use nothing\n"})
    assert clone.fails("close", job.id)["code"] == "evidence_missing"
    job.edit({"src/a.py": "use greet\n"})
    clone.bd("close", job.id)
    assert land(clone)[0] == {job.id: "landed"}
    assert clone.run("ready").err == ""


def test_ignored_files_and_setup_serve_work_and_landing_and_are_never_committed(world):
    (clone,) = shop(world, config="worktree.copy: [.env]\nsetup: cp .env ready.made")
    clone.write(".env", "def secret\n")
    job = Job(clone)
    assert (job.tree.path / "ready.made").exists()
    job.edit({"src/a.py": "a"}, commit=False).close()
    assert land(clone, env={"DURING_GATE": f"cp ready.made {world.root}/seen"})[0] == {job.id: "landed"}
    assert (world.root / "seen").exists()
    assert ".env" not in world.remote.git("ls-tree", "-r", "--name-only", "main")

    (clone.path / ".env").unlink()
    assert clone.fails("start", clone.create("Next"), "--worktree")["code"] == "setup_failed"
    assert leftovers(clone) == ("", 1, [])


def test_worktrees_are_out_of_the_main_checkouts_way_and_removal_follows_no_link(clone):
    package = clone.write("packages.made/kept.py", "kept")
    job = Job(clone)
    assert clone.path not in job.tree.path.parents
    (job.tree.path / "packages.made").symlink_to(package.parent)
    land(clone, job.edit({"src/a.py": "a"}).close().id)
    assert (job.tree.path.exists(), package.read_text()) == (False, "kept")


def test_a_landed_worktree_goes_with_its_submodule_and_its_log_and_the_caller_is_told(world, clone):
    library = world.project("library")
    clone.git("config", "--global", "protocol.file.allow", "always")
    clone.git("submodule", "add", "-q", library.path, "vendor")
    clone.commit()
    clone.git("push", "-q")
    job = Job(clone).edit({"src/a.py": "a"})
    job.tree.git("submodule", "update", "-q", "--init")
    job.close().tree.create("Filed in the worktree")
    result = finish(job.tree.spawn("land"))
    assert (result.code, f"go to {clone.path}" in result.err, job.tree.path.exists()) == (0, True, False), result
    assert "Filed in the worktree" in titles(clone)
    assert clone.git("branch", "--list", "bd/*") == ""


def test_a_worktree_that_cannot_be_removed_is_no_failure_and_the_stash_is_not_touched(clone):
    clone.write("src/base.py", "mine")
    clone.git("stash", "-q")
    job = done(clone, {"src/a.py": "a"})
    clone.git("worktree", "lock", job.tree.path)
    _, report = land(clone)
    assert (report["ok"], report["worktrees"][0]["kept"]) == (True, "it is locked")
    assert len(clone.git("stash", "list").splitlines()) == 1
    assert "stash" in clone.bd("start", clone.create("Next"), "--worktree")


def test_a_start_says_when_a_blockers_code_has_not_landed(clone):
    first = done(clone, {"src/a.py": "def a"})
    early, late = (clone.create(title, "--deps", first.id) for title in ("Early", "Late"))
    assert "has not landed" in Job(clone, bead=early).started["notices"][0]
    assert [bead["id"] for bead in land(clone)[1]["ready"]] == [late]
    job = Job(clone, bead=late)
    assert (job.started["notices"], job.started["absent_code"], (job.tree.path / "src/a.py").exists()) == ([], [], True)


@pytest.mark.parametrize("on_main", [False, True])
def test_a_handoff_offers_to_push_the_code_and_the_next_holder_gets_it(world, on_main):
    first, second = shop(world, 2)
    bead = first.create("Work")
    tree = first if on_main else Job(first, bead=bead).tree
    tree.bd("start", bead)
    tree.write("src/a.py", "committed")
    tree.commit()
    tree.write("src/b.py", "not committed")
    head = first.git("rev-parse", "main")
    assert f"bd handoff {bead} --push" in tree.run("handoff", bead, "--next", "Finish b").err
    assert tree.json("handoff", bead, "--push")["code"]["pushed"]
    assert (first.git("rev-parse", "main"), world.remote.git("show", "main:src/a.py", check=False)) == (head, "")

    second.bd("sync")
    assert "--worktree" in second.bd("start", bead, "--actor", "bo")
    job = Job(second, bead=bead, actor="bo")
    assert [(job.tree.path / "src" / name).read_text() for name in ("a.py", "b.py")] == ["committed", "not committed"]
    assert job.started["handoff"]["next"] == "Finish b"
    assert land(second, job.close().id)[0] == {bead: "landed"}
    assert world.remote.git("show", "main:src/a.py", "main:src/b.py") == "committednot committed"


def test_a_handoff_pushes_no_secret_and_keeps_the_bead_if_the_push_fails(world, clone):
    job = Job(clone).edit({"settings.py": "key = 'ghp_" + "a1B2c3D4e" * 4 + "'"}, commit=False)
    assert job.tree.fails("handoff", job.id, "--next", "More", "--push")["code"] == "secret"
    job.edit({"settings.py": "key = None"}, commit=False)
    script(world.remote, "hooks/update", '[ "$1" = refs/heads/beads-log ]')
    assert job.tree.fails("handoff", job.id, "--next", "More", "--push")["code"] == "push_refused"
    assert clone.show(job.id)["status"] == "in_progress"


def test_upstreams_plain_worktrees(clone):
    made = clone.json("worktree", "create", "inside/one")
    assert made == {"path": str(clone.path / "inside/one"), "branch": "one"}
    assert "inside" not in clone.git("status", "--porcelain")
    assert clone.json("worktree", "info") == {"is_worktree": False}
    assert clone.json("-C", "inside/one", "worktree", "info")["main_repo"] == str(clone.path)
    assert clone.json("worktree", "remove", "inside/one") == {"removed": made["path"]}
    assert clone.fails("worktree", "remove", ".", "--force")["code"] == "worktree_in_use"
