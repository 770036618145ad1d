from __future__ import annotations

from typing import Literal, NotRequired, TypedDict

from bd.api import merge_slot
from bd.cli.app import App
from bd.cli.declaring import Group, option, switch
from bd.errors import Refused
from bd.text.display import one_line

command = Group("One lock for scripts that merge. `bd land` needs none.")


class SlotCreated(TypedDict):
    id: str
    status: str


class SlotState(TypedDict):
    id: str
    available: bool
    holder: NotRequired[str | None]
    waiters: NotRequired[list[str]]
    error: NotRequired[str]


class SlotAcquired(TypedDict):
    id: str
    acquired: bool
    holder: str | None
    waiting: NotRequired[bool]
    position: NotRequired[int]


class SlotReleased(TypedDict):
    id: str
    released: Literal[True]


@command.add("create")
def create(app: App) -> SlotCreated:
    """Make the slot, unless it is there."""
    bead, app.versioned = merge_slot.create(app.ctx).bead, False
    app.confirm(f"✓ The merge slot is {bead.id}")
    return {"id": bead.id, "status": bead.status}


@command.add("check")
def check(app: App) -> SlotState:
    """Say who holds the slot, as of the last sync."""
    slot, app.versioned = merge_slot.find(app.ctx), False
    if slot is None:
        app.show("There is no merge slot. Run `bd merge-slot create`.")
        return {"id": merge_slot.slot_id(app.ctx), "available": False, "error": "not found"}
    app.show(one_line(f"The merge slot is held by {slot.holder}." if slot.holder else "The merge slot is available."))
    app.show(one_line(f"  waiting: {name}") for name in slot.waiters)
    return {"id": slot.bead.id, "available": slot.holder is None, "holder": slot.holder, "waiters": slot.waiters}


@command.add(
    "acquire",
    option("--holder", help="By default, the actor."),
    switch("--wait", help="If it is held, join the list of waiters. It still exits at once."),
)
def acquire(app: App, holder: str | None, wait: bool) -> SlotAcquired:
    """Take the slot; exit 1 if it is held."""
    name = (holder or "").strip() or app.ctx.actor
    (acquired, slot), app.versioned = merge_slot.acquire(app.ctx, name, queue=wait), False
    result = SlotAcquired(id=slot.bead.id, acquired=acquired, holder=slot.holder)
    if acquired:
        is_confirmed = slot.bead.claim and slot.bead.claim.confirmed
        app.confirm(one_line(f"✓ {name} holds the merge slot{'' if is_confirmed else ', in this clone only'}"))
        return result
    app.fail(Refused(f"the merge slot is held by {slot.holder}", hint="Try again later."), as_json=False)
    return result | {"waiting": True, "position": slot.waiters.index(name) + 1} if wait else result


@command.add("release", option("--holder", help="Only if this one holds it."))
def release(app: App, holder: str | None) -> SlotReleased:
    """Free the slot."""
    bead, app.versioned = merge_slot.release(app.ctx, holder).bead, False
    app.confirm("✓ The merge slot is available")
    return {"id": bead.id, "released": True}
