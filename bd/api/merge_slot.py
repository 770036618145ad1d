"""Upstream's one lock for a tracker. It is a claim on a bead, and so is exclusive across clones."""

from __future__ import annotations

import contextlib
from typing import NamedTuple

from bd.api import claiming
from bd.errors import AlreadyClaimed, NotFound, Refused
from bd.model.bead import Bead
from bd.model.vocabulary import SLOT_LABEL
from bd.tracker import editing, network
from bd.tracker.claims import Claiming, NotClaimable
from bd.tracker.context import Context
from bd.tracker.creating import stage_drafts
from bd.tracker.transaction import Transaction, transaction

# The claim is not in the agent's own name, or the slot would pass for the work that it has in hand.
_CLAIMANT = "merge-slot:"


class MergeSlot(NamedTuple):
    bead: Bead

    @property
    def _metadata(self) -> dict[str, object]:
        return found if isinstance(found := self.bead.record.get("metadata"), dict) else {}

    @property
    def holder(self) -> str | None:
        if self.bead.status != "in_progress":
            return None
        claimant = self.bead.assignee.removeprefix(_CLAIMANT) if self.bead.claim else ""
        return claimant or str(self._metadata.get("holder") or self.bead.assignee or "someone")

    @property
    def waiters(self) -> list[str]:
        return [*map(str, names)] if isinstance(names := self._metadata.get("waiters"), list) else []


def slot_id(ctx: Context) -> str:
    return f"{ctx.prefix}-merge-slot"


def find(ctx: Context) -> MergeSlot | None:
    return MergeSlot(bead) if (bead := ctx.beads.find(slot_id(ctx))) else None


def _required(ctx: Context) -> MergeSlot:
    if not (slot := find(ctx)):
        raise NotFound("this tracker has no merge slot", hint="Run `bd merge-slot create`.")
    return slot


def create(ctx: Context) -> MergeSlot:
    with transaction(ctx) as tx:
        if not find(tx):
            draft = {"id": slot_id(tx), "title": "Merge Slot", "priority": 0, "labels": [SLOT_LABEL]}
            stage_drafts(tx, [draft | {"description": "Whoever holds this may merge. See `bd merge-slot`."}])
    return _required(ctx)


def acquire(ctx: Context, holder: str, *, queue: bool = False) -> tuple[bool, MergeSlot]:
    """Whether it was free. It never waits: with `queue`, a refused holder's name is added to the waiters."""

    def name_holder(tx: Transaction, bead: Bead) -> None:
        waiters = [name for name in MergeSlot(bead).waiters if name != holder]
        tx.change.metadata(bead.id, {"holder": holder, "waiters": waiters}, ())

    ctx.require_writable()
    online = network.fetch_first(ctx)
    if (slot := _required(ctx)).holder is None:
        with contextlib.suppress(AlreadyClaimed, NotClaimable):
            how = Claiming(_CLAIMANT + holder, only_if_free=True)
            return True, MergeSlot(claiming.take(ctx, slot.bead.id, how, then=name_holder, online=online))
    with transaction(ctx) as tx:
        if (slot := _required(tx)).holder is None and slot.bead.status != "open":
            raise NotClaimable(slot.bead)
        if queue and holder not in slot.waiters:
            tx.change.metadata(slot.bead.id, {"waiters": [*slot.waiters, holder]}, ())
    return False, _required(ctx)


def release(ctx: Context, holder: str | None = None) -> MergeSlot:
    """Without `holder`, whoever holds it."""
    network.fetch_first(ctx)
    with transaction(ctx) as tx:
        if (slot := _required(tx)).holder is not None:
            if holder not in (None, slot.holder):
                hint = "Leave --holder out to release it anyway."
                raise Refused(f"the merge slot is held by {slot.holder}, not by {holder}", hint=hint)
            editing.stage_fields(tx, slot.bead, {"status": "open"}, force=True)
            tx.change.metadata(slot.bead.id, None, ["holder"])
    network.publish(ctx)
    return _required(ctx)
