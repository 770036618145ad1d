from __future__ import annotations

from bd.api.briefing import Briefing, start
from bd.api.claiming import news_of
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, option
from bd.views.briefed import briefing_lines


@declare(
    bead_argument(required=False),
    option("--mode", metavar="MODE", help="Work in this mode instead of the one that its type implies."),
    option(
        "-r", "--reason", repeat="join", default="", help="Why the mode changes, if the bead is under way in another."
    ),
)
def command(app: App, bead_id: str | None, mode: str | None, reason: str) -> Briefing:
    """Claim a bead, or the best ready one, and print its briefing."""
    show_briefing(app, briefing := start(app.ctx, bead_id, mode, reason))
    return briefing


def show_briefing(app: App, briefing: Briefing) -> None:
    app.touch(briefing.bead.id)
    if not app.json:
        app.say(briefing_lines(briefing, news_of(app.ctx, briefing.bead), app.env))
