from __future__ import annotations

from bd.api import finding
from bd.cli.app import App
from bd.cli.declaring import declare, option
from bd.cli.listing import show_page
from bd.cli.options import LIST_LIMIT, limit_option
from bd.model.bead import Bead
from bd.text.times import describe_span


@declare(
    option("-d", "--days", type=int, repeat="refuse", default=30, help="Unchanged for this long; 30 by default."),
    option("-s", "--status", repeat="list", metavar="A,B", help="These statuses, instead of open and in_progress."),
    limit_option(),
)
def command(app: App, days: int, status: tuple[str, ...] | None, limit: int | None) -> list[Bead]:
    """List unfinished beads that nobody has changed lately."""
    page = finding.stale(app.ctx, days=days, status=status, limit=LIST_LIMIT if limit is None else limit)
    now = app.ctx.now()
    ages = {bead.id: f"unchanged for {describe_span(now - (bead.instant('updated_at') or 0))}" for bead in page}
    show_page(app, page, empty="Nothing is stale.", remarks=ages)
    return page
