"""A bead in short: as a link, and as a card. Times are in milliseconds, so that the script can keep them current."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.model.attempts import HUMAN, last_attempt
from bd.model.delivery import recorded
from bd.model.wait import Wait
from bd.text.display import one_line
from bd.text.jsonl import Json
from bd.text.times import parse_time
from bd.views.waits import awaited
from bd.views.words import state_of

if TYPE_CHECKING:
    from bd.api.holding import Holding
    from bd.api.overview import Card
    from bd.model.bead import Bead


def moment(time: str | int | None) -> int | None:
    """None for what is no time, as a comment from another tool may have."""
    try:
        return (parse_time(time) if isinstance(time, str) else time) // 1000 if time else None
    except ValueError:
        return None


def filled(**parts: object) -> Json:
    return {name: value for name, value in parts.items() if value}


def link(bead: Bead) -> Json:
    """A bead that waits for another reads as blocked, whatever its stored status."""
    state = state_of(bead)
    status = "blocked" if state == "blocked" and bead.status == "open" else bead.status.replace("_", " ")
    shown = {"id": bead.id, "title": one_line(bead.title), "state": state, "status": status, "priority": bead.priority}
    return shown | filled(wait=bead.issue_type == "gate" and state != "closed" and _wait(Wait(bead)))


def _wait(wait: Wait) -> Json:
    """The script adds how much time is left."""
    return {"what": "a timer" if wait.kind == "timer" else awaited(wait, 0), "ends": moment(wait.ends)}


def holder(held: Holding) -> Json:
    times = {"since": moment(held.since), "seen": moment(held.last_seen), "lease": moment(held.lease_end)}
    last = last_attempt(held.bead)
    attempt = held.attempt and f"attempt {held.attempt}" + (f" of {last.most}" if last and last.most else "")
    return {"name": held.name, "condition": held.condition, "attempt": attempt, **times}


def card(shown: Card) -> Json:
    bead, standing = shown.bead, shown.standing
    is_closed = bead.status == "closed"
    return link(bead) | filled(
        type=bead.issue_type,
        assignee=bead.assignee,
        holder=shown.holding and holder(shown.holding),
        mode=standing and standing.mode,
        evidence=standing and [[item.name, item.state] for item in standing.items if item.state != "n/a"],
        blockers=[link(blocker) for blocker in shown.blockers],
        asks=HUMAN in bead.labels and not is_closed,
        until=not is_closed and moment(bead.record.get("defer_until")),
        verdict=bead.verdict,
        doubts=is_closed and len(bead.doubts),
        approvedBy=bead.approved_by,
        landed=is_closed and recorded(bead, "landed") is not None,
        closed=is_closed and moment(bead.closed_at),
    )
