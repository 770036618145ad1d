from __future__ import annotations

from bd.cli.app import App, Text
from bd.cli.declaring import declare
from bd.hosts.instructions import INSTRUCTIONS


@declare()
def command(app: App) -> Text:
    """Print a few lines to put in AGENTS.md."""
    app.show(["Add this to AGENTS.md or CLAUDE.md, or let `bd setup` do it:", "", INSTRUCTIONS])
    return {"text": INSTRUCTIONS}
