from __future__ import annotations

from typing import NotRequired, TypedDict

from bd.api import finding, finishing, reading
from bd.api.finishing import Closed, Closing
from bd.api.shown_json import closed_json
from bd.api.shown_shapes import ClosedJson
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, option, switch
from bd.cli.input import long_text
from bd.cli.listing import show_claim
from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.views.loop import closed_line
from bd.views.words import row


class ClosedAndMore(TypedDict):
    closed: list[ClosedJson]
    unblocked: NotRequired[list[Bead]]
    claimed: NotRequired[Bead]


@declare(
    bead_argument("ids", many=True),
    option(
        "-r",
        "--reason",
        "--resolution",
        "-m",
        "--message",
        "--comment",
        "reasons",
        repeat="list",
        default=(),
        help="What was done: once for all, or once per id.",
    ),
    option("--reason-file", repeat="refuse", metavar="PATH", help="The reason, from a file."),
    option("--waive", repeat="join", metavar="REASON", help="Close without the evidence. The waiver stays on record."),
    switch("--strict", help="Refuse the close if there is a doubt that no reviewer has settled."),
    switch("--wontfix", help="Close as not done, which needs no evidence."),
    switch("-f", "--force", help="Ignore blockers, open children and the holder. Evidence is still owed."),
    switch("--suggest-next", help="With --json, also list what this unblocked."),
    switch("--claim-next", help="Then claim the next ready bead."),
    option("--session", hidden=True),
)
def command(
    app: App,
    ids: tuple[str, ...],
    reasons: tuple[str, ...],
    reason_file: str | None,
    waive: str | None,
    strict: bool,
    wontfix: bool,
    force: bool,
    suggest_next: bool,
    claim_next: bool,
    session: str | None,
) -> list[ClosedJson] | ClosedAndMore:
    """Close beads, once their evidence is in. Gates that are owed run now."""
    ctx = app.ctx
    if app.path == "bd done" and len(ids) > 1 and not reasons:
        ids, reasons = ids[:-1], ids[-1:]
    whole_ids = [reading.resolve(ctx, bead_id) for bead_id in ids or [app.last_touched()]]
    reason_for = _reasons(whole_ids, reasons, reason_file)
    session = session or app.env.get("CLAUDE_SESSION_ID", "")
    request = Closing("", force, waive, "wontfix" if wontfix else "", session, strict=strict)

    def close(bead_id: str) -> Closed:
        closed = finishing.close(ctx, bead_id, request._replace(reason=reason_for[bead_id]), watch=app.watch_gate)
        show_closed(app, closed)
        return closed

    results = app.each(whole_ids, close)
    report: ClosedAndMore = {"closed": [closed_json(result.bead) for result in results]}
    freed = [bead.id for result in results for bead in result.unblocked]
    if freed and (unblocked := finding.ready(ctx, ids=freed)):
        app.confirm(["Now ready:", *(f"  {row(bead)}" for bead in unblocked[:20])])
        if suggest_next:
            report["unblocked"] = unblocked
    if claim_next:
        from bd.api import claiming

        if claimed := claiming.claim_next(ctx):
            report["claimed"] = claimed
            app.touch(claimed.id)
            show_claim(app, claimed, f"✓ Claimed {row(claimed)}")
    return report if len(report) > 1 else report["closed"]


def _reasons(ids: list[str], reasons: tuple[str, ...], file: str | None) -> dict[str, str]:
    if len(reasons) <= 1 or file is not None:
        return dict.fromkeys(ids, long_text("the reason", reasons[0] if reasons else None, file) or "")
    if len(reasons) != len(set(ids)):
        raise InvalidInput(f"{len(reasons)} reasons for {len(set(ids))} beads", hint="Give one, or one for each.")
    return dict(zip(dict.fromkeys(ids), reasons, strict=True))


def show_closed(app: App, closed: Closed) -> None:
    if closed.already:
        app.say(f"{closed.bead.id} was already closed, so nothing changed.")
        return
    app.confirm(closed_line(closed))
    if not app.switches.get("quiet"):
        app.say(f"  {line}" for line in closed.advice)
    app.warn(*closed.warnings)
