"""Reservations of paths. Which ones stand is a function of the records and the time, so every clone agrees."""

import os
from typing import TypedDict

from bd.agents import liveness, scopes, stored
from bd.errors import InvalidInput, NotFound, Refused
from bd.model.bead import Bead
from bd.model.claim import Agent
from bd.model.record import Record
from bd.model.vocabulary import Time
from bd.text.jsonl import Json
from bd.text.times import DAY, MINUTE, describe_span, format_time
from bd.tracker import leases
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction

SPACE = "reservation"
TTL_MINUTES = 120

# A record is tagged open when it is made and never again, so no merge revives one that has ended.
_OPEN, _ENDED, _LOST_BY = "open", "ended", "lost:"
_TTL_RANGE = range(5, 1441)
_RECENT_LOSSES = 20


class ReservationJson(TypedDict):
    """`state` is active, released or expired."""

    reservation_id: str
    scope: str
    agent_id: str
    bead_id: str
    state: str
    created_at: Time
    expires_at: Time
    released_at: Time | None


class Reservation:
    """Of two that overlap, the lower `rank` wins. `held` says that its agent held the bead. Times are microseconds."""

    __slots__ = ("bead", "created", "ended", "expires", "held", "holder", "key", "rank", "renewed", "scope", "state")

    def __init__(self, record: Record) -> None:
        fields = record.fields
        self.key = record.key
        self.scope = stored.text(fields, "scope")
        self.bead = stored.text(fields, "bead")
        name, checkout = stored.text(fields, "agent"), stored.text(fields, "checkout")
        session, *inherited = stored.text(fields, "sessions").split() or [""]
        self.holder = Agent(name, checkout, bool(fields.get("named")), session, tuple(inherited))
        self.held = bool(fields.get("held"))
        self.created = record.created
        self.renewed = record.updated
        self.expires = stored.instant(fields, "expires") or 0
        self.ended = stored.instant(fields, "ended")
        self.state = stored.text(fields, "state") or "active"
        self.rank = stored.instant(fields, "rank") or record.created_stamp

    def clashes_with(self, scope: str, agent: Agent) -> bool:
        return not self.holder.same_as(agent) and scopes.overlap(self.scope, scope)

    def has_outlived(self, bead: Bead) -> bool:
        """Whether the bead was closed, or left this agent's hands, after the reservation was made."""
        if (bead.instant("closed_at") or 0) > self.created:
            return True
        is_kept = bead.claim.holder.same_as(self.holder) if bead.claim else bead.assignee == self.holder.name
        # A bead that is older than the reservation may only be waiting for its claim to arrive.
        return self.held and not is_kept and (bead.instant("updated_at") or 0) > self.created

    def to_json(self) -> ReservationJson:
        return {
            "reservation_id": stored.id_of(self.key),
            "scope": self.scope,
            "agent_id": self.holder.name,
            "bead_id": self.bead,
            "state": self.state,
            "created_at": stored.shown_time(self.created),
            "expires_at": stored.shown_time(self.expires),
            "released_at": stored.shown_time(self.ended) if self.ended and self.state == "released" else None,
        }


class _Book:
    """The reservations that no event has ended, sorted into those that stand and those that are over all the same."""

    def __init__(self, ctx: Context) -> None:
        self.now = ctx.now()
        self.standing: list[Reservation] = []
        self.expired: list[Reservation] = []
        self.outraced: list[Reservation] = []
        self.finished: list[Reservation] = []
        found = sorted(map(Reservation, ctx.records.list(SPACE, tag=_OPEN)), key=lambda one: (one.rank, one.key))
        beads = {bead.id: bead for bead in ctx.beads.load({one.bead for one in found})} if found else {}
        for one in found:
            if one.bead in beads and one.has_outlived(beads[one.bead]):
                self.finished.append(one)
            elif one.expires <= self.now:
                self.expired.append(one)
            elif any(earlier.clashes_with(one.scope, one.holder) for earlier in self.standing):
                self.outraced.append(one)
            else:
                self.standing.append(one)

    def end(self, tx: Transaction, one: Reservation, *, lost: bool = False) -> None:
        state = "expired" if one.expires <= self.now else "released"
        tag = _LOST_BY + one.holder.name if lost else _ENDED
        tx.change.put(SPACE, one.key, {"state": state, "ended": format_time(self.now)}, tag=tag)

    def settle(self, tx: Transaction) -> None:
        """Put the losers on record, or they would come into force, unknown to their agents, when the winner ends."""
        for one in self.outraced:
            self.end(tx, one, lost=True)
        for one in self.finished:
            self.end(tx, one)


def standing(ctx: Context) -> list[Reservation]:
    """Those in force, the oldest first."""
    return _Book(ctx).standing


def reserved_by_others(ctx: Context, path: str) -> list[Reservation]:
    """Other agents' reservations that cover `path`, which is absolute or counts from the repository's root."""
    own_bead = ctx.env.get("BEADS_BEAD")  # what was reserved for it is for the agent that a run gives it to
    others = [one for one in standing(ctx) if not one.holder.same_as(ctx.agent) and one.bead != own_bead]
    others = [one for one in others if not leases.is_left_behind(ctx, one.holder)]
    # Through a link, an edit changes the file at its other end.
    forms = {path, os.path.realpath(path) if os.path.isabs(path) else path} if others else ()
    places = [place for form in forms if (place := scopes.within_repository(ctx.workspace, form))]
    return [one for one in others if any(scopes.covers(one.scope, place) for place in places)]


def lost(ctx: Context) -> list[tuple[Reservation, Reservation]]:
    """What this agent may still take for its own, each with the reservation that stands there instead."""
    book = _Book(ctx)
    recorded = ctx.records.list(SPACE, tag=_LOST_BY + ctx.actor, limit=_RECENT_LOSSES) if book.standing else []
    return [
        (mine, winner)
        for mine in (*book.outraced, *map(Reservation, recorded))
        if mine.holder.same_as(ctx.agent) and mine.expires > book.now
        if (winner := next((one for one in book.standing if one.clashes_with(mine.scope, mine.holder)), None))
    ]


def describe(ctx: Context, one: Reservation) -> str:
    twin = leases.whereabouts(ctx, one.holder)
    left = one.expires - ctx.now()
    until = f"for another {describe_span(left)}" if left > 0 else f"until {describe_span(-left)} ago"
    return f"{one.scope} is reserved by {one.holder.name}{twin} for {one.bead}, {until}"


def _silence(ctx: Context, one: Reservation) -> int:
    return ctx.now() - liveness.last_sign(ctx, one.holder, one.renewed)


def conflict(ctx: Context, one: Reservation) -> Refused:
    hint = "Work elsewhere, or ask its holder for it with `bd agent send --category BLOCKED`."
    return Refused(describe(ctx, one), code="RESERVATION_CONFLICT", hint=hint, holder=one.holder.name)


def _displaced(ctx: Context, book: _Book, scope: str, *, takeover_stale: bool) -> list[Reservation]:
    """Other agents' reservations that a new one on `scope` would end. Raises unless it may end them all."""
    rivals = [one for one in (*book.standing, *book.expired) if one.clashes_with(scope, ctx.agent)]
    guarded = [one for one in rivals if not leases.is_left_behind(ctx, one.holder)]
    for one in guarded:
        if one.expires > book.now and _silence(ctx, one) < liveness.ACTIVE_FOR:
            raise conflict(ctx, one)
    if guarded and not takeover_stale:
        one = guarded[0]
        quiet = f"; its holder has been quiet for {describe_span(_silence(ctx, one))}" if one.expires > book.now else ""
        raise Refused(
            describe(ctx, one) + quiet,
            code="RESERVATION_STALE_FOUND",
            hint="Add --takeover-stale to take it.",
            holder=one.holder.name,
        )
    return rivals


def stage_reservation(
    tx: Transaction, scope: str, bead: str, *, ttl: int = TTL_MINUTES, takeover_stale: bool = False
) -> Reservation:
    """Reserve a file or folder for `ttl` minutes. Reserving one's own scope again extends it."""
    scope = scopes.parse_scope(tx.workspace, scope)
    if not bead.strip():
        raise InvalidInput("a reservation needs a bead", code="INVALID_ARGS", hint="Name it with --bead.")
    if ttl not in _TTL_RANGE:
        raise invalid_ttl(ttl)
    agent = tx.agent
    book = _Book(tx)
    forgotten = [one for one in book.expired if one.expires < book.now - DAY]
    book.expired = [one for one in book.expired if one not in forgotten]
    for one in _displaced(tx, book, scope, takeover_stale=takeover_stale):
        book.end(tx, one, lost=True)
    own = [r for r in (*book.standing, *book.expired) if r.holder.same_as(agent) and scopes.same(r.scope, scope)]
    for one in (*own, *forgotten):
        book.end(tx, one)
    book.settle(tx)
    fields: Json = {"scope": scope, "bead": bead.strip(), "expires": format_time(book.now + ttl * MINUTE)}
    fields |= {"agent": agent.name, "checkout": agent.checkout, "named": agent.named}
    if agent.session:  # with those it has inherited from, since the bead's claim may be in the name of one
        fields["sessions"] = " ".join((agent.session, *agent.inherited))
    if any(held.id == fields["bead"] for held in leases.held(tx)):
        fields["held"] = True
    if ranks := [one.rank for one in own if one in book.standing]:  # extending must not cost it its place
        fields["rank"] = format_time(min(ranks))
    tx.change.put(SPACE, key := stored.new_key(stored.new_id("res", book.now)), fields, tag=_OPEN)
    return load(tx, key)


def rival_of(ctx: Context, mine: Reservation) -> Reservation | None:
    return next((one for one in standing(ctx) if one.clashes_with(mine.scope, mine.holder)), None)


def stage_end(tx: Transaction, one: Reservation) -> None:
    _Book(tx).end(tx, one)


def invalid_ttl(given: object) -> InvalidInput:
    hint = f"Give whole minutes, from {_TTL_RANGE[0]} to {_TTL_RANGE[-1]}."
    return InvalidInput(f"invalid --ttl {given}", code="INVALID_ARGS", hint=hint)


def stage_release(tx: Transaction, scope: str) -> Reservation:
    """End this agent's reservation of exactly `scope`."""
    scope = scopes.parse_scope(tx.workspace, scope)
    book = _Book(tx)
    there = [one for one in book.standing if scopes.same(one.scope, scope)]
    if not there:
        hint = "`bd agent status` lists the scopes, which must match exactly."
        raise NotFound(f"{scope} is not reserved", code="RESERVATION_NOT_FOUND", hint=hint)
    if not (there[0].holder.same_as(tx.agent) or leases.is_left_behind(tx, there[0].holder)):
        hint = "Only its holder releases it. Once the holder is quiet, reserve it with --takeover-stale."
        raise Refused(describe(tx, there[0]), code="RELEASE_FORBIDDEN", hint=hint)
    for one in there:
        book.end(tx, one)
    book.settle(tx)
    return load(tx, there[0].key)


def stage_release_for_bead(tx: Transaction, bead_id: str, holders: list[Agent]) -> list[str]:
    """End what `holders` reserved for the bead, and return the scopes."""
    book = _Book(tx)
    ending = [r for r in (*book.standing, *book.expired) if r.bead == bead_id and any(map(r.holder.same_as, holders))]
    for one in ending:
        book.end(tx, one)
    book.settle(tx)
    return [one.scope for one in ending if one in book.standing]


def expired(ctx: Context) -> list[Reservation]:
    """Those whose time is up, and that no event has ended yet."""
    return _Book(ctx).expired


def load(ctx: Context, key: str) -> Reservation:
    record = ctx.records.get(SPACE, key)
    assert record
    return Reservation(record)
