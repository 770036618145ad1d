"""What beads are waiting for, in words."""

from __future__ import annotations

from collections.abc import Sequence

from bd.model.wait import Finding, Wait
from bd.text.display import counted, one_line
from bd.text.times import describe_span
from bd.views.words import named_ids

_MARKS = {"resolved": "✓", "pending": "○", "escalated": "!", "error": "✗"}


def awaited(wait: Wait, now: int) -> str:
    """`pull request 12`, `a person` or `a timer with 2h to go`."""
    if wait.kind == "timer" and wait.ends is not None:
        return f"a timer with {describe_span(wait.ends - now)} to go" if wait.ends > now else "a timer that has run out"
    name = {"human": "a person", "gh:pr": "pull request", "gh:run": "CI run"}.get(wait.kind, wait.kind)
    return one_line(f"{name} {wait.target}", 120).strip() + (", overdue" if wait.has_run_out(now) else "")


def wait_line(wait: Wait, now: int) -> str:
    bead = wait.bead
    if bead.status == "closed":
        return f"{bead.id} [closed] {one_line(bead.title, 60)} ({one_line(bead.close_reason, 100)})"
    held = f"{named_ids(wait.holds)} {'waits' if len(wait.holds) == 1 else 'wait'}" if wait.holds else "nothing waits"
    return f"{bead.id}: {held} for {awaited(wait, now)}" + (f" ({one_line(wait.reason, 100)})" if wait.reason else "")


def finding_line(found: Finding, *, dry_run: bool) -> str:
    outcome = "would be resolved" if dry_run and found.outcome == "resolved" else found.outcome
    return f"{_MARKS[found.outcome]} {found.wait.bead.id}: {outcome}: {one_line(found.detail)}"


def check_advice(waits: Sequence[Wait], now: int, *, is_idle: bool) -> list[str]:
    """A read closes no gate, so it says when `bd gate check` would, or with nothing else to do, might."""
    holding = [wait for wait in waits if wait.holds]
    if due := [bead for wait in holding if wait.kind == "timer" and wait.has_run_out(now) for bead in wait.holds]:
        return [f"The timer on {named_ids(due)} has run out; `bd gate check` ends the wait."]
    if is_idle and (remote := [wait for wait in holding if wait.kind.startswith("gh:")]):
        return [f"Work waits for GitHub at {counted(len(remote), 'gate')}; `bd gate check` asks how they stand."]
    return []
