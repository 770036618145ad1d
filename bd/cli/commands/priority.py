from __future__ import annotations

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import argument, bead_argument, declare
from bd.model.bead import Bead
from bd.views.words import titled


@declare(bead_argument(), argument("level", metavar="0-4"))
def command(app: App, bead_id: str, level: str) -> Bead:
    """The same as `bd update ID --priority N`."""
    bead = writing.update(app.ctx, bead_id, priority=level).bead
    app.touch(bead.id)
    app.confirm(titled("Updated issue:", bead))
    return bead
