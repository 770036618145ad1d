"""Agents, reservations and messages, as text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypedDict

from bd.agents import liveness
from bd.api.teamwork import HandedOff, Message, Outstanding, Profile, Reservation, shown_time
from bd.model.vocabulary import Time
from bd.text.display import one_line
from bd.text.times import describe_span

UNSHARED = "Other clones see it after `bd sync`."


class ClassicAgent(TypedDict):
    """An agent as upstream shows it."""

    id: str
    title: str
    agent_state: str
    last_activity: Time | None
    hook_bead: str | None
    role_bead: str | None
    role_type: str | None
    rig: str | None


class OutstandingCounts(TypedDict):
    active: int
    released: int
    expired: int
    unacked_required_messages: int


class OutstandingJson(TypedDict):
    reservations: list[Reservation]
    unacked_required_messages: list[Message]
    summary: OutstandingCounts


def classic_json(profile: Profile, slots: dict[str, str | None]) -> ClassicAgent:
    return {
        "id": profile.bead.id if profile.bead else profile.name,
        "title": profile.upstream("title") or f"Agent: {profile.display_name}",
        "agent_state": profile.state,
        "last_activity": shown_time(profile.last_seen),
        "hook_bead": slots["hook"],
        "role_bead": slots["role"],
        "role_type": profile.upstream("role_type") or profile.role or None,
        "rig": profile.upstream("rig") or None,
    }


def outstanding_json(found: Outstanding) -> OutstandingJson:
    active, expired, unacked = found
    counts = OutstandingCounts(
        active=len(active), released=0, expired=len(expired), unacked_required_messages=len(unacked)
    )
    return {"reservations": active, "unacked_required_messages": unacked, "summary": counts}


def agent_lines(profile: Profile, now: int) -> Iterator[str]:
    span = describe_span(profile.silence)
    about = [text for text in (profile.display_name, profile.role) if text not in ("", profile.name)]
    heading = profile.name + (f" ({', '.join(about)})" if about else "")
    seen = f"seen {span} ago" if profile.liveness == "active" else f"QUIET for {span}"
    yield f"{one_line(heading, 100)}  {one_line(profile.state, 20)}, {seen}"
    for bead in profile.held:
        if claim := bead.claim:
            left = profile.lease_ends[bead.id] - now
            lease = f"lease ends in {describe_span(left)}" if left > 0 else f"lease ran out {describe_span(-left)} ago"
            # One name may be at work in one checkout and dead in another.
            if profile.liveness == "active" and (silence := claim.lease - left) >= liveness.ACTIVE_FOR:
                lease = f"quiet there for {describe_span(silence)}, {lease}"
            yield f"  holds {bead.id} {one_line(bead.title, 60)} ({claim.state}, {lease})"
            if left <= 0:
                yield f"    take it over: bd update {bead.id} --claim --takeover"
    for one in profile.reserved:
        yield "  " + one_line(f"reserves {one.scope} for {one.bead} ({describe_span(one.expires - now)} left)")


def message_row(message: Message, now: int) -> str:
    state = f"{message.state}, needs ack" if message.requires_ack and message.state != "acked" else message.state
    route = f"{message.sender} to {message.recipient} on {message.bead}"
    age = describe_span(now - message.created)
    return one_line(f"{message.id} [{state}] {message.category} {route}, {age} ago: {one_line(message.subject, 100)}")


def message_lines(message: Message, now: int) -> list[str]:
    long_subject = [message.subject] if one_line(message.subject, 100) != message.subject else []
    owed = message.requires_ack and message.state != "acked"
    closing = ["", f"Acknowledge it with `bd agent ack {message.id}`."] if owed else []
    return [message_row(message, now), "", *long_subject, message.body, *closing]


def handed_off_lines(done: HandedOff) -> list[str]:
    lines = [f"✓ Handed off {done.bead.id}, which is now {done.bead.status}"]
    lines += [f"Released {', '.join(done.released)}"] if done.released else []
    return lines + [f"Sent {message.id} to {message.recipient}" for message in done.messages]
