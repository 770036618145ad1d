"""What is ready can be claimed, and what is held can be worked on, whatever happened to it before."""

import pytest

from tests.everyday.helpers import add, call_tool, ids


def play(repo, steps):
    """Each step is an actor and then a command, which is run on `t-job`."""
    for step in steps.split("; "):
        actor, command, *flags = step.split()
        repo.bd("--actor", actor, command, "t-job", *flags)


@pytest.fixture
def held(repo):
    add(repo, "job")
    play(repo, "ana start")
    return repo


@pytest.mark.parametrize(
    "steps",
    [
        "ana close; lead reopen",
        "ana close; ana reopen",
        "ana close --wontfix; lead update --status open",
        "ana update --status closed; lead reopen",
        "ana close; lead reopen; cy start; cy close; lead reopen",
        "ana close; lead delete --force; lead restore; lead reopen",
        "ana close; lead update --status deferred; lead undefer",
        "ana close; lead update --status blocked; lead reopen",
        "ana reopen",
        "lead reopen --force",
        "ana update --status open",
        "ana update --assignee=",
        "ana handoff --next Continue",
        "ana defer; lead undefer",
        "ana defer --until 2001-01-01",
        "ana update --defer 2099-01-01; lead update --defer=",
        "ana update --status blocked; lead update --status open",
    ],
)
def test_work_that_is_ready_again_can_be_claimed_by_another(held, steps):
    play(held, steps)
    assert ids(held, "--actor", "bo", "ready") == {"t-job"}
    assert ids(held, "--actor", "bo", "ready", "--claim") == {"t-job"}
    play(held, "bo close")


def test_reopening_clears_the_assignee(held):
    play(held, "ana close; lead reopen")
    assert not held.show("t-job").get("assignee")


def test_a_restored_bead_is_its_holders_again(held):
    play(held, "lead delete --force; lead restore")
    assert [bead.id for bead in held.tracker("ana").held()] == ["t-job"]
    assert held.fails("--actor", "bo", "start", "t-job")["code"] == "already_claimed"
    play(held, "ana start; ana close")


def test_deleting_a_blocker_frees_its_waiter_until_it_is_restored(held):
    add(held, "next", deps=["t-job"])
    play(held, "lead delete --force")
    assert ids(held, "ready") == {"t-next"}
    play(held, "lead restore")
    assert ids(held, "ready") == set()


@pytest.mark.parametrize("reopening", ["lead reopen", "lead update --status open", "lead reopen; bo start"])
@pytest.mark.parametrize("command", ["prime", "ready"])
def test_the_holder_hears_of_a_reopening(held, reopening, command):
    play(held, f"ana close; {reopening}")
    bystander, holder = (held.run("--actor", actor, command) for actor in ("cy", "ana"))
    assert "t-job was reopened" in holder.out + holder.err
    assert "was reopened" not in bystander.out + bystander.err


def test_the_holder_hears_of_a_reopening_once_through_python_and_mcp(held):
    play(held, "ana close; lead reopen")
    assert "t-job was reopened" in call_tool(held, "find", actor="ana")["notices"][0]
    play(held, "bo start; bo close; lead reopen")
    holder = held.tracker("bo")
    assert "t-job was reopened" in holder.attend()[0]
    assert holder.attend() == []


def test_the_holder_hears_of_a_reopening_in_another_clone(two_clones):
    here, there = two_clones
    add(here, "job")
    play(here, "ana start; ana close")
    here.bd("sync")
    there.bd("sync")
    play(there, "lead reopen")
    there.bd("sync")
    here.bd("sync")
    assert "t-job was reopened" in here.tracker("ana").attend()[0]


@pytest.mark.parametrize("actor", [(), ("--actor", "ana")], ids=["unnamed", "named"])
@pytest.mark.parametrize("place", ["renamed", "deeper/project"])
def test_a_moved_clone_keeps_its_claim(world, repo, actor, place):
    bead = repo.create("Work")
    repo.bd(*actor, "start", bead)
    moved = world.folder(place)
    moved.path.rmdir()
    repo.path.rename(moved.path)
    assert f"You hold {bead}" in moved.bd(*actor, "prime")
    moved.bd(*actor, "close", bead)


def test_a_moved_worktree_keeps_its_claim_from_the_others(world, repo):
    bead, side = repo.create("Work"), repo.worktree("side")
    side.bd("start", bead)
    repo.git("worktree", "move", side.path, world.root / "moved")
    assert repo.fails("update", bead, "--claim", "--takeover")["code"] == "already_claimed"
    world.folder("moved").bd("close", bead)


def test_the_claim_of_a_removed_worktree_can_be_taken_at_once(repo):
    bead, side = repo.create("Work"), repo.worktree("side")
    side.bd("start", bead)
    repo.git("worktree", "remove", "--force", side.path)
    assert "--takeover" in repo.fails("start", bead)["hint"]
    repo.bd("update", bead, "--claim", "--takeover")
    repo.bd("close", bead)
