"""Who the host's agent is. A hook gets the host's environment, so it never sees the `--actor` that the agent types."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bd.api.opening import Context
    from bd.hosts.hooks.protocol import Call

_TAIL_BYTES = 16 * 1024 * 1024
_NAMING = (rb"--actor", rb"_ACTOR", rb"agent (?:reserve|release) [^\n]{0,300}?--agent")


def names_used(call: Call, names: Collection[str]) -> list[str] | None:
    """Those of `names` that the session has acted under, the latest last. None when there is no telling.

    Hosts promise no format for a transcript, so this only looks for the flag or variable beside the name.
    """
    path = call.text("transcript_path")
    # A subagent's commands are in a transcript of its own.
    if call.text("agent_id") or not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            transcript = file.read()
    except OSError:
        return None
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

    if ctx.agent.named or not call.text("transcript_path") or not (names := claimed_here_by_name(ctx)):
        return ctx
    used = names_used(call, names)
    return ctx.acting_as(used[-1]) if used else ctx
