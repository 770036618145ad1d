"""Short wordings that every view shares. Everyday commands load this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from bd.text.display import one_line
from bd.text.times import parse_time, to_datetime

if TYPE_CHECKING:
    from bd.model.bead import Bead, Page

MARKS = {"ok": "✓", "failed": "✗", "missing": "○", "n/a": "-"}


def status_of(bead: Bead) -> str:
    return f"closed ({bead.verdict})" if bead.verdict in ("waived", "not done") else bead.status


def row(bead: Bead) -> str:
    status = "" if bead.status == "open" else f" [{status_of(bead)}]"
    assignee = f" @{one_line(bead.assignee, 20)}" if bead.assignee and bead.status != "closed" else ""
    return one_line(f"{bead.id} P{bead.priority} {bead.issue_type}{status}{assignee}") + f"  {one_line(bead.title, 60)}"


def titled(verb: str, bead: Bead) -> str:
    """What was done to a bead."""
    return f"✓ {verb} {bead.id} — {one_line(bead.title)}"


def more_text(shown: int, total: int) -> list[str]:
    return [f"Showing {shown:,} of {total:,}; pass --limit 0 for all."] if total > shown else []


def doubt_remark(bead: Bead) -> str:
    """Empty unless its close has doubts that no reviewer has settled."""
    if bead.status != "closed" or not bead.doubts or bead.approved_by:
        return ""
    return f"doubts: {', '.join(dict.fromkeys(doubt['code'] for doubt in bead.doubts))}"


def page_lines(page: Page, remarks: Mapping[str, str], *, long: bool = False) -> list[str]:
    lines = []
    for bead in page:
        remark = remarks.get(bead.id) or doubt_remark(bead)
        lines.append(f"{row(bead)}  ({one_line(remark)})" if remark else row(bead))
        if long:
            lines += [f"    {line}" for line in bead.description.splitlines()]
    return lines


def state_of(bead: Bead) -> str:
    """One of open, in_progress, blocked, closed and other: what decides a bead's colour and symbol."""
    if bead.status in ("closed", "in_progress"):
        return bead.status
    return "blocked" if bead.blocked or bead.status == "blocked" else "open" if bead.status == "open" else "other"


def named_ids(ids: Sequence[str], limit: int = 5) -> str:
    more = f" and {len(ids) - limit:,} more" if len(ids) > limit else ""
    return one_line(", ".join(ids[:limit])) + more


def loop_text(ids: Sequence[str]) -> str:
    return one_line(" -> ".join([*ids, ids[0]] if len(ids) <= 12 else [*ids[:6], "...", *ids[-4:], ids[0]]))


def local(time: str) -> datetime:
    """A stored time in this machine's zone, or in UTC for the years in which that cannot be worked out."""
    moment = to_datetime(parse_time(time))
    try:
        return moment.astimezone()
    except (OverflowError, OSError, ValueError):
        return moment


def local_text(time: str, precision: str = "minutes") -> str:
    """What is not a time, as a comment from another tool may have, is shown as it is."""
    try:
        return local(time).replace(tzinfo=None).isoformat(" ", precision) if time else ""
    except ValueError:
        return one_line(time, 20)
