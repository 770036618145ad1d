from __future__ import annotations

from bd.api import overview
from bd.cli.app import App
from bd.cli.declaring import declare, ignored, switch
from bd.views.plain import status_lines
from bd.views.summary import StatusJson, status_json


@declare(
    switch("--assigned", help="Only the beads assigned to you."),
    switch("--no-activity", help="Leave out the last 24 hours."),
    *ignored("--all"),
)
def command(app: App, assigned: bool, no_activity: bool) -> StatusJson:
    """Count beads, and name those that hold up most work."""
    found = overview.status(app.ctx, assignee=app.ctx.actor if assigned else None, activity=not no_activity)
    if app.terminal:
        from bd.views.terminal.tables import status_view

        app.draw(status_view(found))
    else:
        app.show(status_lines(found))
    return status_json(found)
