from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import opening, reading
from bd.api.reading import Shown
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, ignored, option, switch
from bd.errors import InvalidInput
from bd.model.bead import Bead, Page
from bd.model.vocabulary import PARENT
from bd.views.words import row

if TYPE_CHECKING:
    from bd.api.shown_shapes import ShownJson
    from bd.model.shapes import Linked
    from bd.views.detail import Sheet


@declare(
    bead_argument("ids", many=True),
    option("--id", "more_ids", repeat="list", default=(), hidden=True),
    switch("--current", help="The bead that you hold, else the last that you touched."),
    switch("--short", help="One line for each bead."),
    switch("--children", help="Only its children."),
    switch("--long", help="Every note and comment, not only the latest 30."),
    *ignored("--include-dependents", "--include-comments", "--local-time"),
)
def command(
    app: App, ids: tuple[str, ...], more_ids: tuple[str, ...], current: bool, short: bool, children: bool, long: bool
) -> list[ShownJson] | dict[str, list[Linked]] | None:
    """Show beads in full, with what each still owes."""
    ctx, wanted = app.ctx, [*ids, *more_ids]
    if current:
        wanted.append(opening.bead_in_hand(ctx) or app.last_touched())
    if not wanted:
        raise InvalidInput("no id was given", code="usage", hint="Run `bd show ID`, or `bd show --current`.")
    beads = app.each(wanted, lambda bead_id: reading.get(ctx, bead_id))
    app.touch(beads[0].id)
    if children:
        return _children(app, beads)
    if app.json:
        from bd.api.shown_json import shown_json

        return [shown_json(Shown(ctx, bead), reading.detail(ctx, bead)) for bead in beads]
    if short:
        app.say(map(row, beads))
    elif app.terminal:
        from bd.views.terminal.detail import details_view

        app.draw(details_view([_sheet(ctx, bead, long) for bead in beads]))
    else:
        app.say("\n\n".join("\n".join(_sheet(ctx, bead, long).lines()) for bead in beads))
    return None


def _sheet(ctx: opening.Context, bead: Bead, long: bool) -> Sheet:
    from bd.views.detail import Sheet

    blockers = reading.blockers_of(ctx, [bead])[bead.id] if bead.blocked else []
    links = reading.links(ctx, bead.id, "down"), reading.links(ctx, bead.id, "up")
    return Sheet(Shown(ctx, bead), blockers, links, long=long)


def _children(app: App, beads: list[Bead]) -> dict[str, list[Linked]]:
    from bd.cli import listing

    below = {bead.id: reading.links(app.ctx, bead.id, "up", [PARENT]) for bead in beads}
    listing.show_page(app, Page(child for links in below.values() for child, _ in links), empty="No children.")
    app.versioned = False
    return {bead_id: reading.linked_json(links) for bead_id, links in below.items()}
