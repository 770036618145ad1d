"""Who the host's agent is. A hook gets the host's environment, so it never sees the `--actor` that the agent types."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from bd.hosts.hooks.transcript import tail

if TYPE_CHECKING:
    from bd.api.opening import Context
    from bd.hosts.hooks.protocol import Call

_NAMING = (rb"--actor", rb"_ACTOR", rb"agent (?:reserve|release) [^\n]{0,300}?--agent")


def names_used(call: Call, names: Collection[str]) -> list[str] | None:
    """Those of `names` that the session has acted under, the latest last. None when there is no telling."""
    path = call.text("transcript_path")
    transcript = tail(path)[1] or call.text("commands").encode(errors="replace")  # from bd's plugin for OpenCode
    if transcript and (subagent := call.text("agent_id")):  # Claude Code gives the parent's, and keeps its own beside
        transcript += tail(os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{subagent}.jsonl"))[1]
    spelt = {spelling: name for name in names for spelling in _spellings(name)}
    choice = b"|".join(map(re.escape, sorted(spelt, key=len, reverse=True)))
    patterns = (naming + rb"""[ =\\"']+(""" + choice + rb")(?![\w-])" for naming in _NAMING)
    uses = sorted((use.start(), spelt[use[1]]) for pattern in patterns for use in re.finditer(pattern, transcript))
    return [name for _, name in uses] if transcript else None


def _spellings(name: str) -> set[bytes]:
    import json

    return {json.dumps(name, ensure_ascii=escaped)[1:-1].encode(errors="replace") for escaped in (True, False)}


def as_own_agent(ctx: Context, call: Call) -> Context:
    """The tracker under the name with which this session holds a bead, if it used one."""
    from bd.api.bearings import claimed_here_by_name

    has_history = call.text("transcript_path") or call.text("commands")
    if ctx.agent.named or not has_history or not (names := claimed_here_by_name(ctx)):
        return ctx
    used = names_used(call, names)
    return ctx.acting_as(used[-1]) if used else ctx
