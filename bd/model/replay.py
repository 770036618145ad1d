"""Replays a bead's fold one op at a time, to show what each event changed."""

from __future__ import annotations

from bd.model.fold.applying import BeadFold
from bd.model.fold.ops import Op
from bd.model.shapes import FieldChange, HistoryEntry
from bd.text.jsonl import Json
from bd.text.times import format_time

_UNREMARKABLE = ("id", "created_at", "created_by", "updated_at", "started_at", "closed_at", "comments")


def history(bead_id: str, ops: list[Op]) -> list[HistoryEntry]:
    """Newest first."""
    fold = BeadFold(bead_id, ops)
    entries: list[HistoryEntry] = []
    before: Json = {}
    while step := fold.step():
        op, applied = step
        if op.do == "renew":
            continue
        after = _comparable(fold.state.record()) if fold.state.exists else {}
        skipped = (*_UNREMARKABLE, "notes") if op.do == "note" else _UNREMARKABLE
        changes: list[FieldChange] = [
            {"field": name, "old": before.get(name), "new": after.get(name)}
            for name in {**after, **before}
            if name not in skipped and before.get(name) != after.get(name)
        ]
        entries.append(
            {
                "event": op.event,
                "at": format_time(op.time),
                "actor": op.actor,
                "action": _action(op),
                "applied": applied,
                "changes": changes,
                "detail": _detail(op, applied),
            }
        )
        before = after
    return entries[::-1]


def _comparable(record: Json) -> Json:
    if "dependencies" in record:
        record["dependencies"] = [f"{edge['type']}:{edge['depends_on_id']}" for edge in record["dependencies"]]
    return record


def _action(op: Op) -> str:
    if op.do == "fact":
        return str(op.body["kind"])
    if op.do == "claim" and "takeover" in op.body:
        return "takeover"
    return {"version": "import", "set": "update"}.get(op.do, op.do)


def _detail(op: Op, applied: bool) -> Json:
    """What the changed fields do not show, such as a note's text, or the values of an edit that had no effect."""
    if op.do == "fact":
        return dict(op.body["data"])
    shown = ("text", "kind", "author", "reason", "proof", "assignee", "takeover", *(() if applied else ("fields",)))
    return {name: op.body[name] for name in shown if name in op.body}
