from __future__ import annotations

from typing import TYPE_CHECKING, Any

from bd.api import finding
from bd.cli.app import App
from bd.cli.declaring import declare, ignored, option, switch
from bd.cli.listing import rows, show_page
from bd.cli.options import LIST_LIMIT, filters, order_options, read_filters, single, time_filters
from bd.model.bead import Page

if TYPE_CHECKING:
    from bd.model.shapes import Row


@declare(
    switch("--all", "everything", help="Include closed and pinned beads, and lift the limit."),
    *filters(),
    option("--parent", repeat="list", metavar="ID", help="Only its children."),
    switch("--no-parent", help="Only beads without a parent."),
    switch("--ready", help="Only beads that are ready."),
    switch("--unlanded", help="Only closed beads whose code is not on the target branch."),
    single("--spec", metavar="PREFIX", help="Its spec id starts with this."),
    single("--label-pattern", metavar="GLOB", help="Has a label that matches."),
    single("--label-regex", metavar="REGEX", help="Has a label that matches."),
    switch("--pinned", off="--no-pinned", default=None, help="Only pinned beads, or none of them."),
    switch("--deferred", help="Only deferred beads."),
    switch("--overdue", help="Only beads past their due time."),
    *time_filters("due", "defer"),
    switch("--include-templates", hidden=True),
    switch("--include-gates", hidden=True),
    switch("--include-infra", hidden=True),
    *order_options(limit=None),
    *ignored("--tree", "--flat", "--pretty", "--no-pager"),
)
def command(
    app: App, /, everything: bool, ready: bool, unlanded: bool, limit: int | None, long: bool, **given: Any
) -> list[Row]:
    """List beads that are not closed."""
    include = [name for name in ("templates", "gates", "infra") if given.pop(f"include_{name}")]
    if everything:
        include.append("closed")
    if limit is None:
        limit = 0 if everything else LIST_LIMIT
    remarks: dict[str, str] = {}
    if unlanded:
        from bd.api import locating

        closed = finding.listed(app.ctx, include=[*include, "closed"], limit=0, **read_filters(given))
        remarks = {bead.id: str(code) for bead, code in locating.unlanded(app.ctx, closed)}
        page = Page([bead for bead in closed if bead.id in remarks][: limit or None])
        page.total = len(remarks)
    elif ready:
        page = finding.listed_ready(app.ctx, limit=limit, **read_filters(given))
    else:
        page = finding.listed(app.ctx, include=include, limit=limit, **read_filters(given))
    show_page(app, page, long=long, remarks=remarks)
    return rows(app, page)
