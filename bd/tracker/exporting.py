"""Writes the tracker as upstream's JSONL."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from bd.errors import BdError, Refused
from bd.interop.backend import upstream_metadata
from bd.ledger.events import parse_event
from bd.model.origin import stamped
from bd.model.redaction import Redactions
from bd.model.upstream import in_upstream_order
from bd.model.vocabulary import INFRASTRUCTURE_TYPES
from bd.store.commits import held_aside
from bd.store.snapshot import (
    DELETIONS_FILE,
    FOREIGN_SPACE,
    MEMORY_SPACE,
    SNAPSHOT_FILES,
    Lines,
    objects,
    read_deletions,
    read_snapshot,
)
from bd.text.files import read_bytes, write_atomically
from bd.text.jsonl import compact

if TYPE_CHECKING:
    from bd.tracker.context import Context

_AT_ONCE = 500


def export_lines(
    ctx: Context,
    *,
    infrastructure: bool = False,
    memories: bool = False,
    everything: bool = False,
    only: Sequence[str] | None = None,
    keep: Collection[tuple[str, str]] = (),
) -> Iterator[str]:
    """Lines sorted by id, tombstones included so that no merge brings a deleted bead back.

    `keep` names, by `_type` and id or key, the beads and memories to write whatever their kind.
    """
    ctx.replica.refresh()
    rows = ctx.beads.for_export(everything=everything, hidden_types=() if infrastructure else INFRASTRUCTURE_TYPES)
    ids = [bead_id for bead_id, wanted in rows if wanted or ("issue", bead_id) in keep]
    if only is not None:
        ids = sorted(set(ids).intersection(only))
    for start in range(0, len(ids), _AT_ONCE):
        for bead in ctx.beads.load(ids[start : start + _AT_ONCE], deleted=True):
            yield compact(stamped(in_upstream_order(bead.record), bead.detail.get("origin", ()))) + "\n"
    for memory in sorted(ctx.records.list(MEMORY_SPACE), key=lambda record: record.key):
        if memories or everything or ("memory", memory.key) in keep:
            yield compact({"_type": "memory", "key": memory.key, "value": memory.fields.get("value", "")}) + "\n"
    if only is None:
        for foreign in sorted(ctx.records.list(FOREIGN_SPACE), key=lambda record: record.key):
            yield compact(foreign.fields.get("line")) + "\n"


def snapshot_path(ctx: Context) -> str:
    """The upstream file that this checkout has, or should get. Of several, the one that upstream is told to use."""
    folder = ctx.workspace.beads_dir
    present = [name for name in SNAPSHOT_FILES if os.path.exists(os.path.join(folder, name))] or [SNAPSHOT_FILES[0]]
    named = upstream_metadata(folder).get("jsonl_export") if len(present) > 1 else None
    return os.path.join(folder, named if named in present else present[0])


def is_live_file(ctx: Context, path: str) -> bool:
    """True for a file that every command reads anyway."""
    names = (*SNAPSHOT_FILES, DELETIONS_FILE)
    return os.path.realpath(path) in (os.path.realpath(os.path.join(ctx.workspace.beads_dir, n)) for n in names)


def refuse_to_overwrite_damage(ctx: Context, path: str) -> None:
    ctx.replica.refresh()
    real = os.path.join(os.path.realpath(os.path.dirname(os.path.abspath(path))), os.path.basename(path))
    if real in held_aside(ctx.replica):
        raise Refused(
            f"will not overwrite {ctx.workspace.display(real)}, which has an outsider's changes that are held aside",
            hint="Take them in with `bd import --accept`, or leave this branch.",
        )
    for source, line, cause in ctx.replica.damage(real):
        if cause == "a merge conflict marker":
            continue
        raise Refused(
            f"will not overwrite what could not be read: {source}:{line}: {cause}",
            code="damaged_file",
            hint="Correct the line, or run `bd doctor --fix` to set it aside.",
        )


def write_snapshot(ctx: Context) -> str:
    """Bring `issues.jsonl` up to date for teammates who use upstream, and return its path."""
    write_export(ctx, path := snapshot_path(ctx))
    return path


def auto_export(ctx: Context) -> None:
    """Follow a write. That has landed, so a file that is damaged or cannot be written must not fail it."""
    if ctx.config.flag("export.auto"):
        with contextlib.suppress(BdError, OSError):
            write_snapshot(ctx)


def write_export(
    ctx: Context,
    path: str,
    *,
    infrastructure: bool = False,
    memories: bool = False,
    everything: bool = False,
    only: Sequence[str] | None = None,
    keep: Collection[tuple[str, str]] = (),
) -> int:
    """Replace a file with an export, and say how many lines it has."""
    lines = partial(
        export_lines, ctx, infrastructure=infrastructure, memories=memories, everything=everything, only=only
    )
    if not is_live_file(ctx, path):
        content = "".join(lines(keep=keep)).encode()
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe must not be replaced
            with open(path, "wb") as stream:
                stream.write(content)
        else:
            write_atomically(path, content)
        return content.count(b"\n")
    ctx.require_writable()
    if only is not None:
        raise Refused(
            f"will not replace {ctx.workspace.display(path)} with only some of the beads",
            hint="Leave out the filters, or write to another file.",
        )
    with ctx.replica.locked():
        refuse_to_overwrite_damage(ctx, path)
        before = read_bytes(path) if os.path.exists(path) else None
        # The file may be the only shared copy of a template or a memory, so what it holds stays in it.
        held = {
            (str(raw.get("_type") or "issue").lower(), str(raw.get("id") or raw.get("key")))
            for _, raw in objects(before or b"", path, lambda _: None)
        }
        content = "".join(lines(keep=held)).encode()
        if content != before:
            write_atomically(path, content)
    ctx.replica.refresh()  # a teammate's next edit is told from ours by comparing it with these lines
    return content.count(b"\n")


def less_held(ctx: Context, lines: Lines) -> Lines:
    held = {event_id for event_ids in held_aside(ctx.replica).values() for event_id in event_ids}
    if not held:
        return lines
    redactions = ctx.replica.redactions() or Redactions()
    return [(bead_id, line) for bead_id, line in lines if redactions.event(parse_event(line)).id not in held]


def adopt_snapshots(ctx: Context) -> None:
    """Copy the beads of this checkout's upstream files into the log, so that they outlive those files."""
    ctx.require_writable()
    lines: list[bytes] = []
    ctx.replica.refresh()
    for name in (*SNAPSHOT_FILES, DELETIONS_FILE):
        if os.path.exists(path := os.path.join(ctx.workspace.beads_dir, name)):
            read = read_deletions if name == DELETIONS_FILE else read_snapshot
            found = read(read_bytes(path), name, lambda _: None)  # every read reports their damage
            lines += [line for _, line in less_held(ctx, found)]
    ctx.replica.append(lines)
