"""What people who come from upstream count on: its hooks and its conventions."""

from __future__ import annotations

from bd.doctor.report import Finding
from bd.model.sections import missing_sections
from bd.text.display import counted
from bd.tracker.context import Context
from bd.tracker.health import unrun_hooks
from bd.workflow.orphans import orphans


def check_hooks(ctx: Context) -> Finding:
    if not (warning := unrun_hooks(ctx)):
        return Finding("ok", "no script of upstream's is waiting to be run")
    message, _, fix = warning.rpartition(". ")
    return Finding("warning", message, fix=f"{fix}.")


def check_sections(ctx: Context) -> Finding:
    beads = ctx.select(status="open").page(sort="id")
    if not (lacking := [f"{bead.id}: {', '.join(missing)}" for bead in beads if (missing := missing_sections(bead))]):
        return Finding("ok", "every open bead has the sections that its type calls for")
    return Finding("warning", f"sections are missing from {counted(len(lacking), 'bead')}", lacking, "See `bd lint`.")


def check_orphans(ctx: Context) -> Finding:
    if not (found := [f"{orphan.bead.id}: {orphan.commit}" for orphan in orphans(ctx)]):
        return Finding("ok", "no open bead is named in a commit")
    return Finding("warning", f"commits name {counted(len(found), 'open bead')}", found, "Close each that is done.")
