from __future__ import annotations

from typing import TYPE_CHECKING, Any

from bd.api import finding, opening, reading
from bd.cli.app import App
from bd.cli.declaring import declare, ignored, option, switch
from bd.cli.listing import rows, show_page
from bd.cli.options import basic_filters, limit_option, read_filters
from bd.errors import InvalidInput
from bd.model.bead import Bead, Page
from bd.text.display import one_line
from bd.views.words import row

if TYPE_CHECKING:
    from bd.model.shapes import Row
    from bd.views.explanation import ExplanationJson


@declare(
    switch("--claim", help="Claim the first unassigned one."),
    switch("--explain", help="Say why each bead is ready or blocked."),
    *basic_filters(),
    switch("-u", "--unassigned", help="Only unassigned beads."),
    option("--parent", "under", repeat="list", metavar="ID", help="Only its descendants."),
    switch("--include-deferred", help="Include beads whose time has not come."),
    switch("--include-ephemeral", help="Include ephemeral beads."),
    option("-s", "--sort", metavar="ORDER", help="priority (the default), hybrid or oldest."),
    limit_option(),
    *ignored("--plain", "--pretty", "--robot"),
    variants={"explain": "ExplanationJson"},
)
def command(app: App, /, claim: bool, explain: bool, limit: int | None, **given: Any) -> list[Row] | ExplanationJson:
    """List the work that nothing blocks."""
    if claim and given["assignee"]:
        raise InvalidInput("--claim and --assignee exclude each other", hint="To claim as another agent, pass --actor.")
    if claim and explain:
        raise InvalidInput("--claim and --explain exclude each other", code="usage", hint="Leave one of them out.")
    wanted = read_filters(given | {"assignee": None} if given["unassigned"] else given)
    ctx = app.ctx = app.open_tracker()  # the notices tell of a lost claim, so no warning should
    app.warn(*opening.warnings(ctx))
    if claim:
        return _claim(app, wanted)
    _say_notices(app)
    limit = (100 if app.json else 20) if limit is None else limit
    page = finding.ready(ctx, limit=limit, **wanted)
    if explain:
        return _explain(app, page, limit, wanted)
    show_page(app, page, empty="Nothing is ready. `bd blocked` shows what is waiting.")
    _warn_of_absent_code(app, page)
    _advise_on_gates(app, is_idle=not page)
    return rows(app, page)


def _advise_on_gates(app: App, *, is_idle: bool) -> None:
    if waits := finding.waits(app.ctx):
        from bd.views.waits import check_advice

        app.say(check_advice(waits, app.ctx.now(), is_idle=is_idle))


def _say_notices(app: App) -> None:
    app.say(notice.line for notice in reading.notices(app.ctx))
    opening.attend(app.ctx)


def _warn_of_absent_code(app: App, beads: list[Bead]) -> None:
    absent = reading.absent_code(app.ctx, beads)
    app.say(f"Warning: {bead}: {one_line(str(one))}" for bead, found in absent.items() for one in found)


def _explain(app: App, ready: Page, limit: int, wanted: dict[str, Any]) -> ExplanationJson:
    from bd.api.overview import explain
    from bd.views.explanation import explanation_json, explanation_lines

    only_filters = {name: value for name, value in wanted.items() if not name.startswith(("sort", "include_"))}
    found = explain(app.ctx, ready, limit=limit, **only_filters)
    app.show(explanation_lines(found))
    if app.json and any(page.total > len(page) for page in (found.ready, found.blocked)):
        app.notice(f"Showing at most {limit:,} of each list; pass --limit 0 for all.")
    _warn_of_absent_code(app, ready)
    return explanation_json(found, reading.rows(app.ctx, ready))


def _claim(app: App, wanted: dict[str, Any]) -> list[Row]:
    from bd.api.claiming import claim_next, news_of
    from bd.views.claimed import claim_lines, must_read_lines

    if bead := claim_next(app.ctx, **wanted):
        app.touch(bead.id)
        app.say(must_read_lines(news := news_of(app.ctx, bead)))
        app.show([f"✓ Claimed {row(bead)}", *claim_lines(news)])
        _warn_of_absent_code(app, [bead])
    else:
        app.say("Nothing is left to claim.")
        _advise_on_gates(app, is_idle=True)
    _say_notices(app)
    return rows(app, [bead] if bead else [])
