"""What a failing gate does with memory: recall the fix, and count that the error came back."""

from __future__ import annotations

from bd.learning.library import Library
from bd.learning.recall import Recalled
from bd.learning.remembering import stage_recurrence
from bd.text.times import format_time
from bd.tracker.transaction import Transaction


def came_back(found: list[Recalled], bead_id: str | None) -> list[str]:
    """The keys of the memories whose very error this is."""
    return [memory.key for memory, matched, _ in found if matched == "signature" and memory.source != bead_id]


def stage_recurrences(tx: Transaction, keys: list[str], bead_id: str | None) -> list[str]:
    """The same error counts once per bead, or else per agent and day. Returns the keys that were counted."""
    day = f"{tx.actor} {format_time(tx.now())[:10]}"
    occasion = {"day": day, "bead": bead_id} if bead_id else {"day": day}
    counted = []
    for memory in filter(None, map(Library(tx).get, keys)):
        if bead_id not in memory.seen_in and (bead_id or day not in memory.days):
            stage_recurrence(tx.change, memory, **occasion)
            counted.append(memory.key)
    return counted
