"""bd's MCP server as a table in a TOML file. It has no markers, since Codex moves comments when it edits the file."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bd.errors import InvalidFile

_BY_HAND = "Nothing was changed. Correct the file, or edit it by hand; `--print` shows bd's table."


@dataclass(frozen=True)
class TomlTable:
    """`[KEY.bd]`. One that is there stays as the user has made it. With `leftovers_only`, none is added."""

    path: str
    key: str
    fields: Mapping[str, object]
    leftovers_only: bool = False

    def is_present(self, text: str, source: str) -> bool:
        return self.key in text and "bd" in text and "bd" in self._servers(_parsed(text, source))

    def install(self, text: str | None, source: str) -> str | None:
        if self.leftovers_only or self.is_present(text or "", source):
            return text
        before = text or ""
        _parsed(before, source)
        newline = "\r\n" if "\r\n" in before else "\n"
        lines = [f"[{self.key}.bd]", *(f"{name} = {json.dumps(value)}" for name, value in self.fields.items()), ""]
        gap = "" if not before else newline if before.endswith("\n") else newline * 2
        after = before + gap + newline.join(lines)
        try:
            tomllib.loads(after)
        except tomllib.TOMLDecodeError:
            raise InvalidFile(source, f"{self.key} is an inline table, so none can be added", hint=_BY_HAND) from None
        return after

    def remove(self, text: str | None, source: str) -> str | None:
        if not text or not self.is_present(text, source):
            return text
        # A header, its lines up to the last that is no comment, and the blank line before it.
        header = rf"""(?:^\r?\n)?^[ \t]*\[[ \t]*{self.key}\.["']?bd["']?(?:\.[^\]\n]*)?[ \t]*\].*\n?"""
        rest = re.sub(header + r"(?:(?:[ \t]*(?:#.*|\r)?\n)*[ \t]*[^\s#\[].*\n?)*", "", text, flags=re.MULTILINE)
        wanted, got = _parsed(text, source), _parsed(rest, source)
        del self._servers(wanted)["bd"]
        if {self.key: {}} | got != wanted:
            raise InvalidFile(source, f"{self.key}.bd is not a table of its own", hint=_BY_HAND)
        return rest if rest.strip() else None

    def _servers(self, settings: dict[str, Any]) -> dict[str, Any]:
        servers = settings.get(self.key)
        return servers if isinstance(servers, dict) else {}


def _parsed(text: str, source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InvalidFile(source, f"not valid TOML: {error}", hint=_BY_HAND) from None
