"""Beads in and out: the shared branch, and upstream's files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Unpack

from bd.text.files import read_bytes, write_atomically
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.model.arguments import Filters
    from bd.tracker.importing import ImportReport
    from bd.tracker.incoming import Incoming
    from bd.tracker.redacting import Redacted
    from bd.tracker.sync import SyncReport


class Export(NamedTuple):
    """What an export holds besides ordinary beads. `everything` adds templates and ephemeral beads to the others.

    `programs` names who is to import it: beads-0.49, beads-1.0 or br.
    """

    infrastructure: bool = False
    memories: bool = False
    everything: bool = False
    programs: Sequence[str] = ()


def sync(ctx: Context, *, push: bool = True, pull: bool = True) -> SyncReport:
    """Exchange events with the remote, or raise `SyncFailed`."""
    from bd.tracker import sync as syncing

    ctx.require_writable()
    return syncing.sync(ctx, push=push, pull=pull)


def sync_status(ctx: Context) -> SyncReport:
    """What is unshared, as of the last fetch. It uses no network."""
    from bd.tracker import sync as syncing

    return syncing.sync_status(ctx)


def incoming(ctx: Context, revision: str | None = None, *, accept: bool = False) -> Incoming:
    """What the events held aside in this checkout, or those of a git revision, do to the beads. `accept` takes them."""
    from bd.tracker.incoming import look

    return look(ctx, revision, accept=accept)


def redact(ctx: Context, text: str | None = None, *, rewrite: bool = False) -> Redacted:
    """Take a text, or else every well-known secret, out of every clone that syncs. `rewrite` forces one push."""
    from bd.tracker import redacting

    return redacting.redact(ctx, text, rewrite=rewrite)


def import_beads(
    ctx: Context,
    source: str | tuple[bytes, str] | None,
    *,
    dry_run: bool = False,
    dedup: bool = False,
    skip_damaged: bool = False,
) -> ImportReport:
    """From a file, from content with its name, or else from this checkout's own upstream files."""
    from bd.tracker.importing import import_data, import_file

    if isinstance(source, tuple):
        return import_data(ctx, [source], dry_run=dry_run, dedup=dedup, skip_damaged=skip_damaged)
    return import_file(ctx, source, dry_run=dry_run, dedup=dedup, skip_damaged=skip_damaged)


def _chosen(ctx: Context, filters: Filters) -> tuple[list[str] | None, set[tuple[str, str]]]:
    """The ids that the filters pick, and those to write whatever their kind, since a filter names it or them."""
    if not any(value is not None and value is not False for value in filters.values()):
        return None, set()
    selection = ctx.select(**filters)
    only = selection.ids()
    return only, {("issue", bead_id) for bead_id in only} if selection.names("ids", "issue_type") else set()


def export_lines(ctx: Context, kinds: Export, **filters: Unpack[Filters]) -> Iterator[str]:
    from bd.tracker import exporting

    only, keep = _chosen(ctx, filters)
    return exporting.export_lines(ctx, only=only, keep=keep, **kinds._asdict())


def export_to(ctx: Context, path: str, kinds: Export, **filters: Unpack[Filters]) -> int:
    """Replace a file with an export, and say how many lines it has."""
    from bd.tracker import exporting

    only, keep = _chosen(ctx, filters)
    return exporting.write_export(ctx, path, only=only, keep=keep, **kinds._asdict())


def flush(ctx: Context) -> str:
    """Bring `issues.jsonl` up to date for teammates who use upstream, and return its path from the project's root."""
    from bd.tracker.exporting import write_snapshot

    return ctx.workspace.display(write_snapshot(ctx))


def merge_files(output: str, base: str, ours: str, theirs: str) -> None:
    """Git's merge driver for `issues.jsonl`."""
    from bd.interop import merging

    write_atomically(output, merging.merge_files(read_bytes(base), read_bytes(ours), read_bytes(theirs)))
