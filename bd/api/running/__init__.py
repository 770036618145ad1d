"""Unattended runs. Only what they are doing is here; `loop` carries one out, and loads far more."""

from __future__ import annotations

from typing import NamedTuple

from bd.model.attempts import failures, last_attempt
from bd.tracker import leases
from bd.tracker.context import Context


class AtWork(NamedTuple):
    """An agent of a run. `attempt` counts from 1, and `since` is when that attempt began."""

    id: str
    title: str
    agent: str
    run: str
    attempt: int
    since: str


def at_work(ctx: Context) -> list[AtWork]:
    """In every clone, as far as this one has heard; the earliest first. A killed run's stay until their leases end."""
    ctx.replica.refresh()
    found = []
    for bead in ctx.beads.held():
        claim, last = bead.claim, last_attempt(bead)
        if claim and last and last.agent == claim.holder.name and leases.lease_end(ctx, claim) > ctx.now():
            found.append(AtWork(bead.id, bead.title, last.agent, last.run, len(failures(bead)) + 1, last.at))
    return sorted(found, key=lambda one: one.since)
