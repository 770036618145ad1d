"""A person's decisions, made from a page that may be out of date.

Each is given `seen`, the mark of what the person looked at, and is refused if that has changed since.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from bd.agents import registration, roster
from bd.api import asking, exchange, finishing, reviewing, waiting, writing
from bd.errors import Refused
from bd.model.attempts import HUMAN, SET_ASIDE
from bd.model.bead import Bead
from bd.model.delivery import LANDING
from bd.model.doubt import Doubt
from bd.tracker.closing import Closing
from bd.tracker.context import Context
from bd.tracker.transaction import transaction


def digest(seen: object) -> str:
    return hashlib.sha256(ascii(seen).encode()).hexdigest()[:16]


def mark_of(bead: Bead) -> str:
    """It changes when the bead is taken, given up, closed, reopened, sent back, asked about or answered."""
    asked = HUMAN in bead.labels, len(bead.facts(SET_ASIDE)), len(bead.facts(LANDING))
    return digest((bead.status, bead.closed_at, bead.claim and bead.claim.id, asked))


def mark_of_change(bead: Bead, change: str, doubts: Sequence[Doubt]) -> str:
    """It covers all that an approval accepts."""
    return digest((change, bead.proof.get("waiver"), sorted(doubts), bead.last_answer(change).get("at")))


def _stale(what: str) -> Refused:
    return Refused(f"{what} changed after you looked", code="stale", hint="Read it again, then decide.")


def _as_seen(ctx: Context, bead_id: str, seen: str) -> Bead:
    if mark_of(bead := ctx.beads.get(bead_id)) != seen:
        raise _stale(bead.id)
    return bead


def answer(ctx: Context, bead_id: str, seen: str, text: str) -> Bead:
    return asking.respond(ctx, _as_seen(ctx, bead_id, seen).id, text)


def advise(ctx: Context, bead_id: str, seen: str, text: str) -> Bead:
    """Leave a note, which the bead's next holder is briefed with."""
    with transaction(ctx) as tx:
        return writing.note(tx, _as_seen(tx, bead_id, seen).id, text.strip() or "Try again.")


def resolve(ctx: Context, gate_id: str, seen: str, reason: str) -> waiting.Resolved:
    with transaction(ctx) as tx:
        return waiting.resolve(tx, _as_seen(tx, gate_id, seen).id, reason)


def reopen(ctx: Context, bead_id: str, seen: str, reason: str) -> Bead:
    """Make it free for anyone, even if an agent holds it. One that was stuck on it is so no longer."""
    with transaction(ctx) as tx:
        bead = _as_seen(tx, bead_id, seen)
        if bead.claim and (holder := roster.find(tx, bead.claim.holder.name)) and holder.state == "stuck":
            registration.stage_state(tx, holder.name, "idle")
        return writing.reopen(tx, bead.id, reason, force=True)


def defer(ctx: Context, bead_id: str, seen: str, until: str) -> Bead:
    with transaction(ctx) as tx:
        return writing.defer(tx, _as_seen(tx, bead_id, seen).id, until.strip() or None)


def drop(ctx: Context, bead_id: str, seen: str, reason: str) -> Bead:
    """Close it as not done."""

    def check(tx: Context) -> None:
        _as_seen(tx, bead_id, seen)

    check(ctx)
    return finishing.close(ctx, bead_id, Closing(reason, not_done="wontfix"), also=check).bead


def review(ctx: Context, bead_id: str, seen: str, *, rejection: str | None) -> Bead:
    """Approve its change, or reject it with these words."""
    ctx.require_writable()
    bead, submission = reviewing.review(ctx, bead_id)  # from here on, the answer is bound to this change
    if mark_of_change(bead, submission.change, submission.doubts) != seen:
        raise _stale(f"the change of {bead.id}, or its review,")
    return (reviewing.approve(ctx, bead.id) if rejection is None else reviewing.reject(ctx, bead.id, rejection)).bead


def accept_held(ctx: Context, seen: str) -> int:
    """Take in the events that are held aside, and say how many."""
    ctx.require_writable()
    with ctx.replica.locked():
        if digest(exchange.incoming(ctx)) != seen:
            raise _stale("what is held aside")
        return exchange.incoming(ctx, accept=True).events
