"""Creating beads and changing them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Unpack

from bd.errors import InvalidInput, Refused
from bd.model import values
from bd.model.bead import Bead
from bd.tracker import editing
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction, rehearsal, rehearsed, transaction

if TYPE_CHECKING:
    from bd.model.arguments import Draft, Edits
    from bd.model.shapes import Comment
    from bd.tracker.deleting import Deletion
    from bd.tracker.links import Edge


class Updated(NamedTuple):
    bead: Bead
    warnings: Sequence[str] = ()


def create_many(ctx: Context, drafts: Sequence[Draft], *, dry_run: bool = False) -> list[Bead]:
    """Create a whole graph, or nothing. A dry run checks everything and returns what would be created."""
    from bd.tracker.creating import stage_drafts

    if dry_run:
        tx = rehearsal(ctx)
        return tx.beads.load(stage_drafts(tx, drafts))
    with transaction(ctx) as tx:
        ids = stage_drafts(tx, drafts)
    return ctx.beads.load(ids)


def update(
    ctx: Context,
    bead_id: str,
    *,
    claim: bool = False,
    takeover: bool = False,
    force: bool = False,
    waive: str | None = None,
    session: str = "",
    expected: Mapping[str, object] | None = None,
    **edits: Unpack[Edits],
) -> Updated:
    """Edit a bead. `notes` appends. Status `in_progress` is a claim, and status `closed` is a close.

    `expected` has fields as the editor last saw them. The edit is refused if someone has changed one since.
    """
    ctx.require_writable()
    bead, fields = ctx.beads.get(bead_id), editing.checked_fields(ctx, edits)
    editing.require_unchanged(bead, expected or {}, edits)
    status, assignee = fields.get("status"), fields.get("assignee")
    reassigns = bool(bead.claim and assignee and assignee != bead.assignee and status in (None, "in_progress"))
    claiming = None
    if claim or takeover or status == "in_progress" or reassigns:
        from bd.tracker.claims import Claiming

        claiming = Claiming(assignee, takeover=takeover, force=force, any_status=status == "in_progress")
    closes = status == "closed" and bead.status != "closed"
    # The claim or the close sets these, by its own rules.
    if claiming and assignee:
        del fields["assignee"]
    if closes or status == "in_progress":
        del fields["status"]

    copy = None
    if fields.get("issue_type", bead.issue_type) != bead.issue_type:
        from bd.workflow.checkout import WorkingCopy

        copy = WorkingCopy(ctx)

    def edit(tx: Transaction) -> None:
        current = tx.editable(bead.id)
        editing.require_unchanged(current, expected or {}, edits)
        if copy:
            from bd.workflow.transitions import stage_retype

            stage_retype(tx, copy, current, fields["issue_type"])
        editing.stage_fields(tx, current, fields, force=force, closes=closes)
        editing.stage_parts(tx, current, edits)

    if closes:
        from bd.api.finishing import Closing, close

        closed = close(ctx, bead.id, Closing(force=force, waive=waive, session=session), claiming=claiming, also=edit)
        return Updated(closed.bead, closed.warnings)
    if claiming:
        from bd.api.claiming import take

        return Updated(take(ctx, bead.id, claiming, then=lambda tx, _: edit(tx)))
    if copy:
        rehearsed(ctx, edit)
    else:
        with transaction(ctx) as tx:
            edit(tx)
    return Updated(ctx.beads.load([bead.id], deleted=True)[0])


def defer(ctx: Context, bead_id: str, until: str | None = None) -> Bead:
    """Without a time it stays deferred for good, so an earlier time is cleared."""
    bead = ctx.beads.get(bead_id)
    if bead.status == "closed":
        raise Refused(f"{bead.id} is closed, so there is nothing to defer", hint=f"Run `bd reopen {bead.id}` first.")
    return update(ctx, bead.id, status="deferred", defer_until=until or "").bead


def undefer(ctx: Context, bead_id: str) -> Bead:
    bead = ctx.beads.get(bead_id)
    if bead.status != "deferred":
        hint = "`bd list --deferred` shows those that are."
        raise Refused(f"{bead.id} is not deferred: its status is {bead.status}", hint=hint)
    return update(ctx, bead.id, status="open", defer_until="").bead


def reopen(ctx: Context, bead_id: str, reason: str = "", *, force: bool = False) -> Bead:
    """Make a bead open, and free for anyone."""
    with transaction(ctx) as tx:
        bead = tx.editable(bead_id)
        if bead.status != "open":
            editing.stage_fields(tx, bead, {"status": "open", "defer_until": None}, force=force)
        if reason.strip():
            tx.change.comment(bead.id, reason)
    return ctx.beads.get(bead.id)


def note_kinds() -> list[str]:
    """The kinds of note that are evidence."""
    from bd.workflow import evidence

    return evidence.note_kinds()


def evidence_kind(kind: str) -> str | None:
    """The kind of evidence that `kind` spells, if it spells one."""
    name = kind.strip().lower().replace("_", "-")
    return name if name in note_kinds() else None


def note(ctx: Context, bead_id: str, text: str, *, kind: str | None = None, any_kind: bool = False) -> Bead:
    """With `any_kind`, a kind that is no evidence is kept as a mere label instead of being refused."""
    if kind and not evidence_kind(kind) and not any_kind:
        hint = f"Use one of {', '.join(note_kinds())}, or leave the kind out."
        raise InvalidInput(f"{kind[:40]!r} is no kind of evidence", code="usage", hint=hint)
    with transaction(ctx) as tx:
        bead = tx.editable(bead_id)
        tx.change.note(bead.id, values.required_text("the note", text), kind=kind and (evidence_kind(kind) or kind))
    return ctx.beads.load([bead.id], deleted=True)[0]


def comment(ctx: Context, bead_id: str, text: str, *, author: str | None = None) -> Comment:
    with transaction(ctx) as tx:
        bead = tx.editable(bead_id)
        comment_id = tx.change.comment(bead.id, text, author)
    return next(entry for entry in ctx.beads.get(bead.id).comments if entry["id"] == str(comment_id))


def add_dependencies(ctx: Context, edges: Sequence[Edge]) -> list[Edge]:
    """Add every (waiting bead, target, type) or none, and return them with whole ids."""
    from bd.tracker.links import stage_edges

    with transaction(ctx) as tx:
        return stage_edges(tx, edges)


def add_dependencies_from(ctx: Context, data: bytes, source: str, default_type: str) -> list[Edge]:
    from bd.interop.edge_files import read_edges

    return add_dependencies(ctx, read_edges(data, source, default_type))


def remove_dependency(ctx: Context, bead_id: str, depends_on: str) -> tuple[str, str]:
    """Remove edges of any type between the two. It is no error if there are none."""
    from bd.tracker.links import stage_removal

    with transaction(ctx) as tx:
        return stage_removal(tx, bead_id, depends_on)


def unrelate(ctx: Context, bead_id: str, other_id: str) -> tuple[str, str]:
    """Remove the `relates-to` edges between the two, and no other."""
    with transaction(ctx) as tx:
        one, other = tx.beads.get(bead_id), tx.beads.get(other_id)
        for source, target in ((one, other), (other, one)):
            if any((edge["depends_on_id"], edge["type"]) == (target.id, "relates-to") for edge in source.edges):
                tx.change.unlink(source.id, target=target.id, kind="relates-to")
    return one.id, other.id


def dangling_edges(ctx: Context, *, remove: bool = False) -> list[Edge]:
    """Dependencies on beads that do not exist."""
    from bd.tracker.links import dangling

    if not (edges := dangling(ctx)) or not remove:
        return edges
    with transaction(ctx) as tx:
        for source, target, _ in (edges := dangling(tx)):
            tx.change.unlink(source, target=target)
    return edges


def delete(
    ctx: Context, bead_ids: Sequence[str], *, reason: str = "", cascade: bool = False, dry_run: bool = False
) -> Deletion:
    """Hide beads, and the edges to and from them, everywhere. `restore` undoes it."""
    from bd.tracker.deleting import plan_deletion

    if dry_run:
        return plan_deletion(ctx, bead_ids, cascade=cascade)
    with transaction(ctx) as tx:
        deletion = plan_deletion(tx, bead_ids, cascade=cascade)
        for bead in deletion.beads:
            tx.change.delete(bead.id, reason)
    return deletion


def restore(ctx: Context, bead_id: str) -> Bead:
    from bd.tracker.deleting import stage_restore

    with transaction(ctx) as tx:
        stage_restore(tx, bead := tx.beads.get(bead_id, deleted=True))
    return ctx.beads.get(bead.id)
