"""Why each bead is ready or blocked, in upstream's shape."""

from collections.abc import Iterator
from typing import NotRequired, TypedDict

from bd.api.overview import Explanation
from bd.model.bead import Bead, Page
from bd.model.shapes import Issue, Row
from bd.text.display import counted
from bd.views.words import loop_text, named_ids, row


class WhyReady(Row):
    reason: str
    resolved_blockers: list[str]


class Blocker(TypedDict):
    id: str
    title: str
    status: str
    priority: int


class WhyBlocked(Issue):
    blocked_by: list[Blocker]
    blocked_by_count: int


class Totals(TypedDict):
    total_ready: int
    total_blocked: int
    cycle_count: int


class ExplanationJson(TypedDict):
    ready: list[WhyReady]
    blocked: list[WhyBlocked]
    cycles: NotRequired[list[list[str]]]
    summary: Totals


def _reason(found: Explanation, bead: Bead) -> str:
    resolved = found.resolved[bead.id]
    return f"{counted(len(resolved), 'blocker')} resolved" if resolved else "no blocking dependencies"


def _why_blocked(bead: Bead, others: list[Bead]) -> WhyBlocked:
    blockers = [Blocker(id=one.id, title=one.title, status=one.status, priority=one.priority) for one in others]
    return {**bead.to_json(), "blocked_by": blockers, "blocked_by_count": len(blockers)}


def explanation_json(found: Explanation, ready_rows: list[Row]) -> ExplanationJson:
    shown: ExplanationJson = {
        "ready": [
            {**issue, "reason": _reason(found, bead), "resolved_blockers": found.resolved[bead.id]}
            for bead, issue in zip(found.ready, ready_rows, strict=True)
        ],
        "blocked": [_why_blocked(bead, found.blockers[bead.id]) for bead in found.blocked],
        "summary": Totals(
            total_ready=found.ready.total, total_blocked=found.blocked.total, cycle_count=len(found.cycles)
        ),
    }
    if found.cycles:
        shown["cycles"] = found.cycles
    return shown


def explanation_lines(found: Explanation) -> Iterator[str]:
    yield _heading("Ready", found.ready)
    for bead in found.ready:
        yield f"  {row(bead)}"
        yield f"    {_reason(found, bead)}: {named_ids(found.resolved[bead.id])}".rstrip(": ")
    yield _heading("Blocked", found.blocked)
    for bead in found.blocked:
        yield f"  {row(bead)}"
        for other in found.blockers[bead.id]:
            yield f"    {'its parent is blocked:' if other.id == bead.parent else 'waits for'} {row(other)}"
    yield from (f"Cycle: {loop_text(loop)}" for loop in found.cycles)


def _heading(name: str, page: Page) -> str:
    return (
        f"{name} ({len(page):,} of {page.total:,}; pass --limit 0 for all)"
        if page.total > len(page)
        else f"{name} ({page.total:,})"
    )
