"""Folds the ops on a record: shared state that is not a bead, such as a message or a memory."""

from __future__ import annotations

from bd.model.fold.ops import Op
from bd.text.jsonl import Json
from bd.text.times import format_time


def fold_record(ops: list[Op]) -> Json | None:
    """The latest stamp wins field by field, entries accumulate, and a drop clears all that came before it."""
    record: Json | None = None
    entries: list[Json] = []
    for op in sorted(map(Op.within_reach, ops), key=Op.order):
        if op.do == "drop":
            record, entries = None, []
        elif op.do == "entry":
            entries.append(op.body["data"] | {"actor": op.actor, "at": format_time(op.time)})
        else:
            record = record or {"fields": {}, "created": op.time, "created_stamp": op.stamp, "actor": op.actor}
            fields = record["fields"] | op.body["fields"]
            record["fields"] = {name: value for name, value in fields.items() if value is not None}
            record |= {name: op.body[name] for name in ("text", "tag") if name in op.body}
        if record:
            record |= {"updated": op.time, "stamp": op.stamp, "entries": entries}
    return record
