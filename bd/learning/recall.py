"""The anti-repetition check: is this already solved, is there a trap here, does a decision bear on it?

It runs on every request, so it only reads, does bounded work, and loads the ranking only if there is a memory to rank.
"""

from collections.abc import Sequence
from typing import NamedTuple

from bd.learning.library import Library
from bd.learning.memory import Memory, MemoryJson, times
from bd.model.bead import Bead
from bd.text.display import one_line
from bd.tracker.context import Context

_HEADINGS = {"fix": "Already solved", "trap": "Known trap", "decision": "Earlier decision", "convention": "Convention"}
_SHOWN_CHARACTERS = 600
_PRIME_POOL = 200


class RecalledJson(MemoryJson):
    matched: str
    score: float


class Recalled(NamedTuple):
    """`matched` is `signature` for the very same error, else `text`."""

    memory: Memory
    matched: str
    score: float

    def to_json(self) -> RecalledJson:
        return {**self.memory.to_json(), "matched": self.matched, "score": round(self.score, 2)}


def recall(ctx: Context, text: str, *, limit: int = 3, of_failure: bool = False, skip: str = "") -> list[Recalled]:
    """The memories that fit, best first; usually none. `skip` names a bead whose own memories are left out."""
    library = Library(ctx)
    if library.is_empty():
        return []
    from bd.learning.ranking import Query, rank

    query = Query(text, of_failure=of_failure)
    candidates = [m for m in library.candidates(query) if not (skip and m.source == skip) and library.stands(m)]
    return [Recalled(*found) for found in rank(query, candidates, library.frequency)[:limit]]


def recall_for_bead(ctx: Context, bead: Bead, *, limit: int = 3) -> list[Recalled]:
    """What bears on a bead: on its title, its description, and the cause, fix or rationale noted so far."""
    notes = [note.text for note in bead.note_entries if note.kind in ("root-cause", "fix", "rationale")]
    return recall(ctx, "\n".join((bead.title, bead.description, *notes[-3:])), limit=limit, skip=bead.id)


def relevant_memories(ctx: Context, about: str = "", *, limit: int = 20) -> tuple[list[Memory], int]:
    """For a session's start: those that fit `about`, then the recurring, then the newest; and how many there are."""
    library = Library(ctx)
    fitting = [found.memory for found in recall(ctx, about, limit=limit)] if about.strip() else []
    # A recurrence changes its record, so what keeps coming back stays in the pool. Other fixes await their error.
    pool = library.newest(max(limit, _PRIME_POOL))
    others = sorted(pool, key=lambda memory: (-memory.recurrences, memory.kind == "fix"))
    chosen = list({memory.key: memory for memory in (*fitting, *others)}.values())
    return chosen[:limit], len(chosen) if len(pool) < _PRIME_POOL // 2 else library.count()


def describe(found: Sequence[Recalled]) -> list[str]:
    """Plain lines that give each memory and cite its source."""
    lines = []
    for memory, _, _ in found:
        cited = [memory.source] if memory.source not in ("", memory.key) else []
        cited.append(f"memory {memory.key}")
        if memory.recurrences:
            cited.append(f"recurred {times(memory.recurrences)}")
        heading = f"{_HEADINGS.get(memory.kind, 'Remembered')} ({one_line(', '.join(cited))})"
        lines.append(f"{heading}: {one_line(memory.symptom or memory.value, _SHOWN_CHARACTERS)}")
        details = (("Root cause", memory.root_cause), ("Fix", memory.fix), ("Latest fix", memory.later_fix))
        lines += [f"  {label}: {one_line(text, _SHOWN_CHARACTERS)}" for label, text in details if text]
    return lines
