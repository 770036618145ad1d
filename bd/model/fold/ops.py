"""An op is one step of an event, aimed at one bead or one record."""

from __future__ import annotations

from typing import Any

from bd.ledger.clock import LATEST_OBSERVED
from bd.text.jsonl import Json

BEADS = ""  # the space that beads live in; records have named spaces
ELSEWHERE = "elsewhere"  # set by the store, never by a writer, on a confirmation that another remote gave

# The keys that each kind of op needs, and the types of those it may have. Other kinds and keys are passed over.
_REQUIRED: dict[str, tuple[str, ...]] = {
    "create": ("fields",),
    "set": ("fields",),
    "note": ("text",),
    "replace_notes": ("text",),
    "comment": ("text",),
    "label": (),
    "link": ("to", "type"),
    "unlink": (),
    "metadata": (),
    "close": (),
    "delete": (),
    "restore": (),
    "claim": ("claim", "assignee"),
    "confirm": ("claim",),
    "renew": ("claim",),
    "fact": ("kind", "data"),
    "version": ("record",),
    "put": ("fields",),
    "entry": ("data",),
    "drop": (),
}
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("fields", "data", "record", "proof", "edge"), dict),
    **dict.fromkeys(("add", "remove"), list),
    **dict.fromkeys(("text", "kind", "to", "type", "claim", "after", "assignee", "checkout", "tag"), str),
    **dict.fromkeys(("reason", "session", "by", "author", "takeover", "seen"), str),
    "lease": (int, float),
}


class Op:
    __slots__ = ("actor", "body", "do", "event", "position", "stamp", "time")

    def __init__(self, stamp: int, event: str, position: int, time: int, actor: str, body: Json) -> None:
        self.stamp = stamp
        self.event = event
        self.position = position
        self.time = time
        self.actor = actor
        self.body = body
        self.do: str = body["do"]

    def order(self) -> tuple[int, str, int]:
        return self.stamp, self.event, self.position

    def within_reach(self) -> Op:
        """A date at the very end of time would leave no room for later ops, so it counts as one that does."""
        if self.time <= LATEST_OBSERVED:
            return self
        return Op(LATEST_OBSERVED, self.event, self.position, self.time, self.actor, self.body)


def as_written(body: Json) -> Json:
    return {key: value for key, value in body.items() if key != ELSEWHERE} if body.get("do") == "confirm" else body


def subject_of(body: Json) -> tuple[str, str] | None:
    """The space and key that an op changes; None if this release cannot apply it."""
    do = body.get("do")
    if not isinstance(do, str) or do not in _REQUIRED:
        return None
    for key in _REQUIRED[do]:
        if key not in body:
            return None
    for key, value in body.items():
        if key in _TYPES and not isinstance(value, _TYPES[key]):
            return None
    on_record = do in ("put", "entry", "drop")
    space, name = (body.get("space"), body.get("key")) if on_record else (BEADS, body.get("bead"))
    if isinstance(space, str) and isinstance(name, str) and name and bool(space) == on_record:
        return space, name
    return None
