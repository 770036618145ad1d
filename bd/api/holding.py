"""Who holds each bead, and whether they are still at it."""

from __future__ import annotations

from typing import Literal, NamedTuple

from bd.agents import liveness, roster
from bd.agents.roster import Profile
from bd.api.running import at_work
from bd.model.bead import Bead
from bd.text.times import parse_time
from bd.tracker import leases
from bd.tracker.context import Context

Condition = Literal["working", "silent", "stuck"]


class Holding(NamedTuple):
    """In a run, `attempt` counts from 1 and `since` is when that attempt began. Otherwise: 0, and the claim's."""

    bead: Bead
    name: str
    condition: Condition
    since: int
    last_seen: int
    lease_end: int
    attempt: int


def holdings(ctx: Context, profiles: list[Profile] | None = None) -> dict[str, Holding]:
    """By bead. Each claim is judged by itself, since agents in two worktrees may go by one name."""
    now, found, in_runs = ctx.now(), {}, {one.id: one for one in at_work(ctx)}
    for profile in roster.everyone(ctx) if profiles is None else profiles:
        for bead, claim in ((bead, bead.claim) for bead in profile.held if bead.claim):
            seen = max(claim.last_heard(now), leases.last_seen(ctx, claim.holder) or 0)
            end = profile.lease_ends[bead.id]
            condition: Condition = "stuck" if profile.state == "stuck" else "working"
            if now - seen >= liveness.ACTIVE_FOR or end <= now or profile.state in ("stopped", "dead"):
                condition = "silent"
            run = in_runs.get(bead.id)
            since, number = (parse_time(run.since), run.attempt) if run else (claim.since, 0)
            found[bead.id] = Holding(bead, profile.name, condition, since, seen, end, number)
    return found
