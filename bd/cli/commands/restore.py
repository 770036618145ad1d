from __future__ import annotations

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare
from bd.model.bead import Bead
from bd.views.words import titled


@declare(bead_argument("ids", many=True, required=True))
def command(app: App, ids: tuple[str, ...]) -> list[Bead]:
    """Bring deleted beads back, with their dependencies."""
    beads = app.each(ids, lambda bead_id: writing.restore(app.ctx, bead_id))
    app.confirm(titled("Restored", bead) for bead in beads)
    return beads
