"""Handing a bead on: what the agent knows is recorded and all that it holds is let go, in one event."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, cast

from bd.agents import messages, reservations, roster, slots
from bd.errors import InvalidInput, Refused
from bd.model.bead import Bead
from bd.model.handoff import PARTS, Said, handoff_text
from bd.model.vocabulary import HANDOFF_NOTE
from bd.text.display import one_line
from bd.text.jsonl import Json
from bd.tracker import claims
from bd.tracker.transaction import Transaction
from bd.workflow.checkout import WorkingCopy
from bd.workflow.work import stage_handed_commits


class Released(NamedTuple):
    """The scopes that were reserved, and the keys of the messages. `stranger`: nothing is known of the recipient."""

    scopes: list[str]
    message_keys: list[str]
    stranger: bool


def checked(parts: Mapping[str, str | None], to: str | None) -> Said:
    if unknown := parts.keys() - PARTS:
        raise InvalidInput(f"a handoff has no part {min(unknown)!r}", hint=f"Its parts are: {', '.join(PARTS)}.")
    said = cast("Said", {name: text for name in PARTS if (text := (parts.get(name) or "").strip())})
    if not said:
        flags = ", ".join(f"--{name}" for name in PARTS)
        raise InvalidInput("a handoff must tell the next agent something", hint=f"Give at least one of {flags}.")
    if recipient := (to or "").strip():
        said["to"] = recipient
    return said


def stage_handoff(tx: Transaction, bead: Bead, said: Said, *, force: bool = False) -> Released:
    """The bead is left free for anyone."""
    if bead.status == "closed":
        hint = f"Run `bd reopen {bead.id}` first, or add to it with `bd note {bead.id} TEXT`."
        raise Refused(f"{bead.id} is closed, so there is nothing to hand off", code="closed", hint=hint)
    release = _release(tx, bead, force=force)
    # First, while the bead is still seen as held.
    holders = [tx.agent, *([bead.claim.holder] if bead.claim else [])]
    scopes = reservations.stage_release_for_bead(tx, bead.id, holders)
    slots.stage_unhooking(tx, bead)
    stage_handed_commits(tx, WorkingCopy(tx), bead)
    if release:
        tx.change.set(bead.id, release, claims.authority(tx, bead, force=force))
    note = "\n".join(handoff_text(said, tx.actor))
    tx.change.fact(bead.id, HANDOFF_NOTE, **said)
    tx.change.note(bead.id, note, kind=HANDOFF_NOTE)
    if not (to := said.get("to")):
        return Released(scopes, [], stranger=False)
    # The next agent often has not started yet, so its message waits for it.
    stranger = not messages.is_group(to) and roster.find(tx, to) is None
    fields = {"bead": bead.id, "category": "HANDOFF", "subject": one_line(bead.title, 100), "body": note}
    keys = messages.stage_copies(tx, [to] if stranger else messages.audience(tx, to), fields)
    return Released(scopes, keys, stranger)


def _release(tx: Transaction, bead: Bead, *, force: bool) -> Json:
    """The fields that free the bead. Refuses an agent whose bead it is not."""
    claims.authority(tx, bead, force=force)
    if not (bead.claim or force or bead.assignee in ("", tx.actor)):
        hint = f"Add to it with `bd note {bead.id} TEXT`; --force hands it off all the same."
        raise Refused(f"{bead.id} is assigned to {bead.assignee}", code="already_claimed", hint=hint)
    fields: Json = {"assignee": None} if bead.assignee else {}
    if bead.status in ("in_progress", "hooked"):
        fields["status"] = "open"
    return fields
