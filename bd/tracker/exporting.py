"""Writes the tracker as upstream's JSONL."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from bd.errors import BdError, Refused
from bd.interop.backend import upstream_metadata
from bd.ledger.events import parse_event
from bd.model.origin import stamped
from bd.model.programs import COMMON_TYPES, programs_named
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
    read_deletions,
    read_snapshot,
)
from bd.text.files import read_bytes, write_atomically
from bd.text.jsonl import Json, compact

if TYPE_CHECKING:
    from bd.model.bead import Bead
    from bd.tracker.context import Context
    from bd.tracker.upstream_export import UpstreamExport

_AT_ONCE = 500


def export_lines(
    ctx: Context,
    *,
    infrastructure: bool = False,
    memories: bool = False,
    everything: bool = False,
    programs: Sequence[str] = (),
    only: Sequence[str] | None = None,
    keep: Collection[tuple[str, str]] = (),
    advise: bool = False,
) -> Iterator[str]:
    """Lines sorted by id, tombstones included so that no merge brings a deleted bead back.

    `keep` names, by `_type` and id or key, the beads and memories to write whatever their kind. Without `programs`,
    here or in the config, values stay as bd has them; `advise` then says if upstream would refuse some.
    """
    ctx.replica.refresh()
    ids, others = _contents(ctx, infrastructure, memories, everything, only, keep)
    if named := programs_named([*programs] or ctx.config.words("export.for")):
        from bd.interop.present import PresentFile
        from bd.tracker.upstream_export import UpstreamExport

        path = snapshot_path(ctx)
        present = PresentFile(read_bytes(path) if os.path.exists(path) else b"")
        export = UpstreamExport(ctx, named, present, in_place=False, whole=True)
        yield from (f"{line}\n" for line in _fitted_lines(ctx, export, ids, others, path))
        ctx.replica.notices += export.finish()
        return
    refused = {f"{raw.get('_type')} lines" for raw in others}
    for bead in _loaded(ctx, ids):
        if bead.issue_type not in COMMON_TYPES:
            refused.add(f"the type {bead.issue_type}")
        yield compact(stamped(in_upstream_order(bead.record), bead.detail.get("origin", ()))) + "\n"
    yield from (compact(raw) + "\n" for raw in others)
    if advise and refused and not (programs or ctx.config.words("export.for")):
        ctx.replica.notices.append(
            f"beads 0.49 would refuse this export over {min(refused)}. For upstream, pass --for with its name"
        )


def _contents(
    ctx: Context,
    infrastructure: bool,
    memories: bool,
    everything: bool,
    only: Sequence[str] | None,
    keep: Collection[tuple[str, str]],
) -> tuple[list[str], list[Json]]:
    """The ids of the beads to write, and the lines that are no beads."""
    rows = ctx.beads.for_export(everything=everything, hidden_types=() if infrastructure else INFRASTRUCTURE_TYPES)
    ids = [bead_id for bead_id, wanted in rows if wanted or ("issue", bead_id) in keep]
    others: list[Json] = [
        {"_type": "memory", "key": memory.key, "value": memory.fields.get("value", "")}
        for memory in sorted(ctx.records.list(MEMORY_SPACE), key=lambda record: record.key)
        if memories or everything or ("memory", memory.key) in keep
    ]
    if only is not None:
        return sorted(set(ids).intersection(only)), others
    foreign = sorted(ctx.records.list(FOREIGN_SPACE), key=lambda record: record.key)
    return ids, others + [record.fields["line"] for record in foreign if isinstance(record.fields.get("line"), dict)]


def _loaded(ctx: Context, ids: list[str]) -> Iterator[Bead]:
    for start in range(0, len(ids), _AT_ONCE):
        yield from ctx.beads.load(ids[start : start + _AT_ONCE], deleted=True)


def _fitted_lines(ctx: Context, export: UpstreamExport, ids: list[str], others: list[Json], path: str) -> Iterator[str]:
    yield from map(export.line, _loaded(ctx, export.plan(ids, path)))
    yield from export.other_lines(others)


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
            write_export(ctx, snapshot_path(ctx), once=True)


def write_export(
    ctx: Context,
    path: str,
    *,
    infrastructure: bool = False,
    memories: bool = False,
    everything: bool = False,
    programs: Sequence[str] = (),
    only: Sequence[str] | None = None,
    keep: Collection[tuple[str, str]] = (),
    once: bool = False,
) -> int:
    """Replace a file with an export, and say how many lines it has. With `once`, no notice is given twice running."""
    kinds = {"infrastructure": infrastructure, "memories": memories, "everything": everything}
    if not is_live_file(ctx, path):
        content = "".join(export_lines(ctx, programs=programs, only=only, keep=keep, advise=True, **kinds)).encode()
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
        content, notices = _in_place_of(ctx, os.path.realpath(path), before or b"", programs, kinds)
        if content != before:
            write_atomically(path, content)
        said = ctx.replica.get("export_notices", [])
        ctx.replica.notices += [notice for notice in notices if not (once and notice in said)]
        if notices != said:
            ctx.replica.remember("export_notices", notices)
    ctx.replica.refresh()  # a teammate's next edit is told from ours by comparing it with these lines
    return content.count(b"\n")


def _in_place_of(
    ctx: Context, path: str, before: bytes, programs: Sequence[str], kinds: dict[str, bool]
) -> tuple[bytes, list[str]]:
    """The new content of the file that upstream reads, and what to say about it."""
    from bd.interop.present import PresentFile
    from bd.tracker.upstream_export import UpstreamExport

    present = PresentFile(before)
    # The file may be the only shared copy of a template or a memory, so what it holds stays in it.
    held = {*(("issue", bead_id) for bead_id in present.beads), *present.others}
    names = [*programs] or ctx.config.words("export.for")
    if names and not programs_named(names):
        return "".join(export_lines(ctx, programs=names, only=None, keep=held, **kinds)).encode(), []
    whole = bool(programs) or kinds["everything"]
    export = UpstreamExport(ctx, programs_named(names) or None, present, in_place=True, whole=whole)
    lines = _fitted_lines(ctx, export, *_contents(ctx, only=None, keep=held, **kinds), path)
    content = "".join(line + present.line_end for line in lines).encode()
    if export.loses_text:
        adopt_snapshots(ctx)
    return content, export.finish()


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
