"""What a host may run without asking: the loop, and nothing that takes a command, alters the rules or lands code."""

from __future__ import annotations

from collections.abc import Iterator

from bd.hosts.setup.settings import Entry
from bd.hosts.table import Host

COMMANDS = (
    "agent", "blocked", "check", "close", "comment", "comments", "create", "decide", "dep", "gate", "handoff", "human",
    "list", "memories", "mode", "note", "plan", "prime", "query", "ready", "remember", "review", "route", "search",
    "show", "start", "step", "sync", "update", "verify", "workflow",
)  # fmt: skip


def permissions(host: Host, *, with_mcp: bool) -> Iterator[Entry]:
    from bd.hosts.mcp.tools import READING, WRITING, land

    if rule := host.permission:
        yield from (Entry(rule.keys, rule.command.format(command)) for command in COMMANDS)
        tools = (tool.__name__ for tool in (*READING, *WRITING) if tool is not land)
        yield from (Entry(rule.keys, rule.tool.format(tool), with_mcp) for tool in tools)
    if host.mcp and host.mcp.approvals:
        yield Entry((host.mcp.approvals,), "bd", with_mcp)
