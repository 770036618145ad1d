import asyncio
import json
import os
import sys

import pytest

from bd import Tracker

mcp = pytest.importorskip("mcp")

from bd.hosts.mcp.server import build_server  # noqa: E402

BUG = "the login page crashes with a TypeError when the password is empty, please fix it"


class Session:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text if tool == "prime" else json.loads(result.content[0].text)

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


def drive(server, scenario):
    async def run():
        async with mcp.Client(server) as client:
            await scenario(Session(client))

    asyncio.run(run())


def over_stdio(folder, *words, env=None):
    arguments = ["-m", "bd", *words, "mcp"]
    env = {**os.environ, **(env or {})}
    return mcp.StdioServerParameters(command=sys.executable, args=arguments, env=env, cwd=folder.path)


def in_process(repo, **options):
    return build_server(lambda directory: Tracker.open(repo.path / directory).context, **options)


def test_the_sdks_client_drives_a_bead_from_route_to_close_over_stdio(repo, world):
    repo.configure("gates:\n  typecheck: none\n  lint: none\n  test: git grep -l guarded -- login.py")
    repo.write("login.py", "# crashes\n")
    repo.commit()

    async def scenario(session):
        begun = await session.call("route", request=BUG, start=True)
        bead = begun["id"]
        assert (begun["mode"], begun["status"], begun["assignee"]) == ("DEBUG", "in_progress", "ana")
        assert f"You hold {bead}" in await session.call("prime")
        assert not (await session.call("check"))["may_stop"]
        step = await session.call("step", id=bead)
        assert step["skill"] == begun["chain"][0] and step["text"]
        while step["skill"]:
            step = await session.call("step", id=bead, done="An empty password reaches the hash function")
        assert (await session.call("verify", id=bead))["passed"] is False
        assert "root-cause" in await session.refusal("close", id=bead, reason="Fixed")
        repo.write("login.py", "# guarded\n")
        await session.call("note", id=bead, kind="root-cause", text="The hash function got None for an empty field")
        owed = await session.call("note", id=bead, kind="fix", text="Reject an empty password before hashing it")
        assert owed["next"] == f"bd verify {bead}"
        assert (await session.call("verify", id=bead))["passed"] is True
        assert (await session.call("close", id=bead, reason="Guarded the password"))["verification"] == "verified"
        assert await session.call("check", sync=True) == {"may_stop": True, "sync": "local"}
        assert "Reject an empty password" in str((await session.call("route", request=BUG))["memories"])
        assert repo.show(bead)["status"] == "closed"

    drive(over_stdio(world.repository("elsewhere"), "--actor", "ana", "-C", str(repo.path)), scenario)


def test_every_tool_and_argument_is_described_and_a_read_only_server_cannot_write(repo):
    async def described(session):
        tools = (await session.client.list_tools()).tools
        assert 12 <= len(tools) <= 16 and all(len(tool.description) > 60 for tool in tools)
        arguments = [(tool.name, *one) for tool in tools for one in tool.input_schema["properties"].items()]
        assert [(tool, name) for tool, name, schema in arguments if not schema.get("description")] == []

    async def reading(session):
        tools = (await session.client.list_tools()).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
            "prime": True,
            "find": True,
            "show": True,
        }

    drive(in_process(repo), described)
    drive(in_process(repo, readonly=True), reading)


def test_planning_finding_and_handing_off_give_brief_results(repo):
    repo.bd("close", old := repo.create("Old"))

    async def scenario(session):
        epic = (await session.call("create", title="Export", type="epic"))["id"]
        first = (await session.call("create", title="Write CSV", description="rows " * 2000, parent=epic))["id"]
        second = (await session.call("create", title="Button", parent=epic, discovered_from=old))["id"]
        assert (await session.call("update", id=second, needs=[first], priority=0))["priority"] == 0
        assert {row["id"] for row in (await session.call("find"))["beads"]} == {epic, first}
        found = await session.call("find", text="rows")
        assert found["total"] == 1 and len(json.dumps(found)) < 200
        assert [row["id"] for row in (await session.call("find", query="priority=0"))["beads"]] == [second]
        assert (await session.call("show", id=second))["blocked_by"] == [first]
        assert len(json.dumps(await session.call("show", id=first))) < 1800
        assert len((await session.call("show", id=first, full=True))["description"]) > 9000
        assert (await session.call("start"))["id"] == first
        assert (await session.call("handoff", id=first, next="Quote the commas"))["status"] == "open"
        assert "Quote the commas" in str((await session.call("start", id=first))["last_notes"])
        await session.call("remember", text="Spreadsheets want CRLF", key="crlf")
        assert "[crlf] Spreadsheets want CRLF" in await session.call("prime")
        unsure = await session.call("route", request="hmm", start=True)
        assert unsure["question"] and "id" not in unsure

    drive(in_process(repo), scenario)


def test_doubts_are_shown_and_another_agent_reviews(repo):
    repo.configure("gates:\n  typecheck: none\n  lint: none\n  test: git --version")
    repo.commit()
    bead = repo.create("Greet", "--acceptance", "- [ ] Says hello\n- [ ] Says goodbye")
    theirs = repo.create("Idle")
    repo.bd("--actor", "bo", "close", theirs)

    async def scenario(session):
        await session.call("start", id=bead)
        repo.write("greeting.txt", "hello\n")
        await session.call("note", id=bead, tick=1, text="greeting.txt has it")
        assert ["Says goodbye" in doubt for doubt in (await session.call("verify", id=bead))["doubts"]] == [True]
        assert "criteria_open" in await session.refusal("close", id=bead, reason="Greeted", strict=True)
        closed = await session.call("close", id=bead, reason="Greeted")
        assert closed["doubts"] == (await session.call("show", id=bead))["doubts"] != []
        assert {row["id"] for row in (await session.call("review"))["waiting"]} == {bead, theirs}
        assert "+hello" in (await session.call("review", id=bead))["diff"]
        assert "someone else's" in await session.refusal("review", id=bead, approve=True)
        assert "need an id" in await session.refusal("review", approve=True)
        assert (await session.call("review", id=theirs, reject="Nothing was done"))["status"] == "open"
        assert (await session.call("start", id=theirs))["rejections"] == ["tester: Nothing was done"]

    drive(in_process(repo), scenario)


def test_errors_reach_the_client_with_their_next_step(repo, world):
    taken = repo.create("Taken")
    repo.bd("--actor", "bo", "start", taken)

    async def scenario(session):
        assert "bo" in await session.refusal("start", id=taken)
        assert "t-missing" in await session.refusal("show", id="t-missing")
        assert "Give at least one field" in await session.refusal("update", id=taken)
        assert "priority" in await session.refusal("create", title="x", priority=9)
        assert "bd init" in await session.refusal("prime", directory=str(world.repository("bare").path))

    drive(in_process(repo), scenario)


def test_calls_at_once_all_land_and_a_worktree_is_its_own_agent(repo):
    side = repo.worktree("side")

    async def scenario(session):
        made = await asyncio.gather(*(session.call("create", title=f"Task {n}") for n in range(8)))
        assert {row["id"] for row in repo.json("list")} == {row["id"] for row in made}
        await session.call("start", id=made[0]["id"], directory=str(side.path))
        assert f"You hold {made[0]['id']}" in side.bd("prime") and "You hold" not in repo.bd("prime")

    drive(in_process(repo), scenario)


def test_without_the_extra_the_error_says_how_to_add_it(repo, monkeypatch):
    monkeypatch.delitem(sys.modules, "bd.hosts.mcp.server")
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    error = repo.fails("mcp")
    assert error["code"] == "missing_extra" and "pip install" in error["hint"]
