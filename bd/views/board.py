"""The board: what is ready, in progress, blocked and recently done."""

from __future__ import annotations

from typing import TYPE_CHECKING, NotRequired, TypedDict, cast

from bd.api.overview import Board, Card
from bd.model.shapes import ClaimJson
from bd.model.vocabulary import Time
from bd.text.display import one_line
from bd.text.times import describe_span, format_time
from bd.views.words import MARKS

if TYPE_CHECKING:
    from bd.workflow.standing import StandingJson

HEADINGS = {"ready": "Ready", "in_progress": "In progress", "blocked": "Blocked", "done": "Done"}
STILL_WATCHING = "Still watching; it carries on once that is mended."

# A phrase, and its tone: ok, failed, missing, n/a, warning or "".
Remark = tuple[str, str]

_VERDICT_TONES = {"verified": "ok", "waived": "warning"}


class CardJson(TypedDict):
    id: str
    title: str
    status: str
    priority: int
    issue_type: str
    assignee: NotRequired[str]
    claim: NotRequired[ClaimJson]
    closed_at: NotRequired[Time]
    verification: NotRequired[str]
    waiver: NotRequired[str]
    lease_ends_at: NotRequired[Time]
    workflow: NotRequired[StandingJson]
    blocked_by: NotRequired[list[str]]


class ColumnJson(TypedDict):
    total: int
    beads: list[CardJson]


class BoardJson(TypedDict):
    """`others` counts the unfinished beads that belong in no column, such as deferred ones."""

    ready: ColumnJson
    in_progress: ColumnJson
    blocked: ColumnJson
    done: ColumnJson
    others: int


def _card_json(card: Card) -> CardJson:
    issue = card.bead.to_json()
    shown = cast("CardJson", {name: value for name, value in issue.items() if name in CardJson.__annotations__})
    if card.lease_end:
        shown["lease_ends_at"] = format_time(card.lease_end)
    if card.standing:
        shown["workflow"] = card.standing.to_json()
    if card.blocked_by:
        shown["blocked_by"] = card.blocked_by
    return shown


def board_json(board: Board) -> BoardJson:
    ready, in_progress, blocked, done = (
        ColumnJson(total=column.total, beads=[*map(_card_json, column.cards)]) for column in board.columns
    )
    return {"ready": ready, "in_progress": in_progress, "blocked": blocked, "done": done, "others": board.others}


def footer(board: Board) -> str:
    return f"Not on the board: {board.others:,} deferred or set aside." if board.others else ""


def remarks(card: Card, now: int) -> list[Remark]:
    """What matters about the bead in its column, besides its evidence."""
    bead = card.bead
    if verdict := bead.verdict:
        closed = bead.instant("closed_at")
        age = [(f"{describe_span(now - closed)} ago", "")] if closed else []
        return [(verdict, _VERDICT_TONES.get(verdict, "")), *age]
    found = [(f"@{one_line(bead.assignee, 24)}", "")] if bead.assignee else []
    if card.standing and card.standing.mode:
        found.append((one_line(card.standing.mode, 24), ""))
    if (held := card.holding) and held.condition != "working" and held.lease_end > now:
        found.append(
            ("stuck" if held.condition == "stuck" else f"silent {describe_span(now - held.last_seen)}", "failed")
        )
    if card.lease_end is not None:
        left = card.lease_end - now
        found.append((f"lease {describe_span(left)}", "") if left > 0 else ("lease expired", "failed"))
    if card.blocked_by:
        first, *others = card.blocked_by
        found.append((f"needs {one_line(first)}" + (f" +{len(others):,}" if others else ""), ""))
    elif bead.status not in ("open", "in_progress"):
        found.append((one_line(bead.status, 24), ""))
    return found


def evidence(card: Card) -> list[Remark]:
    items = card.standing.items if card.standing else []
    return [(f"{MARKS[item.state]} {one_line(item.name, 24)}", item.state) for item in items if item.state != "n/a"]
