from __future__ import annotations

from bd.api import reviewing
from bd.api.reviewing import UnderReview, Waiting
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, option, switch
from bd.errors import InvalidInput
from bd.views.reviewed import answered_line, review_lines, waiting_lines


@declare(
    bead_argument(required=False),
    switch("--request", help="Ask for a review. The bead then needs an approval to land."),
    switch("--approve", help="Settle the doubts of this very change, and accept its waiver."),
    option("--reject", repeat="join", metavar="TEXT", help="Reopen the bead, and tell its author what to change."),
    switch("--full", help="Show all of a long diff."),
)
def command(
    app: App, bead_id: str | None, request: bool, approve: bool, reject: str | None, full: bool
) -> UnderReview | list[Waiting]:
    """Show a bead's change with its receipt and doubts, or answer it.

    Without an ID it lists what waits for review. One who held or closed a bead cannot approve or reject it.
    """
    actions = sum((request, approve, reject is not None))
    if actions > 1:
        raise InvalidInput("--request, --approve and --reject exclude each other", code="usage", hint="Give one.")
    if bead_id is None:
        if actions:
            raise InvalidInput("no id was given", code="usage", hint="`bd review` lists the beads that wait for one.")
        waiting = reviewing.waiting(app.ctx)
        app.show(waiting_lines(waiting))
        return waiting
    if reject is not None:
        result = reviewing.reject(app.ctx, bead_id, reject, watch=app.watch_gate)
    elif approve:
        result = reviewing.approve(app.ctx, bead_id, watch=app.watch_gate)
    elif request:
        result = reviewing.request(app.ctx, bead_id, watch=app.watch_gate)
    else:
        result = reviewing.review(app.ctx, bead_id, watch=app.watch_gate)
        app.show(review_lines(result, full=full))
        return result
    app.confirm(answered_line(result))
    if result.submission.absent and not request:
        app.warn(f"you answered without the diff: {result.submission.absent}")
    return result
