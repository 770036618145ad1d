"""The mark by which any clone knows a line that bd exported."""

from __future__ import annotations

from collections.abc import Sequence

from bd.ledger.events import digest
from bd.text.jsonl import Json, canonical

KEY = "bd_origin"
EVENT_PREFIX = 12


def _check(record: Json) -> str:
    return digest(canonical(record).encode())[:8]


def stamped(record: Json, events: Sequence[str]) -> Json:
    """Add the last events that the record reflects, and a checksum that any later edit of the line breaks."""
    return record | {KEY: ".".join([*events, _check(record)])} if events else record


def split_origin(raw: Json) -> tuple[Json, list[str]]:
    """The record without its mark, and the events that the mark names if the line is still as it was exported."""
    if KEY not in raw:
        return raw, []
    record = {name: value for name, value in raw.items() if name != KEY}
    *events, check = str(raw[KEY]).split(".")
    return record, events if check == _check(record) else []


def marked_events(raw: Json) -> list[str]:
    """The events that the mark names, even if the line has been edited since."""
    return str(raw.get(KEY, "")).split(".")[:-1]
