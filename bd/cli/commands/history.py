from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import reading
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare
from bd.cli.options import limit_option
from bd.model import values
from bd.views.timeline import entry_line
from bd.views.words import more_text

if TYPE_CHECKING:
    from bd.model.shapes import HistoryEntry


@declare(bead_argument(), limit_option())
def command(app: App, bead_id: str, limit: int | None) -> list[HistoryEntry]:
    """List a bead's changes, newest first, with old and new values."""
    every = reading.history(app.ctx, bead_id)
    entries = every[: values.limit(limit or 0) or None]
    if app.terminal:
        from bd.views.terminal.timeline import Timeline

        app.draw(Timeline(entries))
    else:
        app.show(map(entry_line, entries))
    app.say(more_text(len(entries), len(every)))
    return entries
