from __future__ import annotations

from typing import TypedDict

from bd.api.overview import EpicStatus, epic_statuses
from bd.cli.app import App
from bd.cli.declaring import Group, switch
from bd.views.branches import epic_line

command = Group("Follow the progress of epics.")


class EpicsClosed(TypedDict):
    closed: list[str]
    count: int


@command.add("status", switch("--eligible-only", help="Only epics whose children are all closed."))
def status(app: App, eligible_only: bool) -> list[EpicStatus]:
    """Show how many children of each open epic are closed."""
    found = [one for one in epic_statuses(app.ctx) if one.eligible or not eligible_only]
    app.show([*map(epic_line, found)] or "No epics match.")
    return found


@command.add("close-eligible", switch("--dry-run", help="Only list them."))
def close_eligible(app: App, dry_run: bool) -> list[EpicStatus] | EpicsClosed:
    """Close the epics whose children are all closed."""
    from bd.api import finishing
    from bd.cli.commands.close import show_closed

    found = [one for one in epic_statuses(app.ctx) if one.eligible]
    if dry_run or not found:
        app.show([*map(epic_line, found)] or "No epic can be closed.")
        return found

    def close(bead_id: str) -> str:
        show_closed(app, finishing.close_epic(app.ctx, bead_id))
        return bead_id

    closed = app.each([one.epic.id for one in found], close)
    return EpicsClosed(closed=closed, count=len(closed))
