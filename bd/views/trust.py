"""What an outsider's events would do, and what a redaction did, as text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bd.text.display import counted, one_line
from bd.text.jsonl import compact

if TYPE_CHECKING:
    from bd.model.shapes import HistoryEntry
    from bd.tracker.incoming import Incoming, RecordEffect
    from bd.tracker.redacting import Redacted

_MOST_COMMITS = 20


def incoming_lines(incoming: Incoming) -> Iterator[str]:
    if not incoming.events:
        yield f"{incoming.revision} has no event that is not here." if incoming.revision else "Nothing is held aside."
        return
    count = f"{counted(incoming.events, 'event')} by {one_line(', '.join(incoming.actors), 200)}"
    yield f"✓ Accepted {count}:" if incoming.accepted else f"{count} would do this:"
    for bead in incoming.beads:
        yield f"{'+' if bead.is_new else '~'} {one_line(bead.id)} {one_line(bead.title, 80)}"
        yield from (f"    {_step_line(step)}" for step in bead.steps)
    yield from map(_record_line, incoming.records)
    if not incoming.accepted:
        command = f"bd import --accept {incoming.revision}" if incoming.revision else "bd import --accept"
        yield f"Merging takes them in, and so does `{command}`."


def _step_line(step: HistoryEntry) -> str:
    told = [
        _change(one["field"], one["old"], one["new"])
        for one in step["changes"]
        if one["field"] != "title" or one["old"]
    ]
    if text := step["detail"].get("text"):
        told.append(one_line(str(text), 300))
    line = f"{one_line(step['action'])} by {one_line(step['actor'])}" + (f": {'; '.join(told)}" if told else "")
    return line if step["applied"] else f"{line} (no effect)"


def _change(field: str, old: object, new: object) -> str:
    before, after = (one_line("none" if value is None else str(value), 200) for value in (old, new))
    return f"{one_line(field)} {after}" if old is None else f"{one_line(field)} {before} -> {after}"


def _record_line(record: RecordEffect) -> str:
    name = f"{one_line(record.space)} {one_line(record.key, 60)}"
    if record.fields is None:
        return f"- {name}"
    if record.space == "redaction":
        return f"! {name}: takes a text of {record.fields.get('length')} bytes out of every bead, for good"
    # A memory is shown whole, since every agent would be briefed with it.
    value = record.fields.get("value")
    return f"+ {name}: {one_line(value) if isinstance(value, str) else one_line(compact(record.fields), 300)}"


def redacted_lines(done: Redacted, branch: str) -> Iterator[str]:
    if done.texts:
        yield f"✓ Redacted {counted(done.texts, 'text')}, found in {counted(done.events, 'event')}."
        yield "Other clones drop it as they sync." if done.told else "Run `bd sync`, so that other clones drop it too."
    else:
        yield "There is nothing new to redact."
    if done.rewritten:
        yield f"✓ Gave {branch} a new history without it."
    if done.files:
        yield f"Changed {counted(len(done.files), 'file')} that git may have. Commit them:"
        yield from (f"  {one_line(path)}" for path in done.files[:_MOST_COMMITS])
    if done.still_in:
        yield f"It is still in {counted(len(done.still_in), 'commit')}:"
        for holder in done.still_in[:_MOST_COMMITS]:
            yield f"  {holder.commit[:12]} {one_line(holder.path)} ({one_line(', '.join(holder.branches), 120)})"
    if any(holder.path.startswith("log/") for holder in done.still_in):
        yield f"`bd redact --rewrite` takes it out of {branch}, with one forced push."
    if any(not holder.path.startswith("log/") for holder in done.still_in):
        yield "bd rewrites no code branch. Amend those commits if they are not pushed yet."
    if done.texts:
        yield "If it is a credential and has left this machine, revoke it."
