"""`bd land`, and what has gone wrong in other merge queues."""

import os
import shutil
import signal
import subprocess

import pytest

from tests.delivery.scenes import Job, done, land, on_main, push_to_main, shop, state
from tests.support import finish
from tests.tracker.helpers import posix_only, script

pytestmark = posix_only

RENAMED = {"src/base.py": "def welcome\n1\n2\n3\n4\n5\nend\n"}


def once(world, command):
    return {"DURING_GATE": f"mkdir {world.root}/once 2>/dev/null && {{ {command}; }}; true"}


def trailers(world):
    return world.remote.git("log", "--format=%(trailers:key=Bead,valueonly)", "main").split()


def test_changes_that_pass_apart_and_fail_together(world, clone):
    rename, call = done(clone, RENAMED), done(clone, {"src/b.py": "use greet\n"})
    assert land(clone)[0] == {rename.id: "landed", call.id: "reopened"}
    assert (on_main(world.remote, "src/b.py"), trailers(world)) == ("", [rename.id])

    briefing = clone.bd("start", call.id, "--worktree")
    assert "greet is not defined" in briefing
    call.tree.commit()
    call.tree.git("pull", "-q", "--rebase", "origin", "main")
    call.edit({"src/b.py": "use welcome\n"}).close()
    assert land(clone, call.id)[0] == {call.id: "landed"}
    assert on_main(world.remote, "src/b.py") == "use welcome"
    assert (clone.git("branch", "--list", "bd/*"), clone.json("worktree", "list")[1:]) == ("", [])


@pytest.mark.parametrize(("method", "commits", "merges"), [("rebase", 2, 0), ("squash", 1, 0), ("merge", 3, 1)])
def test_each_method(world, method, commits, merges):
    (clone,) = shop(world, config=f"land.method: {method}")
    job = Job(clone).edit({"src/a.py": "a"}).edit({"src/b.py": "b"}).close()
    push_to_main(world, {"src/c.py": "c"})
    before = world.remote.git("rev-parse", "main")
    assert land(clone, "--dry-run")[0] == {job.id: "would_land"}
    assert world.remote.git("rev-parse", "main") == before
    land(clone)
    counts = [world.remote.git("rev-list", "--count", *flags, f"{before}..main") for flags in ([], ["--merges"])]
    assert counts == [str(commits), str(merges)]
    assert world.remote.git("show", *(f"main:src/{name}.py" for name in "abc")) == "abc"
    assert set(trailers(world)) == {job.id}
    assert clone.show(job.id)["code"]["commit"] == world.remote.git("rev-parse", "main")


def test_a_batch_runs_each_gate_once_and_splits_to_find_the_bad_one(world, clone):
    jobs = [done(clone, {f"src/{number}.py": "fine"}) for number in range(4)]
    runs = world.root / "runs"
    land(clone, *(job.id for job in jobs[:3]), env={"COUNT_RUNS": str(runs)})
    assert len(runs.read_text().splitlines()) == 1
    bad, last = done(clone, {"src/bad.py": "use greet\n"}), done(clone, {"src/last.py": "fine"})
    push_to_main(world, RENAMED)
    assert land(clone)[0] == {jobs[3].id: "landed", bad.id: "reopened", last.id: "landed"}


def test_a_push_during_the_gates_means_new_gates_and_a_late_commit_stays_on_its_branch(world, clone):
    job = done(clone, {"src/b.py": "use greet\n"})
    other = push_to_main(world, {"src/c.py": "c"})
    other.write("src/base.py", RENAMED["src/base.py"])
    other.commit()
    assert land(clone, env=once(world, f"git -C {other.path} push -q"))[0] == {job.id: "reopened"}

    good = done(clone, {"src/d.py": "d"}).edit({"src/late.py": "late"})
    statuses, report = land(clone)
    assert (statuses, on_main(world.remote, "src/late.py")) == ({good.id: "landed"}, "")
    assert "1 commit" in report["worktrees"][0]["kept"]
    assert clone.git("show", f"{good.branch}:src/late.py") == "late"


def test_a_main_that_never_stands_still_is_tried_a_bounded_number_of_times(world, clone, monkeypatch):
    monkeypatch.setattr("bd.delivery.landing._MOST_RACES", 2)
    job, other = done(clone, {"src/a.py": "a"}), push_to_main(world, {"src/c.py": "c"})
    busy = {"DURING_GATE": f"cd {other.path} && git commit -qm more --allow-empty && git push -q"}
    assert land(clone, env=busy)[0] == {job.id: "refused"}
    assert clone.show(job.id)["status"] == "closed"


def test_a_conflict_goes_back_with_its_files_and_half_settled_ones_are_refused(world, clone):
    job, fine = done(clone, {"src/base.py": "def greet\nmine\n"}), done(clone, {"src/a.py": "a"})
    push_to_main(world, {"src/base.py": "def greet\ntheirs\n"})
    statuses, report = land(clone, "--actor", "lander")
    assert statuses == {job.id: "reopened", fine.id: "landed"}
    assert "src/base.py" in report["beads"][0]["reason"]
    assert "Did not land" in clone.bd("agent", "inbox")

    Job(clone, bead=job.id).tree.commit()
    job.tree.git("merge", "origin/main", check=False)
    job.tree.commit("with the markers")
    assert "conflict markers in src/base.py" in land(clone, job.close().id)[1]["beads"][0]["reason"]

    Job(clone, bead=job.id).edit({"src/base.py": "def greet\nboth\n"}).close()
    job.tree.commit()
    job.tree.git("rebase", "origin/main", check=False)
    assert "rebase is under way" in land(clone, job.id)[1]["beads"][0]["reason"]
    job.tree.git("rebase", "--abort")
    assert (land(clone, job.id)[0], on_main(world.remote, "src/base.py")) == ({job.id: "landed"}, "def greet\nboth")


def test_a_refused_push_is_not_retried_and_changes_nothing(world, clone):
    job, calls = done(clone, {"src/a.py": "a"}), world.root / "calls"
    script(
        world.remote,
        "hooks/update",
        f'[ $1 != refs/heads/main ] || {{ echo >> {calls}; echo "main is protected" >&2; exit 1; }}',
    )
    before = clone.git("for-each-ref", "refs/heads")
    _, report = land(clone)
    assert (report["code"], "main is protected" in report["error"], calls.read_text()) == ("push_refused", True, "\n")
    assert (clone.git("for-each-ref", "refs/heads"), state(clone, job.id)) == (before, "committed")
    clone.git("remote", "set-url", "origin", world.root / "nowhere")
    assert clone.fails("land")["code"] == "remote_unreachable"


def test_a_target_that_is_not_there_and_a_gate_that_hangs(world):
    (clone,) = shop(world)
    job = done(clone, {"src/a.py": "a"})
    assert clone.fails("land", env={"BD_LAND_TARGET": "release"})["code"] == "no_target"
    config = (clone.path / ".beads/config.yaml").read_text()
    push_to_main(
        world,
        {".beads/config.yaml": config.replace("sh gate.sh", "{run: 'test ! -e src/a.py || sleep 60', timeout: 1}")},
    )
    assert "ran out of time" in land(clone)[1]["beads"][0]["reason"]
    assert clone.git("show", f"{job.branch}:src/a.py") == "a"


def test_with_no_remote_the_checkout_moves_whole_or_not_at_all(world):
    (repo,) = shop(world, remote=False)
    job = done(repo, {"src/a.py": "a"})
    repo.write("src/a.py", "in the way")
    repo.write("src/base.py", "def greet\nunsaved")
    before = repo.git("rev-parse", "main")
    assert (land(repo)[1]["code"], repo.git("rev-parse", "main")) == ("push_refused", before)
    (repo.path / "src/a.py").unlink()
    assert "local main. Nothing was pushed" in repo.bd("land")
    assert repo.git("status", "--porcelain", "src") == "M src/base.py"
    assert ((repo.path / "src/a.py").read_text(), repo.show(job.id)["code"]["local"]) == ("a", True)
    repo.git("checkout", "-qb", "elsewhere")
    land(repo, done(repo, {"src/b.py": "b"}).id)
    assert (on_main(repo, "src/b.py"), (repo.path / "src/b.py").exists()) == ("b", False)


@pytest.mark.parametrize("when", ["in a commit", "in a gate", "after the push"])
def test_a_killed_landing_lands_once_when_it_is_run_again(world, clone, when):
    job, pid = done(clone, {"src/a.py": "a"}), world.root / "pid"
    kill = f"mkdir {world.root}/once 2>/dev/null && kill -9 $(cat {pid}); true"
    if when == "in a commit":
        script(clone, ".git/hooks/commit-msg", kill)
    elif when == "after the push":
        script(world.remote, "hooks/post-update", f"[ $1 != refs/heads/main ] || {{ {kill}; }}")
    process = clone.spawn("land", env={"DURING_GATE": kill} if when == "in a gate" else {})
    pid.write_text(str(process.pid))
    assert finish(process).code == -signal.SIGKILL
    assert land(clone)[0] == {job.id: "already_landed" if when == "after the push" else "landed"}
    assert trailers(world) == [job.id]
    assert (clone.show(job.id)["code"]["commit"], job.tree.path.exists()) == (
        world.remote.git("rev-parse", "main"),
        False,
    )


def test_the_users_edits_and_unpushed_commit_are_neither_published_nor_touched(world, clone):
    clone.write("src/unpushed.py", "mine")
    clone.commit()
    side = clone.worktree("by-hand")
    bead = side.create("Work on a branch made by hand")
    side.bd("start", bead)
    side.write("src/a.py", "a")
    side.commit()
    side.bd("close", bead)
    clone.write("src/staged.py", "staged")
    clone.git("add", "src")
    clone.write("src/base.py", "unstaged")
    before = clone.git("status", "--porcelain", "src"), clone.git("rev-parse", "HEAD")
    assert land(clone, bead)[0] == {bead: "landed"}
    assert world.remote.git("ls-tree", "--name-only", "main:src").split() == ["a.py", "base.py"]
    assert (clone.git("status", "--porcelain", "src"), clone.git("rev-parse", "HEAD")) == before
    assert side.path.exists()


def test_nothing_that_changes_no_code_counts_as_delivered(clone):
    empty, undone, log_only = Job(clone), Job(clone).edit({"src/a.py": "a"}), Job(clone)
    undone.tree.git("rm", "-q", "src/a.py")
    dropped = Job(clone).edit({"src/b.py": "b"}).close("--wontfix")
    for job in (undone, log_only):
        job.tree.commit()
    beads = [job.close().id for job in (empty, undone, log_only)] + [dropped.id]
    statuses, report = land(clone, *beads)
    assert (statuses, report["ok"]) == (dict.fromkeys(beads, "no_code"), False)
    assert land(clone, open_bead := clone.create("Open"))[0] == {open_bead: "refused"}


def test_a_dependent_lands_after_its_blocker_or_not_at_all(world, clone):
    blocker = Job(clone).edit({"src/a.py": "def a\n"}).close("--waive", "No time")
    dependent = done(clone, {"src/b.py": "b"}, "--deps", blocker.id)
    assert land(clone)[0] == {blocker.id: "needs_review", dependent.id: "waiting"}
    assert clone.fails("review", blocker.id, "--approve")["code"] == "own_work"
    clone.bd("review", blocker.id, "--approve", "--actor", "reviewer")
    assert land(clone, dependent.id)[0] == {dependent.id: "waiting"}
    land(clone, dependent.id, blocker.id)
    assert trailers(world) == [dependent.id, blocker.id]


def test_beads_that_were_stacked_on_one_branch_each_land_their_own(world, clone):
    side, beads = clone.worktree("stack"), []
    for name in "ab":
        beads.append(side.create(f"Add {name}"))
        side.bd("start", beads[-1])
        side.write(f"src/{name}.py", name)
        side.commit()
        side.bd("close", beads[-1])
    assert land(clone, beads[1])[0] == {beads[1]: "waiting"}
    assert [land(clone, bead)[0] for bead in beads] == [{bead: "landed"} for bead in beads]
    assert trailers(world) == beads[::-1]


def test_a_red_main_is_named_once_and_the_bead_that_mends_it_lands(world, clone):
    jobs = [done(clone, {f"src/{number}.py": "fine"}) for number in range(3)]
    push_to_main(world, {"src/broken.py": "use missing\n"})
    result = clone.run("land")
    assert (result.code, result.out.count("missing is not defined")) == (1, 1)
    assert [clone.show(job.id)["status"] for job in jobs] == ["closed"] * 3
    jobs.append(done(clone, {"src/mend.py": "def missing\n"}))
    assert land(clone)[0] == {job.id: "landed" for job in jobs}


def test_a_gate_that_fails_once_is_tried_once_more_and_both_runs_stay_on_record(world):
    (clone,) = shop(world)
    job = done(clone, {"src/a.py": "a"})
    _, report = land(clone, env={"DURING_GATE": f"! mkdir {world.root}/once || echo 'use luck' > src/luck.made"})
    assert (report["beads"][0]["status"], "failed and then passed" in report["beads"][0]["reason"]) == ("landed", True)
    assert [run["status"] for run in clone.tracker().get(job.id).facts("landing")[0]["runs"]] == ["fail", "pass"]


def test_two_commands_and_two_clones_at_once_land_each_bead_once(world):
    first, second = shop(world, 2)
    jobs = [done(clone, {f"src/{number}.py": "fine"}) for number, clone in enumerate([first, second] * 2)]
    jobs[0].tree.git("push", "-q", "origin", jobs[0].branch)
    first.bd("sync")
    processes = [clone.spawn("land", env={"DURING_GATE": "sleep 0.5"}) for clone in (first, first, second)]
    first.create("Writes go on meanwhile")
    assert [finish(process).code for process in processes] == [0, 0, 0]
    assert sorted(trailers(world)) == sorted(job.id for job in jobs)


@pytest.mark.parametrize(
    ("hook", "body", "words"),
    [
        ("pre-commit", "echo 'style is off'; exit 1", "style is off"),
        ("pre-commit", "echo tidy > src/a.py; git add src", "hook changed src/a.py"),
        ("commit-msg", "echo 'no ticket' >&2; exit 1", "no ticket"),
        ("pre-push", "echo 'not on Fridays' >&2; exit 1", "not on Fridays"),
    ],
)
def test_the_projects_hooks_have_their_say(world, clone, hook, body, words):
    job = done(clone, {"src/a.py": "a"}, commit=False)
    script(clone, f".git/hooks/{hook}", body)
    result = clone.run("land")
    assert (result.code, words in result.out + result.err) == (1, True), result
    assert (on_main(world.remote, "src/a.py"), state(clone, job.id)) == ("", "uncommitted")


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_commits_are_the_users_and_signed_and_gates_get_none_of_gits_variables(world, clone):
    job = Job(clone)
    job.tree.write("src/a.py", "a")
    job.tree.git("add", "src")
    job.tree.git("commit", "-qm", "Add a\n\n# Why\nBecause", "--author", "Agent <agent@example.com>")
    job.close()
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", world.root / "key"], check=True)
    for name, value in (("commit.gpgSign", "true"), ("gpg.format", "ssh"), ("user.signingKey", world.root / "none")):
        clone.git("config", name, value)
    assert land(clone)[0] == {job.id: "refused"}
    clone.git("config", "user.signingKey", world.root / "key")
    seen = world.root / "seen"
    land(clone, env={"GIT_INDEX_FILE": os.devnull, "DURING_GATE": f"env > {seen}"})
    commit = world.remote.git("cat-file", "commit", "main")
    assert [part in commit for part in ("author Agent", "committer tester", "gpgsig", "# Why\nBecause")] == [True] * 4
    assert "GIT_INDEX_FILE" not in seen.read_text()


def test_the_gates_and_rules_are_the_targets(world, clone):
    config = (clone.path / ".beads/config.yaml").read_text()
    loosened = config.replace("sh gate.sh", "sh gate.sh || true") + "land.review: never\n"
    job = done(clone, {".beads/config.yaml": loosened, "src/a.py": "use nothing\n"})
    assert land(job.tree, job.id)[0] == {job.id: "needs_review"}
    clone.bd("review", job.id, "--approve", "--actor", "careless")
    assert land(job.tree, job.id)[0] == {job.id: "reopened"}


def test_a_pass_that_needed_an_ignored_file_fails_and_names_it(clone):
    job = done(clone, {"src/a.py": "use helper\n", "src/helper.made": "def helper\n"})
    assert "src/helper.made" in land(clone, job.id)[1]["beads"][0]["reason"]


def test_only_the_content_that_was_proved_lands(world, clone):
    job = done(clone, {"src/a.py": "proved"}, commit=False).edit({"src/a.py": "changed since"}, commit=False)
    assert "no longer as they were proved" in land(clone, job.id)[1]["beads"][0]["reason"]
    job.edit({"src/a.py": "proved"}).edit({"src/a.py": "changed since"})
    land(clone, job.id)
    assert on_main(world.remote, "src/a.py") == "proved"


def test_under_always_an_approval_outlasts_a_rebase(world):
    (clone,) = shop(world, config="land.review: always")
    job = done(clone, {"src/a.py": "a"})
    assert land(clone, job.id)[0] == {job.id: "needs_review"}
    clone.bd("review", job.id, "--approve", "--actor", "reviewer")
    push_to_main(world, {"src/c.py": "c"})
    job.tree.commit()
    job.tree.git("pull", "-q", "--rebase", "origin", "main")
    assert (land(clone, job.id)[0], job.tree.path.exists()) == ({job.id: "landed"}, False)
