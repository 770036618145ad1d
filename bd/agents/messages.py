"""Messages between agents. Reading and acknowledging only ever add an entry, so no merge can undo them."""

from typing import Literal, TypedDict

from bd.agents import roster, stored
from bd.errors import InvalidInput, NotFound, Refused
from bd.model.record import Record
from bd.model.values import check_size
from bd.model.vocabulary import Time
from bd.text.jsonl import Json
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction

SPACE = "message"
CATEGORIES = ("HANDOFF", "BLOCKED", "DECISION", "INFO")
STATES = ("unread", "read", "acked")
INBOX_LIMIT = 50

_NEED_ACK = ("HANDOFF", "BLOCKED")
_LIMIT_RANGE = range(1, 501)
# The tag keeps what still needs attention apart from a mailbox that only grows. It changes once, in one direction.
_PENDING, _DONE = "pending:", "done:"


State = Literal["unread", "read", "acked"]


class MessageJson(TypedDict):
    """`category` is HANDOFF, BLOCKED, DECISION or INFO."""

    message_id: str
    thread_id: str
    bead_id: str
    from_agent: str
    to_agent: str
    category: str
    subject: str
    body: str
    state: State
    requires_ack: bool
    created_at: Time
    read_at: Time | None
    acked_at: Time | None


class Message:
    def __init__(self, record: Record) -> None:
        fields = record.fields
        self.key = record.key
        self.id = stored.id_of(record.key)
        self.sender = record.actor
        self.recipient = stored.text(fields, "to")
        self.bead = stored.text(fields, "bead")
        self.thread = stored.text(fields, "thread") or f"bead:{self.bead}"
        self.category = stored.text(fields, "category")
        self.subject = stored.text(fields, "subject")
        self.body = stored.text(fields, "body")
        self.created = record.created
        self.stamp = record.created_stamp
        self.read_at = next((stored.instant(entry, "at") for entry in record.entries), None)
        self.acked_at = next((stored.instant(entry, "at") for entry in record.entries if entry.get("ack")), None)

    @property
    def requires_ack(self) -> bool:
        return self.category in _NEED_ACK

    @property
    def state(self) -> State:
        return "acked" if self.acked_at is not None else "unread" if self.read_at is None else "read"

    def is_due(self, *, ack: bool) -> bool:
        """Whether reading it, or acknowledging it, would be news."""
        return self.state == "unread" or (ack and self.state == "read")

    def to_json(self) -> MessageJson:
        return {
            "message_id": self.id,
            "thread_id": self.thread,
            "bead_id": self.bead,
            "from_agent": self.sender,
            "to_agent": self.recipient,
            "category": self.category,
            "subject": self.subject,
            "body": self.body,
            "state": self.state,
            "requires_ack": self.requires_ack,
            "created_at": stored.shown_time(self.created),
            "read_at": stored.shown_time(self.read_at) if self.read_at else None,
            "acked_at": stored.shown_time(self.acked_at) if self.acked_at else None,
        }


def _newest_first(records: list[Record]) -> list[Message]:
    """A record with no recipient is a receipt whose message has not arrived yet."""
    return sorted((m for m in map(Message, records) if m.recipient), key=lambda one: (-one.stamp, one.key))


def _between(ctx: Context, column: Literal["key", "tag"], start: str) -> list[Message]:
    return _newest_first(ctx.records.starting_with(SPACE, column, start))


def pending(ctx: Context, name: str | None) -> list[Message]:
    """Those that are unread or still need an acknowledgement, for one recipient or for all."""
    if name is None:
        return _between(ctx, "tag", _PENDING)
    return _newest_first(ctx.records.list(SPACE, tag=_PENDING + name))


def count_pending(ctx: Context) -> int:
    return ctx.records.count(SPACE, tag=_PENDING + ctx.actor)


def awaiting_ack(ctx: Context, limit: int) -> list[Message]:
    """This agent's, the newest first."""
    return _newest_first(ctx.records.list_where(SPACE, _PENDING + ctx.actor, "category", _NEED_ACK, limit))


def inbox(
    ctx: Context, *, state: str | None = None, bead: str | None = None, limit: int = INBOX_LIMIT
) -> list[Message]:
    """This agent's messages, the newest first. It marks nothing."""
    if state is not None and (state := state.strip().lower()) not in STATES:
        raise InvalidInput(f"invalid state {state!r}", code="INVALID_STATE", hint="Use unread, read or acked.")
    if limit not in _LIMIT_RANGE:
        raise invalid_limit(limit)
    tags = (_PENDING,) if state == "unread" else (_PENDING, _DONE)
    found = _newest_first([record for tag in tags for record in ctx.records.list(SPACE, tag=tag + ctx.actor)])
    return [one for one in found if state in (None, one.state) and bead in (None, one.bead)][:limit]


def invalid_limit(given: object) -> InvalidInput:
    return InvalidInput(f"invalid --limit {given}", code="INVALID_LIMIT", hint=f"Use 1 to {_LIMIT_RANGE[-1]}.")


def is_group(address: str) -> bool:
    return address == "broadcast" or address.startswith("role:")


def audience(ctx: Context, address: str) -> list[str]:
    """The names that an id, `broadcast` or `role:ROLE` stands for. A group leaves the sender out."""
    if not is_group(address):
        return [roster.require(ctx, address, code="UNKNOWN_RECIPIENT").name]
    role = None if address == "broadcast" else address.removeprefix("role:").strip()
    names = [p.name for p in roster.everyone(ctx) if p.name != ctx.actor and role in (None, p.role or None)]
    if not names:
        hint = "`bd agent list` shows the agents and their roles."
        raise NotFound(f"{address} reaches no other agent", code="UNKNOWN_RECIPIENT", hint=hint)
    return names


def _is_id_character(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character in "_:-")


def stage_copies(tx: Transaction, recipients: list[str], fields: Json) -> list[str]:
    """Add one copy for each recipient, and return their keys."""
    message_id = stored.new_id("msg", tx.now())
    while _between(tx, "key", message_id):
        message_id = stored.new_id("msg", tx.now())
    keys = []
    for name in recipients:
        suffix = "_" + "".join(c if _is_id_character(c) else "-" for c in name) if len(recipients) > 1 else ""
        keys.append(stored.new_key(message_id + suffix))
        tx.change.put(SPACE, keys[-1], {"to": name, **fields}, tag=_PENDING + name)
    roster.stage_introduction(tx)
    return keys


def load(ctx: Context, keys: list[str]) -> list[Message]:
    return [Message(record) for key in keys if (record := ctx.records.get(SPACE, key))]


def stage_message(
    tx: Transaction, to: str, bead: str, category: str, subject: str, body: str, *, thread: str = ""
) -> list[str]:
    recipients = audience(tx, to.strip())
    if not bead.strip():
        raise InvalidInput("a message needs a bead", code="MISSING_BEAD_ID", hint="Name it with --bead.")
    if (kind := category.strip().upper()) not in CATEGORIES:
        hint = f"Use one of: {', '.join(CATEGORIES)}."
        raise InvalidInput(f"invalid category {category!r}", code="INVALID_CATEGORY", hint=hint)
    if not (subject.strip() and body.strip()):
        raise InvalidInput("the subject or the body is empty", code="INVALID_MESSAGE", hint="Give text for both.")
    texts = {"bead": bead, "category": kind, "subject": subject, "body": body, "thread": thread}
    fields = {name: check_size(f"the {name}", text.strip()) for name, text in texts.items() if text.strip()}
    return stage_copies(tx, recipients, fields)


def next_with_id(ctx: Context, message_id: str, *, ack: bool) -> Message:
    """This agent's message. Should two clones have chosen one id, each call takes the next that is still due."""
    message_id = message_id.strip()
    hint = "`bd agent inbox` lists your messages, and `bd sync` fetches new ones."
    if not message_id or not all(map(_is_id_character, message_id)):
        raise InvalidInput(f"invalid message id {message_id[:100]!r}", code="INVALID_MESSAGE_ID", hint=hint)
    if not (found := _between(ctx, "key", f"{message_id}/")):
        raise NotFound(f"message {message_id} not found", code="MESSAGE_NOT_FOUND", hint=hint)
    if not (mine := [one for one in found if one.recipient == ctx.actor]):
        code = "ACK_FORBIDDEN" if ack else "READ_FORBIDDEN"
        raise Refused(f"{message_id} is for {found[0].recipient}, not {ctx.actor}", code=code, hint=hint)
    return next((one for one in mine if one.is_due(ack=ack)), mine[0])


def stage_receipt(tx: Transaction, message: Message, *, ack: bool) -> None:
    tx.change.add_entry(SPACE, message.key, ack=ack)
    if ack or not message.requires_ack:
        tx.change.put(SPACE, message.key, {}, tag=_DONE + tx.actor)
