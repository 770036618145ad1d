import asyncio
import json
import os
import subprocess
import sys

import pytest

from bd import Tracker
from bd.errors import BdError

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


def drive(server, scenario, **options):
    async def run():
        async with mcp.Client(server, **options) as client:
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
        assert 12 <= len(tools) <= 20 and all(len(tool.description) > 60 for tool in tools)
        assert len(json.dumps([(tool.description, tool.input_schema) for tool in tools])) < 18_000
        hints = {(tool.annotations.open_world_hint, tool.annotations.destructive_hint) for tool in tools}
        assert hints == {(False, False)}  # or Codex cancels the call
        arguments = [(tool.name, *one) for tool in tools for one in tool.input_schema["properties"].items()]
        assert [(tool, name) for tool, name, schema in arguments if not schema.get("description")] == []

    async def reading(session):
        tools = (await session.client.list_tools()).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
            "prime": True,
            "find": True,
            "show": True,
        }

    drive(over_stdio(repo), described, mode="legacy")
    drive(over_stdio(repo, "--readonly"), reading, mode="2026-07-28")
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


def test_reservations_and_messages_pass_between_agents(repo):
    repo.bd("--actor", "bo", "agent", "reserve", "docs", "--bead", bead := repo.create("Shared"))

    async def scenario(session):
        assert "Give `id`" in await session.refusal("reserve", path="src")
        await session.call("start", id=bead)
        assert f"src is reserved by tester for {bead}" in (await session.call("reserve", path="src"))["reserved"]
        assert "reserved by bo" in await session.refusal("reserve", path="docs/a.md")
        assert len((await session.call("reserve"))["reservations"]) == 2
        assert await session.call("reserve", path="src", release=True) == {"released": "src"}
        assert [one["scope"] for one in repo.json("agent", "status")["data"]["reservations"]] == ["docs"]

        await session.call("message", to="bo", text="May I have docs?\nOnly the index.", category="BLOCKED")
        [sent] = repo.json("--actor", "bo", "agent", "inbox")["data"]
        assert (sent["subject"], sent["bead_id"], sent["requires_ack"]) == ("May I have docs?", bead, True)
        for category in ("INFO", "HANDOFF"):
            words = ("--to", "tester", "--category", category, "--subject", "Yes", "--body", "Take it", "--bead", bead)
            repo.bd("--actor", "bo", "agent", "send", *words)
        assert [one["text"] for one in (await session.call("message"))["messages"]] == ["Yes\nTake it"] * 2
        [owed] = (await session.call("message"))["messages"]
        assert owed["needs_ack"] and await session.call("message", ack=owed["id"])
        assert await session.call("message") == {"messages": []}
        assert "go together" in await session.refusal("message", to="bo")

    drive(in_process(repo), scenario)


def test_a_bead_waits_for_a_person_or_a_gate(repo):
    bead = repo.create("Ship")

    async def scenario(session):
        await session.call("human", id=bead, question="Which port?")
        assert [(row["id"], row["reason"]) for row in (await session.call("human"))["waiting"]] == [
            (bead, "Which port?")
        ]
        assert (await session.call("human", id=bead, answer="8080"))["status"] == "open"
        assert await session.call("human") == {"waiting": [], "total": 0}
        assert "8080" in repo.bd("show", bead)
        assert "either question or answer" in await session.refusal("human", id=bead)

        gate = (await session.call("gate", blocks=bead, type="timer", timeout="2h"))["id"]
        assert (await session.call("find"))["beads"] == []
        assert [gate in line for line in (await session.call("gate"))["open"]] == [True]
        ended = await session.call("gate", resolve=gate, reason="No need to wait")
        assert (ended["open"], [row["id"] for row in ended["unblocked"]]) == ([], [bead])
        assert "needs blocks" in await session.refusal("gate", type="timer", timeout="2h")

    drive(in_process(repo), scenario)


def request(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"


def test_faulty_requests_are_answered_and_the_server_carries_on(repo):
    lines = [
        request(1, "initialize", protocolVersion="1999-01-01"),
        '{"jsonrpc": "2.0", "method": "notifications/initialized"}\n\n',
        "not JSON\n",
        request(2, "resources/subscribe"),
        request(3, "tools/call", name="show", arguments=[1]),
        request(4, "tools/list", _meta={"io.modelcontextprotocol/protocolVersion": "2099-01-01"}),
        request(5, "tools/call", name="absent"),
        request(6, "tools/call", name="show"),
        request(7, "tools/call", name="create", arguments={"title": "Ação"}),
        request(8, "ping"),
    ]
    replies = {reply["id"]: reply for reply in map(json.loads, repo.bd("mcp", stdin="".join(lines)).splitlines())}
    errors = {number: reply["error"]["code"] for number, reply in replies.items() if "error" in reply}
    assert errors == {None: -32700, 2: -32601, 3: -32602, 4: -32022} and len(replies) == 9
    assert replies[1]["result"]["protocolVersion"] == "2025-11-25" and replies[8]["result"] == {}
    assert [replies[number]["result"]["isError"] for number in (5, 6, 7)] == [True, True, False]
    assert "id: Field required" in replies[6]["result"]["content"][0]["text"]
    assert [bead["title"] for bead in repo.json("list")] == ["Ação"]


def test_a_host_that_has_gone_leaves_no_traceback_and_the_sdk_is_never_loaded(repo):
    server = repo.spawn("mcp", stdin=subprocess.PIPE, env={"PYTHONPROFILEIMPORTTIME": "1"})
    server.stdout.close()
    server.stdin.write(
        (request(1, "tools/list") + request(2, "tools/call", name="create", arguments={"title": "Kept"})).encode()
    )
    server.stdin.close()
    with server:
        lines = server.stderr.read().decode().splitlines()
    assert server.returncode == 0 and all(line.startswith("import time:") for line in lines)
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "bd.hosts.mcp.stdio" in loaded and "mcp" not in loaded
    assert [bead["title"] for bead in repo.json("list")] == ["Kept"]


def test_a_slow_gate_holds_up_no_other_call(repo, tmp_path):
    go = tmp_path / "go"
    repo.configure(f"gates:\n  typecheck: none\n  lint: none\n  test: until test -e {go}; do sleep 0.1; done")
    repo.commit()
    repo.bd("start", bead := repo.create("Slow"))
    repo.write("a.py", "x = 1\n")

    async def scenario(session):
        verifying = asyncio.create_task(session.call("verify", id=bead))
        await asyncio.sleep(0)
        assert (await session.call("show", id=bead))["id"] == bead and not verifying.done()
        go.touch()
        assert (await verifying)["passed"]

    drive(over_stdio(repo), scenario)


def test_an_sdk_server_without_the_extra_says_how_to_add_it(repo, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    with pytest.raises(BdError) as raised:
        in_process(repo)
    assert raised.value.code == "missing_extra" and "pip install" in raised.value.hint
