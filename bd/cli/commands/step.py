from __future__ import annotations

import os
import shlex
from typing import TYPE_CHECKING

from bd.api import opening
from bd.api.requests import Requests
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, option
from bd.cli.input import long_text
from bd.views.routes import step_lines

if TYPE_CHECKING:
    from bd.api.results import NextStep


@declare(
    bead_argument(required=False),
    option(
        "--done",
        repeat="join",
        metavar="NOTE",
        help="Finish the step with what it found (- reads stdin), and show the next.",
    ),
    option("--file", repeat="refuse", metavar="PATH", help="As --done, with the note in a file."),
    option("--skill", metavar="NAME", help="Use this skill instead of the next one."),
    option("--reason", repeat="join", metavar="TEXT", help="Why, when --skill leaves the chain or its order."),
)
def command(
    app: App, bead_id: str | None, done: str | None, file: str | None, skill: str | None, reason: str | None
) -> NextStep:
    """Show the next skill in a bead's chain, or finish it."""
    bead_id, note = bead_id or opening.bead_in_hand(app.ctx) or app.last_touched(), long_text("the note", done, file)
    shown = Requests(app.ctx, app.env, os.getcwd()).step(bead_id, note, skill=skill, reason=reason)
    flags = []
    if note is None:
        flags = (["--skill", skill] if skill else []) + (["--reason", reason] if reason else [])
    else:
        app.touch(shown["bead"])
        app.confirm(f"✓ Finished {shown['done']}")
    app.show(step_lines(shown, shlex.join(["bd", "step", shown["bead"], *flags])))
    return shown
