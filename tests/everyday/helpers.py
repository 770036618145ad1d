import asyncio
import json

import pytest

from bd import Tracker
from bd.errors import BdError


def events(repo):
    """Every event in the clone's journal, oldest first."""
    journal = repo.path / ".git/beads/journal"
    lines = journal.read_bytes().splitlines() if journal.exists() else []
    return [event for event in map(json.loads, lines) if "ops" in event]


def ids(repo, *args):
    return {bead["id"] for bead in repo.json(*args)}


def add(repo, *names, **fields):
    """A bead `t-NAME` for each name."""
    repo.tracker().create_many([{"id": f"t-{name}", "title": f"Work on {name}", **fields} for name in names])


def call_tool(repo, tool, actor=None, **arguments):
    """What an MCP tool answers the SDK's client. A refusal is raised."""
    mcp = pytest.importorskip("mcp")
    from bd.hosts.mcp.server import build_server

    async def call():
        async with mcp.Client(build_server(lambda _: Tracker.open(repo.path, actor=actor).context)) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(call())
    if result.is_error:
        raise BdError(result.content[0].text)
    return json.loads(result.content[0].text)
