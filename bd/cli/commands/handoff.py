from __future__ import annotations

from bd.api import opening, teamwork
from bd.api.teamwork import HandedOff
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, option, switch
from bd.cli.input import long_text
from bd.views.team import UNSHARED, handed_off_lines


@declare(
    bead_argument(required=False),
    option("--to", repeat="refuse", metavar="WHOM", help="Tell this agent, `role:ROLE` or `broadcast`."),
    option("--learned", repeat="list", default=(), help="What you found out."),
    option("--decided", repeat="list", default=(), help="What you chose, and why."),
    option("--incomplete", repeat="list", default=(), help="What is left undone."),
    option("--blocked", repeat="list", default=(), help="What stood in your way."),
    option("--next", repeat="list", default=(), help="What would help the next agent."),
    switch("--push", help="Commit the unfinished code and push its branch, so that another clone can go on."),
    switch("--force", help="Hand off a bead that another agent holds."),
)
def command(
    app: App, /, bead_id: str | None, to: str | None, force: bool, push: bool, **given: tuple[str, ...]
) -> HandedOff:
    """Let go of a bead, and leave what you know for the next agent.

    Without an ID it takes the bead that you hold. Each text may be repeated, and `-` reads it from standard input.
    """
    parts = {name: "\n".join(long_text(f"--{name}", text) or "" for text in texts) for name, texts in given.items()}
    done = teamwork.hand_off(
        app.ctx, bead_id or opening.only_bead_in_hand(app.ctx), parts, to=to, force=force, push=push
    )
    app.touch(done.bead.id)
    if done.stranger:
        app.warn(f"no agent called {to!r} is known yet; the message waits for one of exactly that name")
    app.confirm(handed_off_lines(done))
    if done.code and done.code["stranded"]:
        app.warn(f"its code is in this clone only. `bd handoff {done.bead.id} --push` sends it along")
    elif done.code and done.code["pushed"]:
        app.confirm(f"Pushed {done.code['branch']}; `bd start {done.bead.id} --worktree` takes it up in any clone")
    if teamwork.awaits_sync(app.ctx):
        app.confirm(UNSHARED)
    return done
