"""Deleting beads, which only hides them, and bringing them back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bd.model.bead import Bead
from bd.store import edges
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction


class Deletion(NamedTuple):
    """`orphans` are the beads that stay, and that point at one which goes."""

    beads: list[Bead]
    edge_count: int
    orphans: list[str]


def plan_deletion(ctx: Context, bead_ids: Sequence[str], *, cascade: bool = False) -> Deletion:
    doomed = dict.fromkeys(ctx.beads.resolve(bead_id) for bead_id in bead_ids)
    if cascade:
        doomed |= dict.fromkeys(edges.depending_on(ctx.replica, doomed))
    sources = edges.sources_touching(ctx.replica, doomed)
    return Deletion(ctx.beads.load(doomed), len(sources), sorted(set(sources) - doomed.keys()))


def stage_restore(tx: Transaction, bead: Bead) -> None:
    """The deletion ended any claim. Its holder gets a new one, or the bead would be in progress under nobody."""
    if bead.status != "tombstone":
        return
    tx.change.restore(bead.id)
    restored, last = tx.beads.get(bead.id), bead.last_claim
    if last and (restored.status, restored.assignee) == ("in_progress", last.holder.name):
        tx.change.claim(bead.id, last.holder, after=last.id, lease_minutes=tx.config.lease_minutes)
