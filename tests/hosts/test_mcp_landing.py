"""From a worktree to the target branch, through the MCP tools alone."""

from pathlib import Path

from tests.delivery.scenes import Job, done, on_main, push_to_main, shop
from tests.hosts.test_mcp import drive, in_process, over_stdio


def test_a_bead_goes_from_its_worktree_to_main_over_stdio(world):
    [clone] = shop(world, config="setup: echo noise; cat")  # neither may reach the protocol's streams
    bead = clone.create("Add a part")
    later = clone.create("Use the part", "--deps", bead)

    async def scenario(session):
        path = (await session.call("start", id=bead, worktree=True))["worktree"]["path"]
        Path(path, "src/part.py").write_text("def part\n")
        await session.call("close", id=bead, reason="The part is in place", directory=path)
        assert (await session.call("show", id=bead))["code"]["state"] == "uncommitted"
        [row] = (await session.call("find", only="unlanded"))["beads"]
        assert (row["id"], row["code"]["state"]) == (bead, "uncommitted")
        early = await session.call("start", id=later, worktree=True)
        assert f"the code of {bead}, which it builds on, has not landed" in str(early["notices"])
        assert (await session.call("land", dry_run=True))["beads"][0]["status"] == "would_land"
        assert not on_main(world.remote, "src/part.py")

        landed = await session.call("land", ids=[bead], directory=path)
        assert landed["ok"] and landed["worktrees"] == [{"path": path, "removed": True}]
        assert f"go to {clone.path}" in str(landed["notices"])
        assert on_main(world.remote, "src/part.py") == "def part" and not Path(path).exists()
        assert (await session.call("show", id=bead, full=True))["code"]["state"] == "landed"
        assert await session.call("find", only="unlanded") == {"beads": [], "total": 0}

    drive(over_stdio(clone), scenario)


def test_a_server_outlives_the_worktree_that_it_was_started_in(world):
    [clone] = shop(world)
    job = done(clone, {"src/part.py": "def part\n"})

    async def scenario(session):
        assert (await session.call("land"))["ok"]
        assert "Give `directory`" in await session.refusal("show", id=job.id)
        assert (await session.call("show", id=job.id, directory=str(clone.path)))["code"]["state"] == "landed"

    drive(over_stdio(job.tree), scenario)


def test_a_red_gate_reopens_the_bead_and_says_why(world):
    [clone] = shop(world)
    job = done(clone, {"src/user.py": "use greet\n"})
    push_to_main(world, {"src/base.py": "def hail\n"})

    async def scenario(session):
        report = await session.call("land", ids=[job.id])
        [bead] = report["beads"]
        assert (report["ok"], bead["status"]) == (False, "reopened") and "greet is not defined" in bead["reason"]
        assert "greet is not defined" in (await session.call("start", id=job.id, worktree=True))["did_not_land"]

    drive(in_process(clone), scenario)


def test_a_handoff_offers_to_push_and_another_clone_takes_up_the_code(world):
    first, second = shop(world, 2)
    job = Job(first).edit({"src/half.py": "def half\n"}, commit=False)

    async def leave(session):
        kept = await session.call("handoff", id=job.id, next="Finish the other half")
        assert kept["code"]["stranded"] and "`push`" in kept["advice"]
        sent = await session.call("handoff", id=job.id, next="Finish the other half", push=True)
        assert sent["code"] == {"branch": job.branch, "pushed": True, "stranded": False} and "advice" not in sent

    async def take(session):
        path = (await session.call("start", id=job.id, worktree=True))["worktree"]["path"]
        assert Path(path, "src/half.py").read_text() == "def half\n"

    drive(in_process(job.tree), leave)
    drive(in_process(second), take)


def test_worktrees_are_listed_and_removed_only_if_no_work_is_lost(world):
    [clone] = shop(world)
    busy, idle = Job(clone).edit({"src/draft.py": "def draft\n"}, commit=False), Job(clone)

    async def scenario(session):
        await session.call("handoff", id=idle.id, next="Begin", directory=str(idle.tree.path))
        trees = (await session.call("find", only="worktrees"))["worktrees"]
        assert {tree.get("bead"): bool(tree.get("keep")) for tree in trees} == {
            None: False,
            busy.id: True,
            idle.id: False,
        }
        assert "is kept" in await session.refusal("land", remove_worktree=busy.id)
        assert "excludes" in await session.refusal("land", remove_worktree=idle.id, dry_run=True)
        assert "exclude each other" in await session.refusal("find", only="worktrees", text="part")
        assert await session.call("land", remove_worktree=idle.id) == {"removed": str(idle.tree.path)}
        assert (busy.tree.path.exists(), idle.tree.path.exists()) == (True, False)

    drive(in_process(clone), scenario)
