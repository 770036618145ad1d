"""`issues.jsonl` as it stands before a flush. Git conflicts over a line that both sides rewrite, so few may change."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

from bd.model import stand_ins
from bd.model.fold.comparison import changed_fields
from bd.model.fold.hearsay import as_meant, edge_key
from bd.model.origin import KEY as ORIGIN_KEY
from bd.model.origin import split_origin
from bd.model.programs import DOLT, RUST, writer_of
from bd.model.upstream import DELETION_FIELDS, DERIVED, fold_names, normalise
from bd.store.snapshot import has_conflict, objects
from bd.text.files import as_utf8
from bd.text.jsonl import Json, canonical, numbered_lines, parse_json
from bd.text.times import SECOND, parse_time

_REQUIRED = ("id", "title", "created_at", "updated_at")


class Line:
    """One bead's line. `writer` is None for one that bd wrote. ValueError if it cannot be read."""

    def __init__(self, text: str, raw: Json) -> None:
        self.text = text
        self.record = normalise({name: value for name, value in split_origin(raw)[0].items() if name not in DERIVED})
        self.is_from_dolt = "_type" in raw or "dependency_count" in raw
        self.writer = None if ORIGIN_KEY in raw else DOLT if self.is_from_dolt else writer_of(self.record)
        self.bead_id: str = stand_ins.aliased_id(self.record) or self.record["id"]

    def is_as_new_as(self, bead: Json) -> bool:
        """Dolt rounds to the second."""
        time = parse_time(self.record["updated_at"])
        return time + (0 if time % SECOND else SECOND // 2) >= parse_time(bead["updated_at"])

    @property
    def is_standard(self) -> bool:
        """False for one that only bd's forgiving reader understands."""
        raw, record = parse_json(self.text), self.record
        lists = ("dependencies", "comments")
        plain = raw.keys() & record.keys() - {*lists, "labels", "metadata"}
        return (
            all(name in raw for name in _REQUIRED)
            and raw == fold_names(raw)
            and all(canonical(raw[name]) == canonical(record[name]) for name in plain)  # 2.0 is not 2
            and isinstance(raw.get("labels") or [], list)
            and all(type(one) is dict and "created_at" in one for name in lists for one in raw.get(name) or ())
        )


def lines_in(data: bytes) -> Iterable[tuple[str, Json]]:
    texts = dict(numbered_lines(data))
    return ((texts[number].decode(), raw) for number, raw in objects(data, "", lambda _: None))


class PresentFile:
    """`beads` has each bead's lines, of which a conflict leaves two. `others` has the rest, by `key_of`."""

    def __init__(self, data: bytes) -> None:
        self.beads: dict[str, list[Line]] = {}
        self.others: dict[tuple[str, str], tuple[str, Json]] = {}
        self.has_conflict = has_conflict(data)
        self.line_end = "\r\n" if as_utf8(data).partition(b"\n")[0].endswith(b"\r") else "\n"
        for text, raw in lines_in(data):
            if str(raw.get("_type") or "issue").lower() != "issue":
                self.others[key_of(raw)] = text, raw
                continue
            with contextlib.suppress(ValueError, OverflowError):
                line = Line(text, raw)
                self.beads.setdefault(line.bead_id, []).append(line)
        self.true_ids = {line.record["id"]: line.bead_id for line in self.lines() if line.record["id"] != line.bead_id}

    def lines(self) -> Iterable[Line]:
        return (line for lines in self.beads.values() for line in lines)

    def in_order(self, bead_ids: list[str]) -> list[str]:
        """`bead_ids` are sorted, as most files are. Another order, such as Dolt's, stays, and new beads go last."""
        written = [lines[0].record["id"] for lines in self.beads.values()]
        if (self.has_conflict or written == sorted(written)) and not any(line.is_from_dolt for line in self.lines()):
            return bead_ids
        places = {bead_id: place for place, bead_id in enumerate(self.beads)}
        return sorted(bead_ids, key=lambda bead_id: places.get(bead_id, len(places)))

    def meant(self, line: Line, bead: Json) -> Json:
        record = stand_ins.renamed(line.record, self.true_ids) if self.true_ids else line.record
        return as_meant(record, bead, line.writer)


def key_of(raw: Json) -> tuple[str, str]:
    kind = str(raw.get("_type")).lower()
    return kind, str(raw.get("key")) if kind == "memory" else canonical(raw)


def untaken(line: Line, meant: Json, bead: Json) -> list[str] | None:
    """How a teammate's line differs from the bead, if writing it again could not change their copy. Otherwise None."""
    if line.writer is None:
        return None
    beyond_reach = set(line.writer.set_once)
    if line.writer is not RUST:
        theirs, ours = ({*map(edge_key, one.get("dependencies", ()))} for one in (meant, bead))
        if ours <= theirs:
            beyond_reach.add("dependencies")
        if "labels" not in bead or (line.writer is DOLT and {*bead["labels"]} <= {*meant.get("labels", ())}):
            beyond_reach.add("labels")
    changed = changed_fields(bead, meant)
    return changed if beyond_reach.union(DELETION_FIELDS).issuperset(changed) else None
