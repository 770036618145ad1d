"""Merges three copies of an upstream JSONL file, for repositories that still name `bd merge` as git's driver."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bd.model.origin import split_origin, stamped
from bd.model.upstream import CLOSING_FIELDS, fold_names, in_upstream_order, normalise
from bd.text.jsonl import Json, compact, is_conflict_marker, numbered_lines, parse_json
from bd.text.times import format_time, parse_time

_STATUS_RANK = {"tombstone": 2, "closed": 1}
_IDENTITY: dict[str, Callable[[Any], object]] = {
    "labels": str,
    "dependencies": lambda edge: (edge["depends_on_id"], edge["type"]),
    "comments": lambda comment: (comment["author"], comment["text"], parse_time(comment["created_at"])),
}


class _Line:
    """`record` is None for a line that is no issue, which is carried over as it is."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.key = (2, text)
        self.record: Json | None = None
        self.origin: list[str] = []
        self.time = 0
        try:
            raw = parse_json(text)
            if isinstance(raw, dict) and raw.get("_type") == "memory":
                self.key = (1, str(raw.get("key")).encode())
            elif isinstance(raw, dict) and raw.get("_type", "issue") == "issue":
                raw, self.origin = split_origin(fold_names(raw))
                self.record = normalise(raw)
                self.key, self.time = (0, self.record["id"].encode()), parse_time(self.record["updated_at"])
        except (ValueError, OverflowError):
            pass

    def same_as(self, other: _Line | None) -> bool:
        return other is not None and (self.text == other.text or (bool(self.record) and self.record == other.record))


def _by_key(data: bytes) -> dict[tuple[int, bytes], _Line]:
    lines = (_Line(text) for _, text in numbered_lines(data) if not is_conflict_marker(text))
    return {line.key: line for line in sorted(lines, key=lambda line: line.time)}


def merge_files(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """One line for each id, sorted. There is never a conflict, and a line edited on one side outlives its removal."""
    old, left, right = map(_by_key, (base, ours, theirs))
    merged = []
    for key in sorted(left.keys() | right.keys()):
        sides = [side[key] for side in (left, right) if key in side]
        edited = [line for line in sides if not line.same_as(old.get(key))]
        if len(edited) == 2 and edited[0].record and not edited[0].same_as(edited[1]):
            merged.append(_merge_lines(old.get(key), *sorted(edited, key=lambda line: (line.time, line.text))))
        elif edited or len(sides) == 2:
            merged.append((edited or sides)[0].text)
    return b"".join(text + b"\n" for text in merged)


def _merge_lines(base: _Line | None, older: _Line, newer: _Line) -> bytes:
    assert older.record and newer.record
    record = _merge_records((base and base.record) or {}, older.record, newer.record)
    if base is None and all(older.record[name] != newer.record[name] for name in ("title", "created_at")):
        other = f"Also created under this id: {older.record['title']}\n{older.record.get('description', '')}".strip()
        record["notes"] = f"{record.get('notes', '')}\n{other}".lstrip("\n")
    # Later than both sides, or a reader that has seen one of them could take the merge for an old copy.
    record["updated_at"] = format_time(newer.time + 1)
    # Where both sides are our exports, the log holds the true merge, and the mark makes this line give way to it.
    origin = [*dict.fromkeys(older.origin + newer.origin)] if older.origin and newer.origin else []
    return compact(stamped(in_upstream_order(record), origin)).encode()


def _merge_records(base: Json, older: Json, newer: Json) -> Json:
    merged = _merge_fields(base, older, newer)
    for name in base.keys() | older.keys() | newer.keys():
        was, first, second = base.get(name), older.get(name), newer.get(name)
        if was in (first, second) or first == second:
            continue
        if name in _IDENTITY:
            merged[name] = _merge_lists(was or [], first or [], second or [], _IDENTITY[name])
        elif name == "priority":
            merged[name] = min(older[name], newer[name])
        elif name == "status":
            merged[name] = max(second, first, key=lambda status: _STATUS_RANK.get(str(status), 0))
        elif name == "notes" and first and second:
            merged[name] = _both_notes(was or "", first, second)
        elif name == "metadata" and all(isinstance(value or {}, dict) for value in (was, first, second)):
            merged[name] = _merge_fields(was or {}, first or {}, second or {})
    if "labels" in merged:
        merged["labels"] = sorted(merged["labels"])
    dropped = () if merged["status"] in _STATUS_RANK else CLOSING_FIELDS
    return {name: value for name, value in merged.items() if name not in dropped and value not in ([], {})}


def _merge_fields(base: Json, older: Json, newer: Json) -> Json:
    """Each field from the side that changed it; from the newer, if both did."""
    sides = {name: older if newer.get(name) == base.get(name) else newer for name in {**older, **newer}}
    return {name: side[name] for name, side in sides.items() if name in side}


def _merge_lists(base: list[Any], older: list[Any], newer: list[Any], identity: Callable[[Any], object]) -> list[Any]:
    was, first, second = ({identity(item): item for item in items} for items in (base, older, newer))
    return [item for key, item in (first | second).items() if key not in was or (key in first and key in second)]


def _both_notes(base: str, first: str, second: str) -> str:
    if first in second or second in first:
        return max(first, second, key=len)
    shared = f"{base}\n"
    return f"{first}\n{second.removeprefix(shared) if first.startswith(shared) else second}"
