from __future__ import annotations

from typing import Literal, TypedDict

from bd.api import finishing, reading
from bd.cli.app import App
from bd.cli.commands.close import show_closed
from bd.cli.declaring import bead_argument, declare, option


class Superseded(TypedDict):
    superseded: str
    replacement: str
    status: Literal["closed"]


@declare(
    bead_argument(), option("--with", "other", required=True, metavar="ID", help="The replacement.", names_beads=True)
)
def command(app: App, bead_id: str, other: str) -> Superseded:
    """Close a bead because another replaces it."""
    show_closed(app, closed := finishing.close_in_favour_of(app.ctx, bead_id, other, duplicate=False))
    return {"superseded": closed.bead.id, "replacement": reading.resolve(app.ctx, other), "status": "closed"}
