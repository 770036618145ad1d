"""Places the versions of an upstream record among our own events, and tells our exports from others' edits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.model.fold.ops import Op
from bd.model.origin import EVENT_PREFIX, marked_events, split_origin
from bd.model.origin import KEY as ORIGIN_KEY
from bd.model.upstream import normalise
from bd.text.jsonl import Json
from bd.text.times import SECOND, parse_time

if TYPE_CHECKING:
    from bd.model.programs import Program

Order = tuple[int, bool, int, int, str]


class Version:
    """A `baseline` is a line that bd exported from events which are here: no change, but what the next builds on."""

    __slots__ = ("baseline", "edited_after", "exports", "is_last", "op", "origin", "rank", "record", "stamp")

    def __init__(self, op: Op, known_events: set[str]) -> None:
        raw, self.origin = split_origin(op.body["record"])
        self.op = op
        self.stamp = min(op.stamp, op.time)  # as its writer dated it, whereas `op` holds its place in the fold
        self.rank = op.stamp - self.stamp  # among the lines of that date, where their order is known
        self.record = normalise(raw)
        self.baseline = bool(self.origin) and known_events.issuperset(self.origin)
        # The event of ours that it is known to have been edited from, and our exports since the version before.
        self.edited_after = "" if self.origin else next(iter(marked_events(op.body["record"])), "")
        self.exports: list[Json] = []
        self.is_last = False

    @property
    def writer(self) -> Program | None:
        from bd.model.programs import writer_of

        return None if ORIGIN_KEY in self.op.body["record"] else writer_of(self.record)

    def order(self) -> Order:
        # Upstream adds labels, edges and comments without touching `updated_at`, so of two the fuller is the later.
        fullness = sum(len(self.record.get(name, ())) for name in ("labels", "dependencies", "comments"))
        return self.op.stamp, not self.baseline, self.rank, fullness, self.op.event

    def follow(self, own: list[Op]) -> None:
        """Move behind the event whose time it bears: an edit can keep `updated_at`, and Dolt rounds it."""
        for op in reversed(own):
            exact = self.stamp in (op.time, op.stamp) and self.stamp % SECOND != 0
            rounded = self.stamp % SECOND == 0 and abs(op.time - self.stamp) < SECOND and _shows(self.record, op)
            if exact or rounded:
                if exact:
                    self.edited_after = op.event[:EVENT_PREFIX]
                mine = self.op
                self.op = Op(max(mine.stamp, op.stamp + 1), mine.event, mine.position, mine.time, mine.actor, mine.body)
                return


def _shows(record: Json, op: Op) -> bool:
    """True if the record already holds what the op did."""
    body = op.body
    if op.do == "create":
        return abs(parse_time(record["created_at"]) - op.time) < SECOND
    if op.do == "set":
        return all(record.get(name) == value for name, value in body["fields"].items())
    if op.do in ("note", "replace_notes"):
        return bool(body["text"]) and body["text"] in record.get("notes", "")
    if op.do == "comment":
        return any(comment["text"] == body["text"] for comment in record.get("comments", ()))
    if op.do == "label":
        labels = record.get("labels", ())
        return all(x in labels for x in body.get("add", ())) and not any(x in labels for x in body.get("remove", ()))
    if op.do == "link":
        return any(edge["depends_on_id"] == body["to"] for edge in record.get("dependencies", ()))
    if op.do == "delete":
        from bd.model.stand_ins import restored

        return bool(restored(record)["status"] == "tombstone")
    return bool(record["status"] == {"close": "closed", "claim": "in_progress"}.get(op.do))


def changes(ops: list[Op]) -> list[Version]:
    """The versions that others wrote, oldest first. `ops` are in order."""
    own = [op for op in ops if op.do != "version"]
    if len(own) == len(ops):
        return []
    known_events = {op.event[:EVENT_PREFIX] for op in ops}
    versions = []
    for op in ops:
        if op.do == "version":
            try:
                versions.append(Version(op, known_events))
            except (ValueError, OverflowError):
                continue  # written by a release that reads more spellings; kept for it
    creation = next((op for op in own if op.do == "create"), None)
    for version in versions if creation else versions[1:]:  # the one that brought the bead precedes all our edits
        if not version.baseline:
            version.follow(own)
    found: list[Version] = []
    exports: list[Json] = []
    marks: set[str] = set()
    for version in _in_order(versions):
        if version.baseline:
            exports.append(version.record)
        elif creation and version.op.stamp <= creation.stamp and _shows(version.record, creation):
            continue  # a copy of our own bead that claims to be older than the bead
        else:
            if version.edited_after in marks:  # a tool that carries our mark along, through edit after edit
                version.edited_after = ""
            marks.add(version.edited_after)
            version.exports, exports = exports, []
            found.append(version)
    if found:
        found[-1].is_last = True
    return found


def _in_order(versions: list[Version]) -> list[Version]:
    """An export comes after the version that it was made from, even where their times are equal."""
    if len(versions) < 2:
        return versions
    places = {version.op.event[:EVENT_PREFIX]: version.order() for version in versions}

    def place(version: Version) -> tuple[Order, bool, str]:
        sources = [places[event] for event in version.origin if version.baseline and event in places]
        return max([version.order(), *sources]), version.baseline, version.op.event

    return sorted(versions, key=place)
