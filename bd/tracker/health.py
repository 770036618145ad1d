"""Says when an answer may be incomplete, so that the tracker never poses as whole or as empty."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from bd.errors import Refused
from bd.interop.backend import upstream_metadata

if TYPE_CHECKING:
    from bd.tracker.context import Context

_MOST_SHOWN = 12


def damaged_lines(ctx: Context) -> list[str]:
    """`file:line: cause` for this checkout's files, the journal and the shared branch."""
    ctx.replica.refresh()
    workspace, journal = ctx.workspace, ctx.replica.journal
    rows = ctx.replica.damage(workspace.branch, journal.path if journal else "", within=workspace.beads_dir)
    return [f"{source}:{line}: {cause}" for source, line, cause in rows]


def warnings(ctx: Context) -> list[str]:
    damage = damaged_lines(ctx)
    found = [f"left out {line}" for line in damage[:_MOST_SHOWN]]
    if len(damage) > _MOST_SHOWN:
        found.append(f"left out {len(damage) - _MOST_SHOWN} more lines; `bd doctor` lists them")
    if damage and ctx.config.flag("export.auto") and (halt := _export_halt(ctx)):
        found.append(halt)
    if version := ctx.replica.get("later_format"):
        found.append(f"some events are in format {version}. They are kept and passed on; upgrade bd to see them")
    if stale := stale_export(ctx):
        found.append(stale)
    if _may_be_unfetched(ctx):
        found.append("this clone has not fetched the shared beads, if there are any; `bd sync --no-push` does")
    return found


def _export_halt(ctx: Context) -> str | None:
    from bd.tracker.exporting import refuse_to_overwrite_damage, snapshot_path

    try:
        refuse_to_overwrite_damage(ctx, snapshot_path(ctx))
    except Refused as error:
        return f"export.auto is paused, so as not to overwrite those lines. {error.hint}"
    return None


def stale_export(ctx: Context) -> str | None:
    """Upstream's Dolt releases write the JSONL file only on request, so it may lag behind what their users see."""
    folder, config = ctx.workspace.beads_dir, ctx.config
    metadata = upstream_metadata(folder)
    if "dolt" not in (metadata.get("backend"), metadata.get("database")):
        return None
    if config.text("dolt.warn_stale") and not config.flag("dolt.warn_stale"):
        return None
    exported = any(os.path.exists(os.path.join(folder, name)) for name in ("issues.jsonl", "beads.jsonl"))
    return (
        "upstream beads kept this tracker in Dolt, which bd does not read, and "
        + ("its JSONL export may be stale" if exported else "there is no JSONL export")
        + ". Refresh it with upstream's `bd export --all -o .beads/issues.jsonl`,"
        " then end this warning with `bd config set dolt.warn-stale false`"
    )


def _may_be_unfetched(ctx: Context) -> bool:
    if not ctx.replica.remotes() or ctx.replica.remotes("with_branch") or ctx.config.local_only:
        return False
    shallow = ctx.workspace.checkout and os.path.exists(os.path.join(ctx.workspace.checkout.common_dir, "shallow"))
    if ctx.replica.get("fetched"):
        return False
    return bool(shallow) or not ctx.replica.events_seen()
