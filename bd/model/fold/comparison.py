"""Compares upstream records. A line does not say which copy it was edited from, so that has to be inferred."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bd.model.upstream import CLOSING_FIELDS, DELETION_FIELDS, FIELD_KINDS
from bd.text.jsonl import Json
from bd.text.times import SECOND, parse_time


def comment_key(comment: Json) -> tuple[str, str, int]:
    """Upstream renumbers comments and drops fractions of a second."""
    return comment["author"], comment["text"], parse_time(comment["created_at"]) // SECOND


def _elements(name: str, value: Any) -> set[Any]:
    if name == "dependencies":
        return {(edge["depends_on_id"], edge["type"]) for edge in value or ()}
    return {comment_key(comment)[:2] for comment in value or ()} if name == "comments" else set(value or ())


def _same_instant(one: int, other: int) -> bool:
    """Dolt keeps whole seconds."""
    return one == other or (abs(one - other) < SECOND and not (one % SECOND and other % SECOND))


def changed_fields(base: Json, record: Json) -> list[str]:
    changed = []
    for name in {**base, **record}:
        old, new, kind = base.get(name), record.get(name), FIELD_KINDS.get(name)
        if old == new or name == "updated_at":
            continue
        if old and new and kind == "time" and _same_instant(parse_time(old), parse_time(new)):
            continue
        if kind != "list" or _elements(name, old) != _elements(name, new):
            changed.append(name)
    return changed


def distance(base: Json, record: Json) -> int:
    """How many edits lead from one to the other. Taking away what people only ever add counts double."""
    total = 0
    for name in changed_fields(base, record):
        old, new = base.get(name), record.get(name)
        if FIELD_KINDS.get(name) == "list":
            before, after = _elements(name, old), _elements(name, new)
            total += len(after - before) + len(before - after) * (2 if name == "comments" else 1)
        elif name == "metadata" and isinstance(old or {}, dict) and isinstance(new or {}, dict):
            total += sum((old or {}).get(key) != (new or {}).get(key) for key in {**(old or {}), **(new or {})})
        elif name == "notes":
            total += 1 if (new or "").startswith(old or "") else 2
        elif name not in (*CLOSING_FIELDS, *DELETION_FIELDS):  # they go with the status
            total += 1
    return total


def only_removes(base: Json, record: Json) -> bool:
    changed = changed_fields(base, record)
    is_less = (_elements(name, record.get(name)) < _elements(name, base.get(name)) for name in changed)
    return bool(changed) and {"labels", "dependencies"}.issuperset(changed) and all(is_less)


def likeliest_base(read: Callable[[Json], Json], copies: list[Json], undoable: list[Json], echoed: list[Json]) -> Json:
    """Of `copies`, the one that explains a line with the fewest edits; the later in the list, in a tie.

    `read` gives what the line means if it was made from a copy. A line that equals an old copy but for its time either
    took back one edit, as a reopening does, or was merely saved again. It counts as the first only where it is one
    edit, or some removals, away from a copy in `undoable`, and equals
    none of those that may be `echoed`.
    """
    distances = [distance(copy, read(copy)) for copy in copies]
    nearest = min(reversed(range(len(copies))), key=distances.__getitem__)
    if not distances[nearest] and copies[nearest] not in echoed:
        for place in reversed(range(nearest + 1, len(copies))):
            is_one_step = distances[place] == 1 or only_removes(copies[place], copies[nearest])
            if is_one_step and copies[place] in undoable:
                return copies[place]
    return copies[nearest]
