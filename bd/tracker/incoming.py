"""Outsiders' events: what they would do to the tracker, and taking them in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bd.errors import InvalidInput
from bd.git.objects import files_in, read_blobs
from bd.ledger.events import Event
from bd.model.fold.ops import BEADS, Op, subject_of
from bd.model.fold.shared import fold_record
from bd.model.redaction import Redactions
from bd.model.replay import history
from bd.model.shapes import HistoryEntry
from bd.store import commits
from bd.store.projection import stored_ops
from bd.store.snapshot import DELETIONS_FILE, SNAPSHOT_FILES, events_in
from bd.text.files import read_bytes
from bd.text.jsonl import Json
from bd.tracker.context import Context
from bd.tracker.exporting import auto_export


class BeadEffect(NamedTuple):
    """`steps` are oldest first, as `bd history` would have them."""

    id: str
    title: str
    is_new: bool
    steps: list[HistoryEntry]


class RecordEffect(NamedTuple):
    """A memory, message, reservation or the like. `fields` is None if it would be removed."""

    space: str
    key: str
    fields: Json | None


class Incoming(NamedTuple):
    """The events that this clone lacks, of `revision` or else of those held aside in this checkout."""

    revision: str | None
    accepted: bool
    events: int
    actors: list[str]
    beads: list[BeadEffect]
    records: list[RecordEffect]


def look(ctx: Context, revision: str | None, *, accept: bool) -> Incoming:
    ctx.replica.refresh()
    found = _at_revision(ctx, revision) if revision else _held(ctx)
    by_id = {event.id: event for event in map((ctx.replica.redactions() or Redactions()).event, found)}
    events = [by_id[event_id] for event_id in commits.unknown_among(ctx.replica, list(by_id))]
    beads, records = _effects(ctx, events)
    if accept and events:
        ctx.require_writable()
        ctx.replica.append([event.line for event in events])
        auto_export(ctx)
    return Incoming(revision, accept, len(events), sorted({event.actor for event in events}), beads, records)


def _held(ctx: Context) -> Iterator[Event]:
    for path in commits.held_aside(ctx.replica):
        yield from events_in(read_bytes(path), ctx.workspace.display(path))


def _at_revision(ctx: Context, revision: str) -> Iterator[Event]:
    """Of a code branch, or of a fork's shared branch."""
    git = ctx.git
    if not (commit := git.line("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")):
        raise InvalidInput(f"git knows no commit {revision!r}", hint="Fetch it first, then name it, as in FETCH_HEAD.")
    folder = git.relative(ctx.workspace.beads_dir)
    files = files_in(git, commit, f"{folder}/log", *(f"{folder}/{name}" for name in (*SNAPSHOT_FILES, DELETIONS_FILE)))
    logs = {path: blob for path, blob in (files or files_in(git, commit, "log")).items() if path.endswith(".jsonl")}
    for path, data in read_blobs(git, logs):
        yield from events_in(data, path)


def _effects(ctx: Context, events: list[Event]) -> tuple[list[BeadEffect], list[RecordEffect]]:
    added: dict[tuple[str, str], list[Op]] = {}
    for event in events:
        for position, body in enumerate(event.ops):
            if (subject := subject_of(body)) and body["do"] != "confirm":  # another remote's count for nothing here
                added.setdefault(subject, []).append(Op(event.stamp, event.id, position, event.time, event.actor, body))
    beads, records = [], []
    for (space, key), new in sorted(added.items()):
        old = stored_ops(ctx.replica.rows, space, key)
        if space != BEADS:
            records.append(RecordEffect(space, key, record["fields"] if (record := fold_record(old + new)) else None))
            continue
        entries, theirs = history(key, old + new)[::-1], {op.event for op in new}
        titles = [change["new"] for entry in entries for change in entry["changes"] if change["field"] == "title"]
        if steps := [entry for entry in entries if entry["event"] in theirs]:
            beads.append(BeadEffect(key, str(titles[-1]) if titles else "", not old, steps))
    return beads, records
