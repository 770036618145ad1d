"""Orders the lines of a bead that bear one `updated_at`, since upstream changes labels and edges without moving it.

The fold takes the fuller of two such lines for the later. Where git shows otherwise, the later is stored once more,
with a stamp that puts it last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache

from bd.git import lines
from bd.git.run import Git, GitError
from bd.ledger.events import Event, parse_event
from bd.model.fold.comparison import changed_fields
from bd.model.fold.ops import BEADS, Op
from bd.model.fold.versions import Version
from bd.model.origin import KEY as ORIGIN_KEY
from bd.model.origin import split_origin
from bd.store.index import Index
from bd.store.projection import stored_ops
from bd.store.snapshot import event_line, events_in
from bd.text.jsonl import canonical

_TIED = """SELECT key, time FROM ops WHERE space = '' AND actor = 'import' AND body LIKE '{"do":"version",%'
    GROUP BY key, time HAVING count(*) > 1"""


def restamped(
    index: Index, git: Git, path: str, events: list[Event], new: set[str], *, on_default_branch: bool
) -> dict[str, Event]:
    """By the id of the event that each repeats. `events` are the file's, of which the `new` have only just come."""
    tied = set(index.rows(_TIED))
    in_file = [event for event in events if (event.ops[0].get("bead"), event.time) in tied]
    present = _contents(in_file)

    @cache
    def found_by(read: Callable[[Git, str], bytes]) -> set[str]:
        try:
            return _contents(events_in(read(git, path), path, every_line=True))
        except GitError:
            return set()

    def is_later(event: Event, rival: Op) -> bool:
        this, other = canonical(event.ops[0]["record"]), canonical(rival.body["record"])
        if other in present:  # the two sides of a conflict
            start = found_by(lines.in_conflict)
            return other in start or (event.id in new and rival.event not in new and this not in start)
        if event.id in new and on_default_branch:
            return True
        return this not in found_by(lines.committed) or other in found_by(lines.former_lines)

    return {
        event.id: parse_event(event_line(event.ops[0], last.stamp + 1, event.time))
        for event in in_file
        if (last := _put_after(index, event)) and is_later(event, last)
    }


def _contents(events: Iterable[Event]) -> set[str]:
    return {canonical(event.ops[0]["record"]) for event in events if event.ops[0]["do"] == "version"}


def _put_after(index: Index, event: Event) -> Op | None:
    """The line that the fold puts last, if that says something else. bd's own exports take no part."""
    body = event.ops[0]
    if body["do"] != "version" or (ORIGIN_KEY in body["record"] and split_origin(body["record"])[1]):
        return None
    ops = (op for op in stored_ops(index.rows, BEADS, body["bead"]) if op.time == event.time)
    try:
        rivals = [Version(op, set()) for op in ops if op.do == "version"]
    except (ValueError, OverflowError):  # written by a release that reads more spellings
        return None
    this = Version(Op(event.stamp, event.id, 0, event.time, event.actor, body), set())
    last = max((rival for rival in rivals if not rival.origin), key=Version.order, default=this)
    return last.op if changed_fields(last.record, this.record) else None
