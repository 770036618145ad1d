"""The heartbeat, for an agent that works long without running any other command."""

from __future__ import annotations

from bd.agents import liveness, reservations
from bd.store.commits import has_unshared_sign_of_life
from bd.tracker import leases
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction


def _reserved(ctx: Context) -> list[reservations.Reservation]:
    return [one for one in reservations.standing(ctx) if one.holder.same_as(ctx.agent)]


def is_renewal_due(ctx: Context) -> bool:
    """Whether other clones would soon take this agent for quiet."""
    now = ctx.now()
    signs = [bead.claim.last_heard(now) for bead in leases.held(ctx) if bead.claim]
    return any(now - sign > liveness.RENEW_AFTER for sign in (*signs, *(one.renewed for one in _reserved(ctx))))


def stage_renewal(tx: Transaction) -> None:
    """A reservation's expiry stays as it is: renewing only shows that its holder lives."""
    reserved = _reserved(tx)
    for bead in leases.held(tx):
        if bead.claim:
            tx.change.renew(bead.id, bead.claim.id)
    for one in reserved:
        tx.change.put(reservations.SPACE, one.key, {})


def has_unshared_renewal(ctx: Context) -> bool:
    """A renewal is usually written by some ordinary command, which uses no network."""
    subjects = [("", bead.id) for bead in leases.held(ctx)] + [(reservations.SPACE, one.key) for one in _reserved(ctx)]
    return any(has_unshared_sign_of_life(ctx.replica, *subject) for subject in subjects)
