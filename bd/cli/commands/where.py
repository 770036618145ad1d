from __future__ import annotations

from typing import NotRequired, TypedDict

from bd.cli.app import App
from bd.cli.declaring import declare
from bd.errors import NoWorkspace


class Place(TypedDict):
    path: str
    prefix: str
    database_path: str
    redirected_from: NotRequired[str]


@declare()
def command(app: App) -> Place:
    """Print the folder of the tracker in use."""
    try:
        workspace = app.ctx.workspace
    except NoWorkspace as error:
        error.details |= {"error": error.code, "message": error.message}  # upstream's shape, for this command alone
        raise
    place: Place = {"path": workspace.beads_dir, "prefix": app.ctx.prefix, "database_path": workspace.beads_dir}
    app.show(workspace.beads_dir)
    if workspace.redirected_from:
        place["redirected_from"] = workspace.redirected_from
        app.show(f"  redirected from: {workspace.redirected_from}")
    app.show(f"  prefix: {place['prefix']}")
    return place
