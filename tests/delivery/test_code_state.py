"""Where a closed bead's code is, however it got there."""

import pytest

from tests.delivery.scenes import Job, done, land, push_to_main, shop, state
from tests.tracker.helpers import posix_only

pytestmark = posix_only


def unlanded(folder):
    return [bead["id"] for bead in folder.json("list", "--unlanded")]


def test_from_uncommitted_to_landed(clone):
    job = done(clone, {"src/a.py": "a"}, commit=False)
    assert (state(clone, job.id), unlanded(clone)) == ("uncommitted", [job.id])
    job.tree.commit()
    assert state(clone, job.id) == "committed"
    assert f"committed on branch {job.branch}" in clone.bd("show", job.id)
    assert f"bd land {job.id}" in job.tree.run("check").err
    assert [one["id"] for one in clone.json("audit")["unlanded"]] == [job.id]
    clone.tracker().land(job.id)
    assert (state(clone, job.id), unlanded(clone), "unlanded" in clone.json("audit")) == ("landed", [], False)
    clone.bd("check")


@pytest.mark.parametrize("commit", [True, False])
def test_code_that_was_thrown_away_is_lost(clone, commit):
    job = done(clone, {"src/a.py": "a"}, commit=commit)
    clone.git("worktree", "remove", "--force", job.tree.path)
    clone.git("branch", "-qD", job.branch)
    assert (state(clone, job.id), unlanded(clone)) == ("lost", [job.id])


def test_code_in_another_clone_is_not_lost_and_lands_once_it_is_pushed(world):
    first, second = shop(world, 2)
    job = done(first, {"src/a.py": "a"})
    first.bd("sync")
    assert (land(second)[0], state(second, job.id)) == ({job.id: "elsewhere"}, "committed")
    job.tree.git("push", "-q", "origin", job.branch)
    assert land(second)[0] == {job.id: "landed"}
    assert world.remote.git("branch", "--list", "bd/*") == ""
    assert (land(first)[0], job.tree.path.exists()) == ({job.id: "already_landed"}, False)


@pytest.mark.parametrize("same_file", [False, True], ids=["apart", "in a file that main changed"])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_merge_by_hand_counts_and_is_never_applied_twice(world, clone, how, same_file):
    job = Job(clone).edit({"src/base.py": "def greet\n1\n2\n3\n4\n5\nmine\n"}).edit({"src/b.py": "b"}).close()
    job.tree.git("push", "-q", "origin", job.branch)
    host = push_to_main(
        world, {"src/base.py": "def greet\ntheirs\n2\n3\n4\n5\nend\n"} if same_file else {"src/c.py": "c"}
    )
    theirs = f"origin/{job.branch}"
    if how == "rebase":
        host.git("cherry-pick", f"main..{theirs}")
    else:
        host.git("merge", "-q", "--no-edit", *(["--squash"] if how == "squash" else []), theirs)
    host.commit("Merged on the host")
    host.write("src/base.py", "def greet\nrewritten since\n")
    host.write("src/b.py", "rewritten since")
    host.commit()
    host.git("push", "-q", "origin", "main", f":{job.branch}")
    clone.bd("sync")
    tip = world.remote.git("rev-parse", "main")
    if how != "rebase" or not same_file:  # that one is known only where its commits are
        assert state(world.clone(world.remote, "fresh"), job.id) == "landed"
    clone.git("fetch", "-q")
    assert (state(clone, job.id), unlanded(clone)) == ("landed", [])
    assert (land(clone, job.id)[0], world.remote.git("rev-parse", "main")) == ({job.id: "already_landed"}, tip)


def test_work_on_main_itself_has_landed_once_it_is_pushed(clone):
    bead = clone.create("Work")
    clone.bd("start", bead)
    clone.write("src/a.py", "a")
    clone.bd("close", bead)
    clone.write("src/a.py", "touched up")
    clone.commit()
    clone.bd("sync")
    assert (state(clone, bead), clone.run("check").code) == ("committed", 0)
    clone.git("push", "-q")
    assert state(clone, bead) == "landed"


def test_a_close_with_no_code_has_no_state(clone):
    clone.bd("close", bead := clone.create("Dropped"), "--wontfix")
    assert ("code" in clone.show(bead), unlanded(clone)) == (False, [])
