from __future__ import annotations

from bd.api import briefing, reading
from bd.api.briefing import StandingJson
from bd.cli.app import App
from bd.cli.declaring import argument, bead_argument, declare, option
from bd.views.loop import guide_lines, item_line


class ModeEntered(StandingJson):
    id: str
    first_action: str
    guide: str


@declare(
    bead_argument(),
    argument("name", metavar="MODE"),
    option(
        "-r",
        "--reason",
        repeat="join",
        default="",
        help="Why. Needed for a switch that the present mode does not lead to.",
    ),
)
def command(app: App, bead_id: str, name: str, reason: str) -> ModeEntered:
    """Switch a bead to another mode, and print that mode's guide."""
    bead, mode = briefing.set_mode(app.ctx, bead_id, name, reason)
    app.touch(bead.id)
    place = reading.standing(app.ctx, bead)
    evidence = [f"  {item_line(item)}" for item in place.items]
    app.confirm([f"✓ {bead.id} is in {mode.name}", "", *guide_lines(mode), "", "Evidence:", *evidence])
    return {"id": bead.id, **place.to_json(), "first_action": mode.first_action, "guide": mode.guide}
