from __future__ import annotations

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, option, switch
from bd.cli.input import long_text
from bd.model.bead import Bead
from bd.views.words import titled


@declare(
    bead_argument("ids", many=True, required=True),
    option("-r", "--reason", repeat="join", help="Why; it is added as a comment."),
    option("--reason-file", repeat="refuse", metavar="PATH", help="The reason, from a file."),
    switch("--force", help="Override another agent's claim."),
)
def command(app: App, ids: tuple[str, ...], reason: str | None, reason_file: str | None, force: bool) -> list[Bead]:
    """Make beads open again."""
    why = long_text("the reason", reason, reason_file) or ""
    beads = app.each(ids, lambda bead_id: writing.reopen(app.ctx, bead_id, why, force=force))
    app.confirm(titled("Reopened", bead) for bead in beads)
    return beads
