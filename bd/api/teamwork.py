"""Agents among each other: who there is, handoffs, reservations, messages and slots."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import NamedTuple, NotRequired, TypedDict, cast

from bd.agents import messages, presence, reservations, roster, scopes
from bd.agents.messages import Message as Message
from bd.agents.reservations import Reservation as Reservation
from bd.agents.roster import Profile as Profile
from bd.agents.stored import shown_time as shown_time
from bd.api.opening import attend
from bd.errors import BdError, Refused
from bd.model.bead import Bead
from bd.model.claim import Agent
from bd.model.handoff import Said
from bd.model.shapes import Issue
from bd.store.commits import any_unshared
from bd.tracker import consent, leases, network
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction, rehearsal, transaction

TTL_MINUTES, INBOX_LIMIT = reservations.TTL_MINUTES, messages.INBOX_LIMIT
invalid_ttl, invalid_limit = reservations.invalid_ttl, messages.invalid_limit
inbox, describe_reservation = messages.inbox, reservations.describe


class PassedJson(TypedDict):
    """`stranded`: some of the code is only in the checkout that handed the bead off."""

    branch: str | None
    pushed: bool
    stranded: bool


class HandedOffJson(Issue):
    handoff: Said
    released_scopes: list[str]
    messages: list[messages.MessageJson]
    pushed: bool
    code: NotRequired[PassedJson]


class HandedOff(NamedTuple):
    """`released` are the scopes that were reserved. `stranger` says that nothing is known of the recipient yet."""

    bead: Bead
    said: Said
    released: list[str]
    messages: list[Message]
    stranger: bool
    pushed: bool
    code: PassedJson | None = None

    def to_json(self) -> HandedOffJson:
        found: dict[str, object] = {
            **self.bead.to_json(),
            "handoff": self.said,
            "released_scopes": self.released,
            "messages": [message.to_json() for message in self.messages],
            "pushed": self.pushed,
        }
        return cast("HandedOffJson", found | {"code": self.code} if self.code else found)


class Outstanding(NamedTuple):
    active: list[Reservation]
    expired: list[Reservation]
    unacked: list[Message]


def hand_off(
    ctx: Context,
    bead_id: str,
    parts: Mapping[str, str | None],
    *,
    to: str | None = None,
    force: bool = False,
    push: bool = False,
) -> HandedOff:
    """`parts` has any of learned, decided, incomplete, blocked and next. The bead is left free for anyone.

    With `push`, its code goes to the remote too, on a branch of its own.
    """
    from bd.agents.handing_off import checked, stage_handoff
    from bd.delivery.passing_on import pass_on
    from bd.model.delivery import WORK_BRANCH
    from bd.model.handoff import PARTS, latest_handoff
    from bd.workflow.whereabouts import where_work_is

    ctx.require_writable()
    if push and not any(parts.values()):  # the words were said before, and the code is to follow them
        parts = {
            name: str(text) for name, text in (latest_handoff(ctx.beads.get(bead_id)) or {}).items() if name in PARTS
        }
    said = checked(parts, to)
    online = network.fetch_first(ctx)  # the claim may have been taken over from another clone
    draft = rehearsal(ctx)
    stage_handoff(draft, bead := draft.editable(bead_id), said, force=force)  # refuses before any code moves
    there, passed = where_work_is(ctx, bead).ctx, None
    with contextlib.suppress(*(() if push else (BdError,))):  # only what was asked for may fail a handoff
        passed = pass_on(there, bead, push=push) if bead.claim or push else None
    with transaction(ctx) as tx:
        bead = tx.editable(bead_id)
        if passed and (work := passed.fact(bead)):
            tx.change.fact(bead.id, WORK_BRANCH, **work._asdict())
        done = stage_handoff(tx, bead, said, force=force)
    pushed = online and network.publish(ctx)
    sent = messages.load(ctx, done.message_keys)
    code = cast("PassedJson", passed._asdict()) if passed and any(passed) else None
    return HandedOff(ctx.beads.get(bead.id, deleted=True), said, done.scopes, sent, done.stranger, pushed, code)


def awaits_sync(ctx: Context) -> bool:
    """Whether a change that is meant for other agents has yet to reach the remote."""
    return consent.could_share(ctx) and any_unshared(ctx.replica)


def agent(ctx: Context, name: str, *, code: str = "AGENT_NOT_FOUND") -> Profile:
    """Looking at an agent is no sign of its life, or watching a dead one would keep its claims."""
    return roster.require(ctx, name.strip(), code=code)


def known_name(ctx: Context, name: str) -> str:
    """The name of an agent on record, or else one that a new agent could have."""
    found = roster.find(ctx, name.strip())
    return found.name if found else roster.check_id(name.strip())


def agents(ctx: Context, *, role: str = "", state: str = "") -> list[Profile]:
    role, state = role.strip(), state.strip().lower()
    return [one for one in roster.everyone(ctx) if role in ("", one.role) and state in ("", one.state)]


def bead_meant(ctx: Context, given: str) -> str:
    """The whole id, or what was given, if that bead has not arrived here or lives in another tracker."""
    return ctx.beads.whole_id_or_text(given)


def register(ctx: Context, name: str, role: str, *, display: str = "", update: bool = False) -> Profile:
    from bd.agents.registration import stage_registration

    with transaction(ctx) as tx:
        stage_registration(tx, name, role, display=display, update=update)
    return agent(ctx, name)


def set_state(ctx: Context, name: str, state: str) -> Profile:
    from bd.agents.registration import stage_state

    with transaction(ctx) as tx:
        stage_state(tx, name, state)
    profile = agent(ctx, name)
    if profile.state not in ("stopped", "dead"):  # saying so must not extend its leases
        leases.mark_present(ctx, ctx.agent if profile.name == ctx.actor else Agent(profile.name))
    return agent(ctx, name)


def heartbeat(ctx: Context) -> tuple[list[str], bool | None]:
    """Extend this agent's leases. Returns its lost claims, and whether a renewal that was due reached the remote."""
    losses = attend(ctx)
    if ctx.readonly or not consent.is_shared(ctx):
        return losses, None
    if presence.is_renewal_due(ctx):
        with transaction(ctx, log=False) as tx:
            presence.stage_renewal(tx)
    return losses, network.publish(ctx) if presence.has_unshared_renewal(ctx) else None


def reserve(
    ctx: Context, scope: str, bead: str, *, ttl: int = TTL_MINUTES, takeover_stale: bool = False, cwd: str | None = None
) -> Reservation:
    """Reserve a file or folder for `ttl` minutes. A scope that starts with `./` or `../` counts from `cwd`."""
    scope = scopes.parse_scope(ctx.workspace, scope, cwd)
    ctx.require_writable()
    online = network.fetch_first(ctx)
    with transaction(ctx) as tx:
        mine = reservations.stage_reservation(tx, scope, bead, ttl=ttl, takeover_stale=takeover_stale)
        roster.stage_introduction(tx)
    # The push may bring a rival that came first.
    if online and network.publish(ctx) and (rival := reservations.rival_of(ctx, mine)):
        with transaction(ctx) as tx:
            reservations.stage_end(tx, mine)
        raise reservations.conflict(ctx, rival)
    return reservations.load(ctx, mine.key)


def release(ctx: Context, scope: str, *, cwd: str | None = None) -> Reservation:
    with transaction(ctx) as tx:
        ended = reservations.stage_release(tx, scopes.parse_scope(ctx.workspace, scope, cwd))
    network.publish(ctx)
    return ended


def outstanding(ctx: Context, *, name: str | None = None, bead: str | None = None) -> Outstanding:
    """Reservations, and messages that await an ack. Reservations whose time is up are ended on record."""
    expired: list[Reservation] = []
    if not ctx.readonly and ctx.home and reservations.expired(ctx):
        with transaction(ctx, log=False) as tx:  # looking must not dirty the tree, and every clone can tell the time
            for one in (expired := reservations.expired(tx)):
                reservations.stage_end(tx, one)

    def chosen(found: list[Reservation]) -> list[Reservation]:
        return [one for one in found if name in (None, one.holder.name) and bead in (None, one.bead)]

    unacked = [one for one in messages.pending(ctx, name) if one.requires_ack and bead in (None, one.bead)]
    return Outstanding(chosen(reservations.standing(ctx)), chosen(expired), unacked)


def send(
    ctx: Context, to: str, bead: str, category: str, subject: str, body: str, *, thread: str = ""
) -> list[Message]:
    with transaction(ctx) as tx:
        keys = messages.stage_message(tx, to, bead, category, subject, body, thread=thread)
    network.publish(ctx)
    return messages.load(ctx, keys)


def mark_read(ctx: Context, message_id: str, *, ack: bool = False) -> Message:
    """Note that this agent has read a message, or acknowledges it. Doing so again changes nothing."""
    message = messages.next_with_id(ctx, message_id, ack=ack)
    if message.is_due(ack=ack):
        with transaction(ctx) as tx:
            messages.stage_receipt(tx, message, ack=ack)
    return messages.load(ctx, [message.key])[0]


def slots_of(ctx: Context, profile: Profile) -> dict[str, str | None]:
    from bd.agents import slots

    return slots.show(ctx, profile)


def set_slot(ctx: Context, name: str, slot: str, bead_id: str) -> Bead:
    """Hooking a free bead claims it for the agent, which is what makes a hook exclusive across clones."""
    from bd.agents import slots
    from bd.api.claiming import Claiming, take

    slot, name, bead = slots.checked(slot), agent(ctx, name).name, ctx.beads.get(bead_id)
    if slot != "hook" or bead.status not in ctx.config.open_statuses:
        with transaction(ctx) as tx:
            slots.stage_filling(tx, name, slot, tx.beads.get(bead.id))
        return ctx.beads.get(bead.id)

    def hook(tx: Transaction, claimed: Bead) -> None:
        slots.stage_filling(tx, name, slot, claimed, claimed_for_it=True)

    slots.refuse_taken(ctx, name, bead)
    acting = ctx.acting_as(name)
    try:
        return take(acting, bead.id, Claiming(), then=hook)
    except Refused as refusal:
        # A twin process filled the hook while the remote was confirming the claim.
        if refusal.code == "slot_occupied" and any(held.id == bead.id for held in leases.held(acting)):
            from bd.api.writing import update

            update(acting, bead.id, status="open")
        raise


def clear_slot(ctx: Context, name: str, slot: str) -> str | None:
    """Empty the slot. A claim that hooking made ends with it, and then its bead is returned."""
    from bd.agents import slots

    slot, name = slots.checked(slot), agent(ctx, name).name
    with transaction(ctx.acting_as(name)) as tx:
        released = slots.stage_clearing(tx, name, slot)
    if released:
        network.publish(ctx)
    return released
