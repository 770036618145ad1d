from __future__ import annotations

from typing import Any

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import bead_argument, commas, declare, ignored, option, switch
from bd.cli.fields import field_options, read_fields
from bd.cli.input import long_text
from bd.cli.listing import show_claim
from bd.cli.options import pairs
from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.model.values import typed_metadata
from bd.views.words import titled


@declare(
    bead_argument("ids", many=True),
    switch("--claim", help="Take the bead, unless another agent holds it."),
    switch("--takeover", help="Claim a bead whose holder's lease has run out."),
    option("-s", "--status", help="open, in_progress (a claim), blocked, deferred or closed (a close)."),
    *field_options(),
    option("--set-notes", repeat="join", help="Replace the notes. History keeps the old ones."),
    option("--set-notes-file", repeat="refuse", metavar="PATH", help="Replace the notes with a file's text."),
    commas("--add-label", "add_labels", help="Add labels."),
    commas("--remove-label", "remove_labels", help="Remove labels."),
    option("--set-labels", repeat="list", default=(), metavar="A,B", help="Replace the labels."),
    option("--set-metadata", repeat="list", default=(), metavar="KEY=VALUE", help="Set a metadata key."),
    option("--unset-metadata", repeat="list", default=(), metavar="KEY", help="Remove a metadata key."),
    switch("--persistent", help="Undo --ephemeral."),
    switch("--force", help="Override another agent's claim, and the guards of `close`."),
    option("--waive", repeat="join", metavar="REASON", help="With --status closed: close without evidence, on record."),
    option("--session", hidden=True),
    *ignored("--allow-empty-description"),
)
def command(
    app: App,
    /,
    ids: tuple[str, ...],
    set_labels: tuple[str, ...],
    set_metadata: tuple[str, ...],
    persistent: bool,
    **given: Any,
) -> list[Bead]:
    """Change beads, or claim them. With no id, the last one that you touched."""
    edits = read_fields(given)
    if "waive" in edits and edits.get("status", "").strip().lower() != "closed":
        raise InvalidInput("--waive applies only to a close", code="usage", hint='Run `bd close ID --waive "REASON"`.')
    edits["set_notes"] = long_text("the notes", edits.get("set_notes"), edits.pop("set_notes_file", None))
    edits.setdefault("session", app.env.get("CLAUDE_SESSION_ID", ""))
    if set_labels:
        edits["set_labels"] = ",".join(set_labels).split(",")
    if set_metadata and isinstance(edits.setdefault("metadata", {}), dict):
        edits["metadata"] |= typed_metadata(pairs(set_metadata))
    if persistent:
        edits["ephemeral"] = False
    results = app.each(ids or [app.last_touched()], lambda bead_id: writing.update(app.ctx, bead_id, **edits))
    app.touch(results[0].bead.id)
    may_claim = edits["claim"] or edits["takeover"] or "status" in edits or "assignee" in edits
    for bead, warnings in results:
        if may_claim and bead.claim:
            show_claim(app, bead, titled("Updated issue:", bead))
        else:
            app.confirm(titled("Updated issue:", bead))
        app.warn(*warnings)
    return [result.bead for result in results]
