"""Worktrees and landings, as text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bd.text.display import counted, one_line
from bd.views.words import row

if TYPE_CHECKING:
    from bd.api.delivering import Landed, Outcome
    from bd.api.worktrees import Listed, Started, Tidied

_WORDS = {
    "landed": "✓ Landed",
    "already_landed": "✓ Already landed:",
    "proposed": "✓ Proposed",
    "would_land": "Would land",
    "reopened": "✗ Reopened",
    "needs_review": "○ Waits for review:",
    "waiting": "○ Waits:",
    "target_red": "○ Waits:",
    "elsewhere": "○ Not here:",
    "no_code": "○ Nothing to land:",
    "refused": "✗ Not landed:",
}


def started_lines(started: Started) -> list[str]:
    place, bead_id = started.worktree, started.briefing.bead.id
    return [
        f"Worktree: {place['path']} (branch {place['branch']}, slot {place['slot']})",
        f"Work there. All worktrees share one stash, so commit instead. After the close: bd land {bead_id}",
        *(f"Warning: {notice}" for notice in started.notices),
    ]


def outcome_lines(outcome: Outcome) -> list[str]:
    place = f" as {outcome.commit[:10]}" if outcome.commit else f" in {outcome.url}" if outcome.url else ""
    return [
        f"{_WORDS[outcome.status]} {outcome.id} {one_line(outcome.title, 60)}{place}",
        *(f"  {line}" for line in outcome.reason.splitlines()),
    ]


def landed_lines(landed: Landed) -> Iterator[str]:
    """What follows the line for each bead."""
    if not landed.beads:
        yield "Nothing waits to land."
    if landed.red_target:
        yield f"{landed.target} is red by itself. A bead that mends it can land:"
        yield from (f"  {line}" for line in landed.red_target.splitlines())
    if count := sum(outcome.status == "landed" for outcome in landed.beads):
        where = f"the local {landed.target}. Nothing was pushed" if landed.local else f"{landed.target} on the remote"
        yield f"{counted(count, 'bead')} went to {where}."
    yield from map(tidied_line, landed.worktrees)
    if landed.ready:
        yield "Now ready:"
        yield from (f"  {row(bead)}" for bead in landed.ready[:20])


def tidied_line(tidied: Tidied) -> str:
    if tidied.kept:
        return f"Kept {tidied.path}: {tidied.kept}"
    return f"Removed {tidied.path}" + (f"; its files are saved as {tidied.saved}" if tidied.saved else "")


def worktree_line(tree: Listed) -> str:
    remarks = [tree.get("bead", ""), "main checkout" if tree["is_main"] else tree.get("keep") or "can be removed"]
    return f"{tree['path']} [{tree['branch'] or 'detached'}] {': '.join(filter(None, remarks))}"
