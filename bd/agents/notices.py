"""What an agent should hear before it picks work: handoffs, messages, and what it has lost."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from bd.text.display import counted, one_line
from bd.tracker import leases

if TYPE_CHECKING:
    from bd.tracker.context import Context

_MOST_SHOWN = 5
_MOST_LOOKED_AT = 100  # messages, so that a neglected inbox does not slow `bd ready` down


class Notice(NamedTuple):
    """`kind` is handoff, message, lost-claim or lost-reservation. `command` is the next step."""

    kind: str
    bead: str
    text: str
    command: str

    @property
    def line(self) -> str:
        return f"{one_line(self.text)}. Run `{self.command}`."


def notices(ctx: "Context") -> list[Notice]:
    found = [
        Notice("lost-claim", bead.id, _capitalised(leases.describe_loss(bead, claim)), f"bd show {bead.id}")
        for bead, claim in leases.lost_claims(ctx)
    ]
    # Most trackers have neither kind of record, and `bd ready` should not pay for loading their code.
    if ctx.records.exists("reservation"):
        found += _lost_reservations(ctx)
    if ctx.records.exists("message"):
        found += _mail(ctx)
    return found


def _capitalised(text: str) -> str:
    """`str.capitalize` would put the names in it in lower case."""
    return text[:1].upper() + text[1:]


def _lost_reservations(ctx: "Context") -> Iterator[Notice]:
    from bd.agents import reservations

    for mine, winner in reservations.lost(ctx):
        text = f"You lost your reservation of {mine.scope}: {reservations.describe(ctx, winner)}"
        yield Notice("lost-reservation", mine.bead, text, "bd agent status")


def _mail(ctx: "Context") -> Iterator[Notice]:
    from bd.agents import messages

    urgent = messages.awaiting_ack(ctx, _MOST_LOOKED_AT)
    beads = ctx.beads.load({message.bead for message in urgent if message.category == "HANDOFF"})
    # A handoff has done its job once anyone has picked the bead up.
    taken = {bead.id for bead in beads if bead.status == "closed"}
    claimed = {bead.id: bead.claim.since for bead in beads if bead.claim}
    spent = [
        one
        for one in urgent
        if one.category == "HANDOFF" and (one.bead in taken or claimed.get(one.bead, 0) > one.created)
    ]
    shown = [one for one in urgent if one not in spent][:_MOST_SHOWN]
    for one in shown:
        command = f"bd agent {'read' if one.state == 'unread' else 'ack'} {one.id}"
        subject = one_line(one.subject, 80).rstrip(".")
        if one.category == "HANDOFF":
            yield Notice("handoff", one.bead, f"{one.sender} handed you {one.bead}: {subject}", command)
        else:
            yield Notice("message", one.bead, f"{one.sender} is blocked on {one.bead}: {subject}", command)
    if rest := messages.count_pending(ctx) - len(spent) - len(shown):
        yield Notice(
            "message", "", f"You have {counted(rest, 'more message' if shown else 'message')}", "bd agent inbox"
        )


def bb_commands(env: Mapping[str, str]) -> list[str]:
    """How BeadBoard's commands map to ours, for an agent that has `bb` and may reach for it."""
    endings = env.get("PATHEXT", ".EXE;.CMD;.BAT").split(";") if os.name == "nt" else [""]
    paths = (os.path.join(d, f"bb{end}") for d in env.get("PATH", "").split(os.pathsep) if d for end in endings)
    if not any(os.path.isfile(path) and os.access(path, os.X_OK) for path in paths):
        return []
    return [
        "`bb` is on PATH, but its reservations and mail stay on this machine, unseen by bd. Use `bd agent` instead:",
        "  bb agent register|list|show|reserve|release|status|send|inbox|read|ack -> bd agent ..., with the same flags",
        "  bb agent activity-lease -> bd agent heartbeat (any bd command does as much)",
    ]
