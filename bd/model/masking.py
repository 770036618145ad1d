"""Rewrites the text in an op: to mask the secrets of well-known shapes, or a text that someone has redacted."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bd.text.jsonl import Json
from bd.text.secrets import REDACTED, SURE_CUES, locate_secrets

ALLOWED = "bd:allow"

# What the fold goes by. Changing one of these would lose an event's meaning, and none is free text.
_STRUCTURE = frozenset(
    (
        *("do", "bead", "to", "claim", "after", "space", "seen", "remote", "checkout", "kind", "type", "tag"),
        *("id", "issue_id", "depends_on_id", "status", "issue_type", "defer_until", "verdict"),
    )
)
_FREE_FORM = ("metadata", "line")  # the user's own keys, among which nothing is structure
_SURE_CUES = tuple(cue.encode() for cue in SURE_CUES)


def rewritten(op: Json, rewrite: Callable[[str], str]) -> Json:
    """A copy with `rewrite` applied to all of its free text."""

    def walk(value: Any, is_free: bool) -> Any:
        if isinstance(value, str):
            return rewrite(value)
        if isinstance(value, list | tuple):
            return [walk(item, is_free) for item in value]
        if not isinstance(value, dict):
            return value
        if is_free:
            return {rewrite(str(key)): walk(item, True) for key, item in value.items()}
        free = (*_FREE_FORM, "fields") if op.get("do") == "metadata" else _FREE_FORM
        return {
            key: item if key in _STRUCTURE or key.endswith("_at") else walk(item, key in free)
            for key, item in value.items()
        }

    changed: Json = walk(op, False)
    return changed


def may_hold_secret(line: bytes) -> bool:
    """A quick look, which spares most imported lines the thorough one."""
    lower = line.lower()
    return any(cue in lower for cue in _SURE_CUES)


class Masking:
    """`found` collects what it has masked. `only_sure` leaves out the guesses, such as `password=...`."""

    def __init__(self, *, only_sure: bool = False) -> None:
        self._only_sure = only_sure
        self.found: dict[str, str] = {}  # each secret, with its kind

    def op(self, op: Json) -> Json:
        return rewritten(op, self.text)

    def text(self, text: str) -> str:
        pieces, position = [], 0
        for kind, start, end in locate_secrets(text, only_sure=self._only_sure):
            if ALLOWED not in text[text.rfind("\n", 0, start) + 1 : end] + text[end:].partition("\n")[0]:
                self.found[text[start:end]] = kind
                pieces += [text[position:start], REDACTED]
                position = end
        return "".join(pieces) + text[position:]

    def notice(self) -> str:
        kinds = ", ".join(dict.fromkeys(self.found.values()))
        return f"masked what looks like a secret ({kinds}). If it is none, put `{ALLOWED}` on its line"
