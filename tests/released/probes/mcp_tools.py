"""The MCP tools, over stdio: their parameters, and the keys of what real calls return."""

import asyncio
import json
import os

import pytest

from tests.released.probes.outputs import alternatives, choices_of, types_of
from tests.released.probes.values import Observations
from tests.released.record import NEEDED
from tests.support import BD

CALLS = [
    ("remember", {"text": "The login crashes on an empty password unless it is checked", "key": "login"}),
    ("create", {"title": "Later", "needs": ["t-bug"]}),
    ("update", {"id": "t-bug", "description": "It crashes", "add_labels": ["auth"]}),
    ("find", {}),
    ("route", {"request": "hmm"}),
    ("route", {"request": "Fix the crash in login on an empty password"}),
    ("route", {"request": "Fix the crash in login on an empty password", "full": True}),
    ("start", {"id": "t-bug", "mode": "DEBUG"}),
    ("start", {"id": "t-bug", "full": True}),
    ("prime", {}),
    ("check", {"sync": True}),
    ("note", {"id": "t-bug", "text": "The password is hashed unchecked", "kind": "root-cause"}),
    ("show", {"id": "t-bug"}),
    ("show", {"id": "t-bug", "full": True}),
    ("verify", {"id": "t-bug"}),
    ("verify", {"id": "t-bug", "full": True}),
    ("close", {"id": "t-bug", "reason": "Fixed", "waive": "The gate is broken"}),
    ("step", {"id": "t-routed"}),
    ("handoff", {"id": "t-routed", "next": "Read the log"}),
    ("route", {"request": "Add a dark theme to the settings page", "mode": "IMPLEMENT", "start": True}),
]


def probe(world):
    repo = world.project()
    repo.configure("gates: {lint: none, typecheck: none, test: git no-such-command}")
    repo.create("Login crashes on an empty password", "--id", "t-bug")
    repo.create("Signup crashes", "--id", "t-routed")
    repo.bd("route", "Fix the crash in signup", "--mode", "DEBUG", "--start", "--bead", "t-routed")
    return asyncio.run(_converse(repo))


async def _converse(repo):
    mcp = pytest.importorskip("mcp")
    server = mcp.StdioServerParameters(command=BD[0], args=[*BD[1:], "mcp"], cwd=repo.path, env=dict(os.environ))
    seen = Observations()
    async with mcp.Client(server) as client:
        for tool in (await client.list_tools()).tools:
            seen.note("tools", tool.name, {"read-only"} if tool.annotations.read_only_hint else set())
            seen.surface[f"tools.{tool.name}(...)"] = [_parameters(tool.input_schema)]
        for name, arguments in CALLS:
            result = await client.call_tool(name, arguments)
            if not result.is_error:
                text = result.content[0].text
                called = f"{name}(full)" if arguments.get("full") else f"{name}()"
                seen.see("tools", called, json.loads(text) if text.startswith("{") else text)
    return seen.surface


def _parameters(schema):
    shape = {}
    for name, parameter in schema["properties"].items():
        options = [option for option, _ in alternatives(parameter, schema)]
        shape[name] = {trait for option in options for trait in types_of(option) | choices_of(option)}
        if name in schema.get("required", ()):
            shape[name].add(NEEDED)
        elif parameter.get("default") is not None:
            shape[name].add(f"default {parameter['default']!r}")
    return shape
