"""Finds a teammate's edits to the labels and edges that we had changed last.

A line that lacks the label we added may be an old copy, which undoes nothing, or their removal of it. Its time does not
tell, least of all with classic, which moves `updated_at` neither for that import nor for that edit. But classic and
`br` import the file before they write it. So a commit that puts their line in the place of another shows an edit.
"""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterator

from bd.git.lines import Replacement
from bd.ledger.events import Event, parse_event
from bd.model.fold.comparison import changed_fields, comment_key, only_removes
from bd.model.fold.hearsay import as_meant, edge_key
from bd.model.origin import KEY as ORIGIN_KEY
from bd.model.origin import split_origin
from bd.model.programs import CLASSIC, DOLT, RUST, writer_of
from bd.model.stand_ins import restored
from bd.model.upstream import DERIVED, normalise
from bd.store.index import Index
from bd.store.snapshot import event_line, objects
from bd.text.jsonl import Json
from bd.text.times import SECOND, parse_time

_UNDATED = {"labels", "dependencies"}
_BEHIND = """SELECT record, j.key FROM json_each(?) j CROSS JOIN beads b ON b.id = json_extract(j.value, '$[0]')
    JOIN documents USING (n) WHERE b.updated > json_extract(j.value, '$[1]')"""


def undated_edits(index: Index, events: list[Event], history: Callable[[], list[Replacement]]) -> Iterator[Event]:
    """`events` are the file's. Every clone derives the same ops, each dated by its commit."""
    if not (suspects := _suspects(index, events)):
        return
    latest: dict[str, int] = {}
    theirs: dict[str, Json] = {}
    for commit in history():
        before = _records(commit.removed, suspects)
        for bead_id, line in _records(commit.added, suspects).items():
            earlier = theirs.get(bead_id)
            if ORIGIN_KEY not in line:
                theirs[bead_id] = line
            if bead_id in before and _is_edit_of(before[bead_id], line, earlier):
                after = max(commit.time * SECOND, parse_time(before[bead_id]["updated_at"]), latest.get(bead_id, 0))
                latest[bead_id] = after + 1
                for op in _ops(before[bead_id], line):
                    yield parse_event(event_line({"do": op.pop("do"), "bead": bead_id, **op}, after + 1))


def _suspects(index: Index, events: list[Event]) -> set[str]:
    """The beads that have changed since their line's time, and whose labels or edges are not the line's."""
    lines = [event for event in events if event.ops[0]["do"] == "version" and ORIGIN_KEY not in event.ops[0]["record"]]
    found = set()
    for text, place in index.rows(_BEHIND, (json.dumps([(event.ops[0]["bead"], event.time) for event in lines]),)):
        bead, line = json.loads(text), normalise(lines[place].ops[0]["record"])
        if _UNDATED.intersection(changed_fields(bead, as_meant(line, bead, writer_of(line)))):
            found.add(bead["id"])
    return found


def _records(data: bytes, wanted: set[str]) -> dict[str, Json]:
    found = {}
    for _, raw in objects(data, "", lambda _: None):
        if str(raw.get("id")) in wanted:
            with contextlib.suppress(ValueError, OverflowError):
                found[raw["id"]] = normalise({name: raw[name] for name in raw if name not in DERIVED})
    return found


def _is_edit_of(before: Json, line: Json, earlier: Json | None) -> bool:
    """Whether its writer had imported `before`, which the fold may miss. `earlier` is upstream's last line."""
    said = [{comment_key(comment)[:2] for comment in one.get("comments", ())} for one in (before, line)]
    if (writer := writer_of(line)) is None or not said[0] <= said[1]:
        return False
    is_later = parse_time(line["updated_at"]) > parse_time(before["updated_at"])
    is_redated = not earlier or earlier["updated_at"] != line["updated_at"]
    if writer is DOLT:  # it can export without having imported, so only a new time with no other cause tells
        base = restored(split_origin(before)[0])
        is_taken_back = bool(earlier and is_redated and not changed_fields(earlier, line))
        is_only_less = only_removes(base, as_meant(line, base, DOLT))
        return is_later and ORIGIN_KEY in before and is_taken_back and is_only_less
    if is_later:
        return ORIGIN_KEY in before and (is_redated or writer is not RUST)  # br skips a line older than its own
    may_differ = {*_UNDATED, "comments", ORIGIN_KEY, *CLASSIC.unstored, *CLASSIC.set_once}
    return writer is CLASSIC and may_differ.issuperset(changed_fields(before, line))


def _ops(before: Json, line: Json) -> Iterator[Json]:
    """What an import of `before` could not have removed is no addition."""
    base = restored(before)
    meant, is_ours = as_meant(line, base, writer_of(line)), ORIGIN_KEY in before
    old, new = (set(one.get("labels", ())) for one in (base, meant))
    added = set() if is_ours and "labels" not in before else new - old
    if added or old - new:
        yield {"do": "label", "add": sorted(added), "remove": sorted(old - new)}
    had, has = ({edge_key(edge): edge for edge in one.get("dependencies", ())} for one in (base, meant))
    for target, kind in sorted(had.keys() - has.keys()):
        yield {"do": "unlink", "to": target, "type": kind}
    for target, kind in sorted(has.keys() - had.keys()):
        if not is_ours or parse_time(has[target, kind]["created_at"]) > parse_time(before["updated_at"]):
            yield {"do": "link", "to": target, "type": kind}
