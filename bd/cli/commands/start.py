from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bd.api.briefing import Briefing, start
from bd.api.claiming import news_of
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, option, switch
from bd.views.briefed import briefing_lines

if TYPE_CHECKING:
    from bd.api.worktrees import Started


@declare(
    bead_argument(required=False),
    option("--mode", metavar="MODE", help="Work in this mode instead of the one that its type implies."),
    option(
        "-r", "--reason", repeat="join", default="", help="Why the mode changes, if the bead is under way in another."
    ),
    switch("-w", "--worktree", help="Work in the bead's own branch and worktree, which are made or taken up again."),
)
def command(app: App, bead_id: str | None, mode: str | None, reason: str, worktree: bool) -> Briefing | Started:
    """Claim a bead, or the best ready one, and print its briefing."""
    if worktree:
        from bd.api import worktrees
        from bd.views.delivered import started_lines

        started = worktrees.start(app.ctx, bead_id, mode, reason, watch=app.watch_gate)
        show_briefing(app, started.briefing, started_lines(started))
        return started
    show_briefing(app, briefing := start(app.ctx, bead_id, mode, reason))
    return briefing


def show_briefing(app: App, briefing: Briefing, place: Sequence[str] = ()) -> None:
    app.touch(briefing.bead.id)
    if not app.json:
        heading, *rest = briefing_lines(briefing, news_of(app.ctx, briefing.bead), app.env)
        app.say([heading, *place, *rest])
