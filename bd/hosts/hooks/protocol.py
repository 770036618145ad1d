"""What a host sends to a hook, and the replies that it takes."""

from __future__ import annotations

import os

from bd.hosts.table import HOOKS
from bd.text.jsonl import Json

_EDIT_TOOLS = {tool for support in HOOKS.values() for tool in support.edit_tools}
_PATH_KEYS = ("file_path", "notebook_path", "path", "target_file", "filePath")
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Call:
    """One run of a hook. A field that is absent or of an unexpected type reads as empty."""

    def __init__(self, host: str, event: str, payload: Json) -> None:
        self.host = host
        self.support = HOOKS[host]
        self.event = event
        self.payload = payload

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    @property
    def session(self) -> str:
        return self.text("session_id") or self.text("conversation_id")

    @property
    def is_borrowed(self) -> bool:
        """Whether the caller is another host, which runs the hooks that were set up for this one."""
        other = self.support.also_run_by
        return bool(other) and any(key in self.payload for key in HOOKS[other].telltale_keys)

    @property
    def directories(self) -> list[str]:
        """Where the agent may be working, the likeliest first."""
        roots = self.payload.get("workspace_roots")
        named = [self.text("cwd"), *(roots if isinstance(roots, list) else ())]
        return [_native(path) for path in named if path and isinstance(path, str)] or [os.getcwd()]

    @property
    def continued(self) -> bool | None:
        """Whether a hook has already kept this turn going. None if the host does not say."""
        flags = [self.payload[key] for key in ("stop_hook_active", "loop_count") if key in self.payload]
        return any(flags) if flags else None

    @property
    def edited_paths(self) -> list[str]:
        given = self.payload.get("tool_input")
        # Some hosts ignore a matcher that they do not know, and reading a reserved file is no offence.
        if not isinstance(given, dict) or self.text("tool_name") not in _EDIT_TOOLS:
            return []
        paths = [given.get(key) for key in _PATH_KEYS]
        if isinstance(patch := given.get("command") or given.get("patchText"), str):
            lines = (line.rstrip() for line in patch.split("\n") if line.startswith(_PATCH_HEADS))
            paths += [line.partition(": ")[2].strip() for line in lines]
        return [os.path.join(self.directories[0], _native(path)) for path in paths if path and isinstance(path, str)]

    def add_context(self, text: str) -> Json:
        name, dialect = self.support.events[self.event], self.support.dialect
        if self.event == "subagent" and self.support.subagent_tools:
            given = self.payload.get("tool_input")
            return dialect.extend_task(name, given if isinstance(given, dict) else {}, text)
        return dialect.add_context(name, text)

    def deny(self, reason: str) -> Json:
        return self.support.dialect.deny(self.support.events[self.event], reason)

    def keep_working(self, reason: str) -> Json:
        return self.support.dialect.keep_working(reason)


def _native(path: str) -> str:
    """On Windows, Cursor writes a drive as in a URL: `/c:/project`."""
    return path[1:] if os.name == "nt" and path[:1] == "/" and path[2:3] == ":" else path
