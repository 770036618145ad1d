from __future__ import annotations

from typing import Literal, TypedDict

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, ignored, option, switch
from bd.cli.input import long_text, read_source
from bd.errors import InvalidInput, Refused
from bd.text import limits
from bd.text.display import counted
from bd.text.files import decode
from bd.views.words import row


class Removal(TypedDict):
    """No text is rewritten and no event is dropped, so upstream's counts of those are always 0."""

    dependencies_removed: int
    references_updated: int


class Deleted(Removal):
    deleted: str


class DeletedMany(Removal):
    deleted: list[str]
    deleted_count: int
    labels_removed: int
    events_removed: int
    orphaned_issues: list[str]


class DeletionPreview(TypedDict):
    would_delete: list[str]
    orphaned_issues: list[str]
    dry_run: Literal[True]


@declare(
    bead_argument("ids", many=True),
    switch("-f", "--force", help="Delete. Without it, only show what would go."),
    switch("--cascade", help="Also delete its children and whatever waits for it."),
    switch("--dry-run", help="Only show what would go."),
    option("--from-file", repeat="refuse", metavar="PATH", help="Read ids from a file, one a line."),
    option("--reason", repeat="join", help="Why; it stays in the history."),
    *ignored("--hard"),
)
def command(
    app: App, ids: tuple[str, ...], force: bool, cascade: bool, dry_run: bool, from_file: str | None, reason: str | None
) -> Deleted | DeletedMany | DeletionPreview:
    """Delete beads. `bd restore` brings one back."""
    lines = map(str.strip, decode(*read_source(from_file, limits.TEXT_FILE_BYTES)).splitlines()) if from_file else ()
    wanted = [*ids, *(line for line in lines if line and not line.startswith("#"))]
    if not wanted:
        raise InvalidInput("no id was given", code="usage", hint="Run `bd delete ID --force`.")
    is_preview, why = dry_run or not force, long_text("the reason", reason) or ""
    beads, edges, orphans = writing.delete(app.ctx, wanted, reason=why, cascade=cascade, dry_run=is_preview)
    doomed, listed = [bead.id for bead in beads], [f"  {row(bead)}" for bead in beads]
    if orphans:
        listed.append(f"These lose their dependency on it: {', '.join(orphans)}")
    if len(wanted) > 1 and orphans and not force:
        hint = "Pass --force to delete only these, and --cascade to take what waits for them too."
        raise Refused(f"other beads depend on these: {', '.join(orphans)}", code="has_dependents", hint=hint)
    if is_preview:
        app.show(["Would delete:", *listed, "Nothing was deleted. To go ahead, pass --force."])
        return DeletionPreview(would_delete=doomed, orphaned_issues=orphans, dry_run=True)
    app.confirm([f"✓ Deleted {counted(len(beads), 'bead')}; `bd restore ID` undoes it.", *listed])
    if len(wanted) == 1 and not cascade:
        return Deleted(deleted=doomed[0], dependencies_removed=edges, references_updated=0)
    return DeletedMany(
        deleted=doomed,
        deleted_count=len(beads),
        dependencies_removed=edges,
        references_updated=0,
        labels_removed=sum(len(bead.labels) for bead in beads),
        events_removed=0,
        orphaned_issues=orphans,
    )
