from __future__ import annotations

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, option
from bd.model.bead import Bead
from bd.views.words import titled


@declare(
    bead_argument("ids", many=True, required=True),
    option("--until", metavar="TIME", help="When it is ready again: 2026-03-31, +2d, next monday."),
)
def command(app: App, ids: tuple[str, ...], until: str | None) -> list[Bead]:
    """Keep beads out of `ready`, for good or until a time."""
    beads = app.each(ids, lambda bead_id: writing.defer(app.ctx, bead_id, until))
    app.confirm(titled("Deferred", bead) for bead in beads)
    return beads
