"""Reads a teammate's line for what it means. Upstream drops part of what it imports, and that is nobody's edit."""

from __future__ import annotations

from typing import Any

from bd.model import stand_ins
from bd.model.fold.comparison import changed_fields
from bd.model.programs import CLASSIC, DOLT, RUST, Program
from bd.model.upstream import CLOSING_FIELDS, DELETION_FIELDS
from bd.model.vocabulary import STRONG_EDGES
from bd.text.jsonl import Json
from bd.text.times import SECOND, parse_time

_ADDED_BY_RUST = ("compaction_level", "original_size", "source_repo")
_REMEMBERED = CLASSIC.set_once | DOLT.set_once

EdgeKey = tuple[str, str]


def edge_key(edge: Json) -> EdgeKey:
    return edge["depends_on_id"], edge["type"]


def as_meant(record: Json, base: Json, writer: Program | None) -> Json:
    """The line, with `base`'s value wherever the line holds a stand-in for it or cannot hold it."""
    meant = stand_ins.with_whole_texts(stand_ins.restored(record, base), base)
    if writer is None:
        return meant
    silent = [name for name in writer.unstored if name not in record]
    if writer is RUST:
        silent += _ADDED_BY_RUST
    if meant["status"] == base["status"] == "tombstone":
        silent += [*CLOSING_FIELDS, *(name for name in DELETION_FIELDS if name not in record)]
    if meant["status"] not in ("closed", "tombstone"):  # classic keeps the reason of a close that was taken back
        meant = _with(meant, {name: None if base["status"] == "closed" else base.get(name) for name in CLOSING_FIELDS})
    return _with(meant, {name: base.get(name) for name in silent} | {"dependencies": _edges(record, base, writer)})


def _edges(record: Json, base: Json, writer: Program) -> list[Json] | None:
    """Only classic imports all that an edge holds, and only `br` imports every edge."""
    known = {edge_key(edge): edge for edge in base.get("dependencies", ())}
    edges = {edge_key(edge): edge for edge in record.get("dependencies", ())}
    for key, edge in known.items():
        if key in edges:
            is_bare = edges[key].get("metadata", "{}") == "{}" and edge.get("metadata", "{}") != "{}"
            edges[key] = edge if is_bare or writer is RUST else edges[key]
        elif (writer is not RUST or key[1] not in STRONG_EDGES) and stand_ins.EDGE + key[0] in record.get("labels", ()):
            edges[key] = edge
    return list(edges.values()) or None


def _with(record: Json, values: Json) -> Json:
    """None takes a field out."""
    return {name: value for name, value in (record | values).items() if value is not None}


def _set_once_values(record: Json) -> Json:
    """Each key of the metadata counts as a field of its own."""
    values = {name: record[name] for name in _REMEMBERED if name in record}
    if isinstance(values.get("metadata"), dict):
        return values | {f"metadata.{key}": item for key, item in values.pop("metadata").items()}
    return values


class Hearsay:
    """What the fold of one bead remembers, in order to tell an edit from a value that upstream never took."""

    def __init__(self) -> None:
        self._past: list[Json] = []
        self._last_by: dict[str, Json] = {}
        self._labels_removed: set[str] = set()
        self._edges_removed: dict[EdgeKey, int] = {}

    def saw_state(self, record: Json) -> None:
        if (values := _set_once_values(record)) not in self._past[-1:]:
            self._past.append(values)

    def saw_line(self, record: Json, writer: Program | None) -> None:
        if writer:
            self._last_by[writer.name] = _set_once_values(stand_ins.restored(record))
        self._labels_removed.intersection_update(record.get("labels", ()))
        present = set(map(edge_key, record.get("dependencies", ())))
        self._edges_removed = {key: time for key, time in self._edges_removed.items() if key in present}

    def we_removed_labels(self, labels: set[str]) -> None:
        self._labels_removed |= labels

    def we_removed_edge(self, key: EdgeKey, time: int) -> None:
        self._edges_removed[key] = time

    def read(self, record: Json, base: Json, writer: Program | None) -> Json:
        meant = as_meant(record, base, writer)
        if writer is None or writer is RUST:
            return meant
        return _with(meant, self._never_taken(meant, base, writer) | self._never_removed(meant, base, writer))

    def _never_taken(self, meant: Json, base: Json, writer: Program) -> Json:
        """A `set_once` field is edited only if it differs from what that program last wrote, or may first have read."""
        theirs, ours = _set_once_values(meant), _set_once_values(base)
        held = [self._last_by[writer.name]] if writer.name in self._last_by else self._past
        moves = meant["status"] != base["status"]
        values: Json = {}
        for name in theirs.keys() | ours.keys():
            field, _, key = name.partition(".")
            if field not in writer.set_once or (moves and field in CLOSING_FIELDS):
                continue
            if theirs.get(name) == ours.get(name) or not any(_agree(name, one, theirs) for one in held):
                continue
            if not key:
                values[name] = base.get(name)
            elif isinstance(metadata := values.get(field, meant.get(field)) or {}, dict):
                others = {other: item for other, item in metadata.items() if other != key}
                values[field] = (others | {key: ours[name]} if name in ours else others) or None
        return values

    def _never_removed(self, meant: Json, base: Json, writer: Program) -> Json:
        """An import removes no edge, in Dolt no label, and in classic not the last one."""
        stale = self._labels_removed - set(base.get("labels", ())) if writer is DOLT or "labels" not in base else set()
        kept = set(map(edge_key, base.get("dependencies", ())))

        def is_stale(edge: Json) -> bool:
            removed = None if edge_key(edge) in kept else self._edges_removed.get(edge_key(edge))
            rounding = SECOND // 2 if writer is DOLT else 0
            return removed is not None and parse_time(edge["created_at"]) <= removed + rounding

        return {
            "labels": [label for label in meant.get("labels", ()) if label not in stale] or None,
            "dependencies": [edge for edge in meant.get("dependencies", ()) if not is_stale(edge)] or None,
        }


def _agree(name: str, one: dict[str, Any], other: dict[str, Any]) -> bool:
    return not changed_fields({name: one.get(name)}, {name: other.get(name)})
