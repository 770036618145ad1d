from __future__ import annotations

from typing import Literal, TypedDict

from bd.api import finishing, reading
from bd.cli.app import App
from bd.cli.commands.close import show_closed
from bd.cli.declaring import bead_argument, declare, option


class Duplicated(TypedDict):
    duplicate: str
    canonical: str
    status: Literal["closed"]


@declare(
    bead_argument(), option("--of", "other", required=True, metavar="ID", help="The bead that stays.", names_beads=True)
)
def command(app: App, bead_id: str, other: str) -> Duplicated:
    """Close a bead as a duplicate of another."""
    show_closed(app, closed := finishing.close_in_favour_of(app.ctx, bead_id, other, duplicate=True))
    return {"duplicate": closed.bead.id, "canonical": reading.resolve(app.ctx, other), "status": "closed"}
