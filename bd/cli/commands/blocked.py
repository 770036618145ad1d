from __future__ import annotations

from bd.api import finding, reading
from bd.cli.app import App
from bd.cli.declaring import declare, option
from bd.cli.listing import show_page
from bd.cli.options import limit_option
from bd.model.shapes import Issue
from bd.views.words import named_ids


class Blocked(Issue):
    blocked_by_count: int
    blocked_by: list[str]


@declare(option("--parent", repeat="list", metavar="ID", help="Only its children."), limit_option())
def command(app: App, parent: tuple[str, ...] | None, limit: int | None) -> list[Blocked]:
    """List the beads that wait for others."""
    page = finding.blocked(app.ctx, parent=parent, limit=limit or 0)
    blockers = reading.blockers_of(app.ctx, page)
    remarks = {bead_id: f"blocked by {named_ids(ids)}" for bead_id, ids in blockers.items()}
    show_page(app, page, empty="Nothing is blocked.", remarks=remarks)
    return [
        {**bead.to_json(), "blocked_by_count": len(blockers[bead.id]), "blocked_by": blockers[bead.id]} for bead in page
    ]
