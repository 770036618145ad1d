from __future__ import annotations

from bd.api import delivering
from bd.api.delivering import Landed
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, switch
from bd.errors import Refused
from bd.views.delivered import landed_lines, outcome_lines


@declare(
    bead_argument("ids", many=True),
    switch("--dry-run", help="Say what would be tried, and in what order. No gate runs."),
)
def command(app: App, ids: tuple[str, ...], dry_run: bool) -> Landed:
    """Put closed beads' code on the target branch, if its gates pass there.

    Without an ID it takes every bead that is closed and has not landed.
    """
    landed = delivering.land(
        app.ctx, ids, dry_run=dry_run, watch=app.watch_gate, tell=lambda one: app.show(outcome_lines(one))
    )
    app.show(landed_lines(landed))
    app.warn(*landed.notices)
    if not landed.ok:
        missed = ", ".join(outcome.id for outcome in landed.beads if not outcome.is_good)
        error = landed.stopped or {
            "error": f"not landed: {missed}",
            "code": "not_landed",
            "hint": "Each is listed with its reason. Deal with that, then run `bd land` again.",
        }
        details = {name: value for name, value in landed._asdict().items() if name != "stopped"}
        raise Refused(str(error["error"]), code=str(error["code"]), hint=str(error["hint"]), **details)
    return landed
