"""How long an agent has been silent, and what that is called."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.model.claim import Agent
from bd.text.times import MINUTE
from bd.tracker import leases

if TYPE_CHECKING:
    from bd.tracker.context import Context

ACTIVE_FOR = 15 * MINUTE
RENEW_AFTER = 10 * MINUTE  # so that other clones hear of a holder before they would call it quiet
_GRADES = ((ACTIVE_FOR, "active"), (30 * MINUTE, "stale"), (60 * MINUTE, "evicted"))


def grade(silence: int) -> str:
    """BeadBoard's words. They describe; only a claim's lease decides whether it can be taken over."""
    return next((word for limit, word in _GRADES if silence < limit), "idle")


def last_sign(ctx: Context, agent: Agent, *recorded: int) -> int:
    """The latest of its presence in this clone, its lease renewals from any clone, and the `recorded` times."""
    beads = ctx.beads.held_under(agent.name)
    claims = (claim for bead in beads if (claim := bead.claim) and claim.holder.same_as(agent))
    renewals = [claim.last_heard(ctx.now()) for claim in claims]
    return max([leases.last_seen(ctx, agent) or 0, *renewals, *recorded])
