"""Beads with what surrounds them, in upstream's JSON shapes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from bd.model.bead import Bead
from bd.model.vocabulary import PARENT
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.model.shapes import Detail, Linked, Row


def rows(ctx: Context, beads: Sequence[Bead], *, edges: bool = True) -> list[Row]:
    """Edges to and from deleted beads are left out."""
    deleted = ctx.beads.deleted_among([edge["depends_on_id"] for bead in beads for edge in bead.edges])
    dependents = ctx.beads.blocking_counts([bead.id for bead in beads])
    found = []
    for bead in beads:
        outgoing = [edge for edge in bead.edges if edge["depends_on_id"] not in deleted]
        row = cast("Row", bead.to_json())
        row["dependency_count"] = sum(edge["type"] == "blocks" for edge in outgoing)
        row["dependent_count"] = dependents[bead.id]
        row["comment_count"] = len(bead.record.get("comments", ()))
        if edges and outgoing:
            row["dependencies"] = outgoing
            if (parent := bead.parent) and parent not in deleted:
                row["parent"] = parent
        found.append(row)
    return found


def linked(links: Sequence[tuple[Bead, str]]) -> list[Linked]:
    return [{**bead.to_json(), "dependency_type": kind} for bead, kind in links]


def detail(ctx: Context, bead: Bead) -> Detail:
    dependencies, dependents = ctx.beads.linked(bead.id, "down"), ctx.beads.linked(bead.id, "up")
    found = cast("Detail", bead.to_json())
    found["dependency_count"] = len(dependencies)
    found["dependent_count"] = len(dependents)
    found["comment_count"] = len(bead.comments)
    if dependencies:
        found["dependencies"] = linked(dependencies)
    if dependents:
        found["dependents"] = linked(dependents)
    if bead.comments:
        found["comments"] = bead.comments
    if bead.parent and any(other.id == bead.parent for other, _ in dependencies):
        found["parent"] = bead.parent
    if notes := bead.note_entries:
        found["note_entries"] = [{"text": n.text, "author": n.actor, "created_at": n.at, "kind": n.kind} for n in notes]
    if bead.blocked and (blockers := ctx.beads.blockers(bead.id)):
        found["blocked_by"] = blockers
    children = [other for other, kind in dependents if kind == PARENT]
    if bead.issue_type == "epic" and children:
        closed = sum(child.status == "closed" for child in children)
        found["epic_total_children"] = len(children)
        found["epic_closed_children"] = closed
        found["epic_closeable"] = closed == len(children)
    return found
