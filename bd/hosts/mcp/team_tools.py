"""The MCP tools with which an agent deals with other agents, with people, and with what it has to wait for."""

from typing import Annotated, Literal

from pydantic import Field

from bd.api import asking, opening, teamwork, waiting
from bd.api.opening import Context
from bd.errors import InvalidInput
from bd.text.jsonl import Json
from bd.views.compact import clipped, filled, row_json
from bd.views.waits import finding_line, wait_line

Bead = Annotated[str | None, Field(description="The bead that it is about; by default the one you hold.")]

_MOST = 20


def reserve(
    ctx: Context,
    path: Annotated[str | None, Field(description="A file or folder, from the repository's root.")] = None,
    id: Bead = None,
    minutes: Annotated[int, Field(description="How long, from 5 to 1440.")] = teamwork.TTL_MINUTES,
    release: Annotated[bool, Field(description="End your reservation of it.")] = False,
    takeover_stale: Annotated[bool, Field(description="End a reservation whose holder has gone quiet.")] = False,
) -> Json:
    """Keep other agents' edits out of a path while you work on it. Without `path`: list all reservations."""
    if path is None:
        if release:
            raise InvalidInput("release needs the path", hint="Call with no arguments to list them.")
        return {"reservations": [teamwork.describe_reservation(ctx, one) for one in teamwork.outstanding(ctx).active]}
    if release:
        return {"released": teamwork.release(ctx, path).scope}
    made = teamwork.reserve(ctx, path, _bead(ctx, id), ttl=minutes, takeover_stale=takeover_stale)
    return {"reserved": teamwork.describe_reservation(ctx, made)}


def message(
    ctx: Context,
    to: Annotated[str | None, Field(description="Send to this agent, `role:ROLE` or `broadcast`.")] = None,
    text: Annotated[str, Field(description="What to send. Its first line is the subject.")] = "",
    category: Annotated[
        Literal["INFO", "DECISION", "BLOCKED", "HANDOFF"], Field(description="The last two need an ack.")
    ] = "INFO",
    id: Bead = None,
    ack: Annotated[str | None, Field(description="The id of a message to acknowledge.")] = None,
) -> Json:
    """Write to another agent. With no arguments: read your messages that are new or await your ack."""
    if bool(to) != bool(text.strip()) or (to and ack):
        raise InvalidInput("to and text go together, and without ack", hint="Give both to send, or neither to read.")
    if to:
        sent = teamwork.send(ctx, to, _bead(ctx, id), category, text.strip().splitlines()[0][:120], text)
        return {"sent": [{"id": one.id, "to": one.recipient} for one in sent]}
    if ack:
        return {"acknowledged": teamwork.mark_read(ctx, ack, ack=True).id}
    due = [*teamwork.inbox(ctx, state="unread", limit=_MOST), *teamwork.outstanding(ctx, name=ctx.actor).unacked]
    read = [teamwork.mark_read(ctx, message_id) for message_id in dict.fromkeys(one.id for one in due[:_MOST])]
    return {"messages": [_message_json(one) for one in read]}


def human(
    ctx: Context,
    id: Annotated[str | None, Field(description="The bead; without one, list what waits for a person.")] = None,
    question: Annotated[str, Field(description="What only a person can decide.")] = "",
    answer: Annotated[str, Field(description="The user's answer, in their words. It frees the bead.")] = "",
) -> Json:
    """Set a bead aside until a person answers your question, or pass on the answer that the user gave you."""
    if bool(id) != (bool(question) != bool(answer)) or (question and answer):
        raise InvalidInput("an id goes with either question or answer", hint="Give one of them, or nothing to list.")
    if id:
        return row_json(asking.respond(ctx, id, answer) if answer else asking.ask(ctx, id, question))
    found = asking.waiting(ctx)
    rows = [row_json(one.bead) | filled({"reason": clipped(one.reason), "branch": one.branch}) for one in found[:_MOST]]
    return {"waiting": rows, "total": len(found)}


def gate(
    ctx: Context,
    blocks: Annotated[str | None, Field(description="The bead that is to wait.")] = None,
    type: Annotated[Literal["human", "timer", "gh:pr", "gh:run"], Field(description="What it waits for.")] = "human",
    await_id: Annotated[str, Field(description="The number of the pull request or CI run.")] = "",
    timeout: Annotated[str, Field(description="As in 30m or 2h: a timer's length, or when to give up.")] = "",
    reason: Annotated[str, Field(description="Why it waits, or why the wait is over.")] = "",
    resolve: Annotated[str | None, Field(description="The id of a gate to end by hand.")] = None,
) -> Json:
    """Hold a bead back until a merge, a CI run or a time. With no arguments: end the waits that are over."""
    if (blocks and resolve) or (not blocks and (await_id or timeout or type != "human")):
        raise InvalidInput("a new gate needs blocks, and no resolve", hint="Make one call for each.")
    if blocks:
        wait = waiting.create(ctx, blocks, type, await_id=await_id, timeout=timeout, reason=reason)
        return {"id": wait.bead.id, "gate": wait_line(wait, ctx.now())}
    if resolve:
        freed, lines = waiting.resolve(ctx, resolve, reason).unblocked, []
    else:
        checked = waiting.check(ctx)
        freed, lines = checked.unblocked, [finding_line(one, dry_run=False) for one in checked.findings]
    still_open = [wait_line(wait, ctx.now()) for wait in waiting.listed(ctx, limit=_MOST)]
    return {"open": still_open} | filled({"checked": lines[:_MOST], "unblocked": [*map(row_json, freed[:_MOST])]})


def _bead(ctx: Context, given: str | None) -> str:
    if bead_id := teamwork.bead_meant(ctx, given) if given else opening.bead_in_hand(ctx):
        return bead_id
    raise InvalidInput("no bead was named, and you hold none", hint="Give `id`.")


def _message_json(one: teamwork.Message) -> Json:
    text = one.body if one.body.lstrip().startswith(one.subject) else f"{one.subject}\n{one.body}"
    fields = {"id": one.id, "from": one.sender, "bead": one.bead, "category": one.category, "text": text}
    return fields | filled({"needs_ack": one.requires_ack})
