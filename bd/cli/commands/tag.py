from __future__ import annotations

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import argument, bead_argument, declare
from bd.model.bead import Bead
from bd.views.words import titled


@declare(bead_argument(), argument("label"))
def command(app: App, bead_id: str, label: str) -> Bead:
    """The same as `bd update ID --add-label LABEL`."""
    bead = writing.update(app.ctx, bead_id, add_labels=[label]).bead
    app.touch(bead.id)
    app.confirm(titled("Updated issue:", bead))
    return bead
