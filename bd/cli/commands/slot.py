from __future__ import annotations

from typing import TypedDict

from bd.api import teamwork
from bd.cli.app import App
from bd.cli.declaring import Group, argument, bead_argument
from bd.cli.listing import show_claim

command = Group("Put one bead on an agent's hook, or name its role bead.")


class Slot(TypedDict):
    agent: str
    slot: str
    bead: str | None


class Slots(TypedDict):
    hook: str | None
    role: str | None


class AgentSlots(TypedDict):
    agent: str
    slots: Slots


@command.add("set", argument("agent"), argument("slot", metavar="hook|role"), bead_argument())
def set_slot(app: App, agent: str, slot: str, bead_id: str) -> Slot:
    """Fill a slot. Hooking a free bead claims it for the agent."""
    bead, slot = teamwork.set_slot(app.ctx, agent, slot, bead_id), slot.strip().lower()
    heading = f"✓ Set the {slot} of {agent} to {bead.id}"
    if slot == "hook":
        show_claim(app, bead, heading)
    else:
        app.confirm(heading)
    return {"agent": agent, "slot": slot, "bead": bead.id}


@command.add("clear", argument("agent"), argument("slot", metavar="hook|role"))
def clear(app: App, agent: str, slot: str) -> Slot:
    """Empty a slot. A claim that hooking made ends with it."""
    released, slot = teamwork.clear_slot(app.ctx, agent, slot), slot.strip().lower()
    app.confirm(f"✓ Cleared the {slot} of {agent}" + (f"; {released} is open again" if released else ""))
    return {"agent": agent, "slot": slot, "bead": None}


@command.add("show", argument("agent", required=False))
def show(app: App, agent: str | None) -> AgentSlots:
    """Show an agent's slots; by default, yours."""
    agent = agent or app.ctx.actor
    filled = teamwork.slots_of(app.ctx, teamwork.agent(app.ctx, agent))
    app.show(f"{slot}: {bead or '(empty)'}" for slot, bead in filled.items())
    return {"agent": agent, "slots": {"hook": filled["hook"], "role": filled["role"]}}
