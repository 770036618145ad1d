from __future__ import annotations

import os
from collections.abc import Callable
from typing import TypedDict

from bd.api import opening, teamwork
from bd.api.opening import Context
from bd.api.teamwork import Message, Profile, Reservation, shown_time
from bd.cli.app import App
from bd.cli.declaring import Group, argument, option, switch
from bd.cli.envelope import Reply, enveloped, reply
from bd.cli.input import long_text
from bd.cli.options import single
from bd.errors import BdError, InvalidInput
from bd.model.vocabulary import Time
from bd.views.team import (
    UNSHARED,
    ClassicAgent,
    OutstandingJson,
    agent_lines,
    classic_json,
    message_lines,
    message_row,
    outstanding_json,
)

command = Group("See other agents, reserve paths and exchange messages.")

_AGENT_OPTION = option("--agent", metavar="NAME", help="Act as this agent; by default, yourself.")
_CLASSIC_ID = argument("classic_id", metavar="[AGENT]", required=False)
_BEAD_OPTION = option("--bead", metavar="ID", help="The bead that it is for; by default, the one you hold.")
_SCOPE = (
    argument("word", metavar="[PATH]", required=False),
    single("--scope", metavar="PATH", help="A file or folder, from the repository's root."),
)
_MESSAGE = (
    argument("word", metavar="[MESSAGE]", required=False),
    single("--message", metavar="ID", help="The message's id."),
)


class LastActivity(TypedDict):
    agent: str
    last_activity: Time | None


class AgentState(LastActivity):
    agent_state: str


def _usage(app: App, message: str) -> InvalidInput:
    return InvalidInput(message, code="usage", hint=f"See `{app.path} --help`.")


def _acting(app: App, name: str | None, *, unknown: str = "AGENT_NOT_FOUND") -> Context:
    """The tracker as the named agent, for which the call is a sign of life."""
    if name is None:
        return app.ctx
    ctx = app.ctx.acting_as(teamwork.agent(app.ctx, name, code=unknown).name)
    app.warn(*opening.attend(ctx))
    return ctx


def _either(app: App, flag: str, value: str | None, word: str | None) -> str:
    if (value is None) == (word is None):
        raise _usage(app, f"Missing option '{flag}'." if value is None else f"{flag} is given twice.")
    return str(word if value is None else value)


def _bead(app: App, ctx: Context, given: str | None) -> str:
    if given is not None:
        return teamwork.bead_meant(ctx, given)
    if (bead := opening.bead_in_hand(ctx)) is None:
        raise _usage(app, f"Missing option '--bead': {ctx.actor} holds no bead to stand in for it.")
    return bead


def _number(text: str, refusal: Callable[[object], BdError]) -> int:
    """Not an option of type int, whose failure would have the wrong code."""
    if not (text.strip().isdecimal() and len(text) < 10):
        raise refusal(text)
    return int(text)


def _confirm_shared(app: App, lines: list[str]) -> None:
    app.confirm([*lines, UNSHARED] if teamwork.awaits_sync(app.ctx) else lines)


@command.add(
    "register",
    option("--name", help="Its id; by default, yours."),
    option("--role", required=True, help="What it does. `send --to role:ROLE` reaches it."),
    option("--display", default="", help="A name for people to read."),
    switch("--force-update", help="Change an agent that is registered already."),
    on_error=enveloped,
)
def register(app: App, name: str | None, role: str, display: str, force_update: bool) -> Reply[Profile]:
    """Give an agent a role. Nothing else needs this."""
    profile = teamwork.register(
        app.ctx, app.ctx.actor if name is None else name, role, display=display, update=force_update
    )
    app.confirm(f"✓ Registered {profile.name} as {profile.role}")
    return reply(app, profile)


@command.add(
    "list",
    option("--role", repeat="refuse", help="Only agents with this role."),
    option("--status", repeat="refuse", help="Only agents in this state."),
    on_error=enveloped,
)
def list_agents(app: App, role: str | None, status: str | None) -> Reply[list[Profile]]:
    """Show who holds what, and who has gone quiet."""
    found = teamwork.agents(app.ctx, role=role or "", state=status or "")
    nobody = "No agent matches." if role or status else "No agent is registered or holds anything."
    app.show([line for profile in found for line in agent_lines(profile, app.ctx.now())] or nobody)
    return reply(app, found)


@command.add(
    "show", _CLASSIC_ID, option("--agent", metavar="NAME", help="The agent; by default, yourself."), on_error=enveloped
)
def show(app: App, classic_id: str | None, agent: str | None) -> Reply[Profile] | ClassicAgent:
    """Show one agent."""
    ctx = app.ctx
    profile = teamwork.agent(
        ctx, teamwork.known_name(ctx, ctx.actor if agent is None else agent) if classic_id is None else classic_id
    )
    filled = teamwork.slots_of(ctx, profile)
    app.show([*agent_lines(profile, ctx.now()), *(f"  {slot}: {bead}" for slot, bead in filled.items() if bead)])
    return reply(app, profile) if classic_id is None else classic_json(profile, filled)


@command.add("heartbeat", _CLASSIC_ID, _AGENT_OPTION, on_error=enveloped)
def heartbeat(app: App, classic_id: str | None, agent: str | None) -> Reply[None] | LastActivity:
    """Extend your leases, and tell other clones when that is due."""
    name = app.ctx.actor if agent is None else teamwork.known_name(app.ctx, agent)
    name = name if classic_id is None else teamwork.agent(app.ctx, classic_id).name
    losses, pushed = teamwork.heartbeat(app.ctx.acting_as(name))
    app.warn(*losses)
    if pushed is False:
        app.warn("the renewal did not reach the remote, so other clones may see the lease run out; try `bd sync`")
    app.confirm(f"✓ {name} is active" + (", and other clones can see it" if pushed else ""))
    if classic_id is None:
        return reply(app, None)
    return LastActivity(agent=classic_id.strip(), last_activity=shown_time(app.ctx.now()))


command.commands["activity-lease"] = heartbeat.alias(hidden=True)


@command.add("state", argument("words", many=True, metavar="[AGENT] STATE", required=True), _AGENT_OPTION)
def state(app: App, words: tuple[str, ...], agent: str | None) -> AgentState:
    """Say what an agent is doing.

    STATE is idle, spawning, running, working, stuck, done, stopped or dead.
    """
    *names, word = (*([] if agent is None else [agent]), *words)
    if len(names) > 1:
        raise _usage(app, "Give one agent and one state.")
    name = names[0].strip() if names else app.ctx.actor
    profile = teamwork.set_state(app.ctx, name, word)
    app.confirm(f"✓ {name} is {profile.state}")
    return {"agent": name, "agent_state": profile.state, "last_activity": shown_time(profile.last_seen)}


@command.add(
    "reserve",
    *_SCOPE,
    _BEAD_OPTION,
    option("--ttl", metavar="MINUTES", default=str(teamwork.TTL_MINUTES), help="From 5 to 1440; 120 by default."),
    switch("--takeover-stale", help="End reservations that expired, or whose holder is quiet."),
    _AGENT_OPTION,
    on_error=enveloped,
)
def reserve(
    app: App, word: str | None, scope: str | None, bead: str | None, ttl: str, takeover_stale: bool, agent: str | None
) -> Reply[Reservation]:
    """Reserve a file or folder, so that other agents keep out."""
    scope, ctx = _either(app, "--scope", scope, word), _acting(app, agent)
    bead, minutes = _bead(app, ctx, bead), _number(ttl, teamwork.invalid_ttl)
    made = teamwork.reserve(ctx, scope, bead, ttl=minutes, takeover_stale=takeover_stale, cwd=os.getcwd())
    if "*" in made.scope:
        app.warn(f"{made.scope} is taken as one name, since scopes are not patterns; reserve the folder instead")
    _confirm_shared(app, [f"✓ Reserved {made.scope} for {made.bead}, for {minutes} minutes"])
    return reply(app, made)


@command.add("release", *_SCOPE, _AGENT_OPTION, on_error=enveloped)
def release(app: App, word: str | None, scope: str | None, agent: str | None) -> Reply[Reservation]:
    """End a reservation."""
    scope = _either(app, "--scope", scope, word)
    ended = teamwork.release(_acting(app, agent), scope, cwd=os.getcwd())
    _confirm_shared(app, [f"✓ Released {ended.scope}"])
    return reply(app, ended)


@command.add(
    "status",
    option("--agent", metavar="NAME", help="Only this agent's."),
    option("--bead", metavar="ID", repeat="refuse", help="Only those for this bead."),
    on_error=enveloped,
)
def status(app: App, agent: str | None, bead: str | None) -> Reply[OutstandingJson]:
    """List reservations, and messages that await an ack."""
    ctx = app.ctx
    name = None if agent is None else teamwork.agent(ctx, agent).name
    found = teamwork.outstanding(ctx, name=name, bead=teamwork.bead_meant(ctx, bead) if bead else None)
    app.show([teamwork.describe_reservation(ctx, one) for one in found.active] or "Nothing is reserved.")
    app.show(message_row(one, ctx.now()) for one in found.unacked)
    return reply(app, outstanding_json(found))


@command.add(
    "send",
    option("--to", repeat="refuse", required=True, metavar="WHOM", help="An agent, `broadcast` or `role:ROLE`."),
    option("--category", required=True, help="HANDOFF or BLOCKED, which need an ack; DECISION or INFO."),
    option("--subject", repeat="refuse", required=True, help="One line."),
    option("--body", repeat="join", required=True, help="The text, or `-` to read it from standard input."),
    _BEAD_OPTION,
    option("--thread", default="", help="By default, `bead:ID`."),
    option("--from", "sender", metavar="NAME", help="Send as this agent; by default, yourself."),
    on_error=enveloped,
)
def send(
    app: App, to: str, category: str, subject: str, body: str, bead: str | None, thread: str, sender: str | None
) -> Reply[Message]:
    """Send a message about a bead."""
    ctx, text = _acting(app, sender, unknown="UNKNOWN_SENDER"), long_text("the body", body) or ""
    sent = teamwork.send(ctx, to, _bead(app, ctx, bead), category, subject, text, thread=thread)
    _confirm_shared(app, [f"✓ Sent {one.id} to {one.recipient}" for one in sent])
    return reply(app, sent[0])


@command.add(
    "inbox",
    option("--state", repeat="refuse", help="Only unread, read or acked ones."),
    option("--bead", metavar="ID", repeat="refuse", help="Only those about this bead."),
    option("--limit", metavar="N", default=str(teamwork.INBOX_LIMIT), help="From 1 to 500; 50 by default."),
    _AGENT_OPTION,
    on_error=enveloped,
)
def inbox(app: App, state: str | None, bead: str | None, limit: str, agent: str | None) -> Reply[list[Message]]:
    """List your messages, the newest first."""
    ctx = _acting(app, agent)
    bead = teamwork.bead_meant(ctx, bead) if bead else None
    found = teamwork.inbox(ctx, state=state, bead=bead, limit=_number(limit, teamwork.invalid_limit))
    app.show([message_row(one, ctx.now()) for one in found] or f"No messages for {ctx.actor}.")
    return reply(app, found)


@command.add("read", *_MESSAGE, _AGENT_OPTION, on_error=enveloped)
def read(app: App, word: str | None, message: str | None, agent: str | None) -> Reply[Message]:
    """Show a message, and mark it read."""
    message = _either(app, "--message", message, word)
    app.show(message_lines(found := teamwork.mark_read(_acting(app, agent), message), app.ctx.now()))
    return reply(app, found)


@command.add("ack", *_MESSAGE, _AGENT_OPTION, on_error=enveloped)
def ack(app: App, word: str | None, message: str | None, agent: str | None) -> Reply[Message]:
    """Acknowledge a message."""
    message = _either(app, "--message", message, word)
    found = teamwork.mark_read(_acting(app, agent), message, ack=True)
    app.confirm(f"✓ Acknowledged {found.id}")
    return reply(app, found)
