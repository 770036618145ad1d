"""What an agent says about itself: its role, and its state."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.agents import roster
from bd.errors import InvalidInput, Refused
from bd.model.values import check_size
from bd.model.vocabulary import AGENT_LABEL
from bd.text.times import format_time
from bd.tracker.creating import stage_drafts
from bd.tracker.transaction import Transaction

if TYPE_CHECKING:
    pass

STATES = ("idle", "spawning", "running", "working", "stuck", "done", "stopped", "dead")


def stage_registration(tx: Transaction, name: str, role: str, *, display: str = "", update: bool = False) -> None:
    """Give an agent a role, by which messages can reach it. Nothing else needs registration."""
    name, role, display = name.strip(), role.strip(), display.strip()
    if name != tx.actor:
        roster.check_id(name)
    if not role:
        raise InvalidInput("the role is empty", code="INVALID_ROLE", hint="Say what it does, as in --role backend.")
    fields = {"role": check_size("the role", role)} | ({"display": check_size("the name", display)} if display else {})
    known = roster.find(tx, name)
    if known and known.role and not update:
        raise Refused(
            f"{name} is registered already, as {known.role}",
            code="DUPLICATE_AGENT_ID",
            hint="Add --force-update to change its role and display name, or choose another id.",
        )
    tx.change.put(roster.SPACE, known.name if known else name, fields)


def stage_state(tx: Transaction, name: str, state: str) -> None:
    """An unknown name that could be a bead's id becomes one, since BeadBoard goes on to edit that bead."""
    name, state = name.strip(), state.strip().lower()
    if state not in STATES:
        raise InvalidInput(f"invalid state {state!r}", code="INVALID_STATE", hint=f"Use one of: {', '.join(STATES)}.")
    on_bead = {"agent_state": state, "last_activity": format_time(tx.now())}
    known = roster.find(tx, name)
    if known and known.bead:
        if known.upstream("agent_state") != state:
            tx.change.set(known.bead.id, on_bead)
    elif tx.beads.find(name):
        raise Refused(
            f"{name} is a bead, not an agent",
            code="not_an_agent",
            hint=f"If it stands for one, run `bd update {name} --add-label {AGENT_LABEL}`.",
        )
    elif not known and _stage_agent_bead(tx, name):
        tx.change.set(name, on_bead)
    elif not (known and known.record and known.record.fields.get("state") == state):
        tx.change.put(roster.SPACE, name if known else roster.check_id(name), {"state": state})


def _stage_agent_bead(tx: Transaction, name: str) -> bool:
    if "-" not in name:
        return False
    draft = {"id": name, "force": True, "title": f"Agent: {name}", "labels": [AGENT_LABEL]}
    return bool(stage_drafts(tx, [draft | {"description": "Stands for an agent; it is not work."}]))
