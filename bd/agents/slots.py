"""An agent's two slots: `hook`, the bead that it is working on, and `role`, the bead that describes its job."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

from bd.agents import roster, stored
from bd.errors import AlreadyClaimed, InvalidInput, Refused
from bd.model.change import Authority
from bd.tracker import claims

if TYPE_CHECKING:
    from bd.model.bead import Bead
    from bd.tracker.context import Context
    from bd.tracker.transaction import Transaction

SPACE = "slot"
SLOTS = ("hook", "role")


def checked(slot: str) -> str:
    if (name := slot.strip().lower()) not in SLOTS:
        raise InvalidInput(f"there is no slot {slot!r}", hint="The slots are hook and role.")
    return name


def _stored(ctx: Context, profile: roster.Profile, slot: str) -> str:
    """Upstream's tools write to the agent's bead, so where there is one it has the last word."""
    if profile.bead:
        return profile.upstream(f"{slot}_bead")
    record = ctx.records.get(SPACE, f"{slot}:{profile.name}")
    return record.tag if record else ""


def _has_on_hook(ctx: Context, name: str, bead: Bead) -> bool:
    profile = roster.find(ctx, name)
    return profile is not None and _stored(ctx, profile, "hook") == bead.id


def _hooked_by(ctx: Context, bead: Bead) -> str | None:
    """Of the agents that put the bead on their hook, the first whose claim on it was neither lost nor given up."""
    lost = {claim.id for claim in bead.lost_claims if claim.how_lost != "ended"}
    is_free = bead.status in ctx.config.open_statuses and not bead.assignee
    for record in sorted(ctx.records.list(SPACE, tag=bead.id), key=lambda one: (one.updated, one.key)):
        slot, _, name = record.key.partition(":")
        under, claim = stored.text(record.fields, "claim"), bead.claim
        is_over = under in lost or (under and is_free)
        rightful = (claim.id == under or claim.holder.name == name) if claim else not is_over
        if slot == "hook" and rightful and _has_on_hook(ctx, name, bead):
            return name
    adopted = (p.name for p in roster.everyone(ctx) if p.upstream("hook_bead") == bead.id)
    return None if bead.claim else next(adopted, None)


def _content(ctx: Context, profile: roster.Profile, slot: str) -> str | None:
    bead_id = _stored(ctx, profile, slot)
    record = ctx.records.get(SPACE, f"{slot}:{profile.name}")
    if slot != "hook" or not (bead_id and record and record.tag == bead_id):
        return bead_id or None
    bead = ctx.beads.find(bead_id)
    return bead_id if bead and bead.status != "closed" and _hooked_by(ctx, bead) == profile.name else None


def show(ctx: Context, profile: roster.Profile) -> dict[str, str | None]:
    """A hook empties by itself when its bead is closed, deleted, given up or won by another agent."""
    return {slot: _content(ctx, profile, slot) for slot in SLOTS}


def _stage(tx: Transaction, profile: roster.Profile, slot: str, bead_id: str, **fields: str | None) -> None:
    tx.change.put(SPACE, f"{slot}:{profile.name}", dict(fields), tag=bead_id)
    if profile.record is None:
        tx.change.put(roster.SPACE, profile.name, {})
    if profile.bead:
        tx.change.set(profile.bead.id, {f"{slot}_bead": bead_id or None})


def refuse_taken(ctx: Context, name: str, bead: Bead) -> None:
    present = _content(ctx, roster.require(ctx, name), "hook")
    if present not in (None, bead.id) and not ((old := ctx.beads.find(str(present))) and old.status == "closed"):
        hint = f"Finish it, or run `bd slot clear {shlex.quote(name)} hook`."
        raise Refused(f"{name} already has {present} on its hook", code="slot_occupied", hint=hint)
    if bead.status == "closed":
        raise Refused(f"{bead.id} is closed", code="not_claimable", hint=f"Run `bd reopen {bead.id}` first.")
    if (other := _hooked_by(ctx, bead)) not in (None, name):
        raise AlreadyClaimed(bead, str(other), ", who has it on its hook")
    if bead.claim and bead.claim.holder.name != name:
        claims.authority(ctx, bead, force=False)


def stage_filling(tx: Transaction, name: str, slot: str, bead: Bead, *, claimed_for_it: bool = False) -> None:
    fields: dict[str, str | None] = {}
    if slot == "hook":
        refuse_taken(tx, name, bead)
        fields["claim"] = bead.claim.id if bead.claim else None
        if claimed_for_it:
            fields["made"] = fields["claim"]
    _stage(tx, roster.require(tx, name), slot, bead.id, **fields)


def stage_clearing(tx: Transaction, name: str, slot: str) -> str | None:
    """Empty the slot. A claim that hooking made ends with it, and then its bead is returned."""
    profile = roster.require(tx, name)
    if not (bead_id := _stored(tx, profile, slot)):
        return None
    bead = tx.beads.find(bead_id) if slot == "hook" else None
    record = tx.records.get(SPACE, f"{slot}:{profile.name}")
    _stage(tx, profile, slot, "")
    if bead and bead.claim and record and record.fields.get("made") == bead.claim.id:
        tx.change.set(bead.id, {"status": "open", "assignee": None}, Authority(bead.claim.id))
        return bead.id
    return None


def stage_unhooking(tx: Transaction, bead: Bead) -> None:
    for record in tx.records.list(SPACE, tag=bead.id):
        slot, _, name = record.key.partition(":")
        if slot == "hook" and _has_on_hook(tx, name, bead):
            _stage(tx, roster.require(tx, name), slot, "")
