"""What an agent reads when it starts or has lost its context. The most needed comes first, as hosts cut long output."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from bd.model.vocabulary import MODE_NOTE
from bd.text.display import counted, one_line, plain

if TYPE_CHECKING:
    from bd.api.bearings import Bearings
    from bd.learning.memory import Memory
    from bd.model.bead import Page

# In bytes of UTF-8, so that it also holds for hosts that count characters or UTF-16 units.
LIMIT = 8000

LAWS = (
    "bd is the source of truth. Change beads through `bd`, never by editing .beads/log/ or a JSONL file.",
    "Evidence before assertions. Say that work is done only once `bd close` has accepted its proof.",
    'First principles. Find the cause; "best practice" is not a reason.',
)
_LOOP = (
    '- `bd route "REQUEST" --start` files, claims and briefs new work; `bd start [ID]` takes existing work.',
    '- `bd note ID "TEXT"` as you go. `--kind finding|root-cause|fix|rationale` makes a note evidence.',
    '- `bd verify ID` runs the gates, and `bd close ID --reason "..."` closes once all evidence is in.',
    "- Beside other agents: `bd start ID --worktree`, work and close there, then `bd land ID` puts it on main.",
    '- `bd create "TITLE" --deps discovered-from:ID` files what you find on the way.',
    "- `bd gate create --blocks ID --type gh:pr|gh:run|timer` holds a bead back until a merge, a CI run or a time.",
    '- `bd remember "LESSON"` keeps what the next agent should know; `bd search WORDS` finds earlier work.',
    '- `bd human ID "QUESTION"` sets a bead aside for a person, when only they can decide.',
    '- `bd handoff ID --next "..."` gives up unfinished work. `bd check` says what is left before you stop.',
)
_SYNC = "- `bd sync` shares beads with other clones, on a branch of their own. It leaves your code alone."
_NEWS_BYTES = 2000


def prime_text(found: Bearings) -> str:
    page = _Page()
    if found.own_text:
        page.add(_claim_lines(found) if found.held else [])
        kept_free = _NEWS_BYTES if found.news or found.memories else 0
        page.add([_clip(plain(found.own_text), page.room - kept_free, "… (the rest is in .beads/PRIME.md)")])
    else:
        page.add([*(_claim_lines(found) if found.held else _idle_lines(found)), "", *_law_lines()])
    page.add_some("## For your attention", [f"- {_brief(line, 300)}" for line in found.news], _NEWS_BYTES)
    if found.ready is not None:
        page.add(_loop_lines(found.advise_sync))
        _add_ready(page, found.ready)
    if found.waits:
        _add_waits(page, found)
    _add_memories(page, found.memories, found.memory_count)
    return page.text()


def guide_text(*, advise_sync: bool) -> str:
    """The part that never goes out of date, as a start for `.beads/PRIME.md`."""
    return "\n".join([*_law_lines(), "", *_loop_lines(advise_sync)])


def memories_text(memories: list[Memory], total: int) -> str:
    _add_memories(page := _Page(), memories, total)
    return page.text()


class _Page:
    """Sections, with a blank line between them, within `LIMIT`."""

    def __init__(self) -> None:
        self._sections: list[str] = []
        self.room = LIMIT - 1

    def add(self, lines: Iterable[str]) -> None:
        if section := "\n".join(lines):
            self._sections.append(section)
            self.room -= _size(section) + 2

    def add_some(self, heading: str, lines: Sequence[str], most: int, total: int = 0, command: str = "") -> None:
        """As many lines as fit in `most` bytes, then a count of the rest of `total`."""
        room = min(most, self.room) - _size(heading) - 60
        fitting = []
        for line in lines:
            if (room := room - _size(line) - 1) < 0:
                break
            fitting.append(line)
        if rest := max(total, len(lines)) - len(fitting):
            fitting.append(f"… and {rest:,} more" + (f": `{command}`" if command else ""))
        if lines and _size("\n".join([heading, *fitting])) <= self.room:
            self.add([heading, *fitting])

    def text(self) -> str:
        return "\n\n".join(self._sections)


def _size(text: str) -> int:
    return len(text.encode(errors="backslashreplace"))


def _clip(text: str, size: int, mark: str = "…") -> str:
    if _size(text) <= size:
        return text
    return text.encode(errors="backslashreplace")[: size - _size(mark)].decode(errors="ignore").rstrip() + mark


def _brief(text: str, size: int) -> str:
    return _clip(one_line(text, size), size)


def _law_lines() -> list[str]:
    return ["## Iron laws", *(f"{number}. {law}" for number, law in enumerate(LAWS, start=1))]


def _loop_lines(advise_sync: bool) -> list[str]:
    return ["## The loop", *_LOOP, *([_SYNC] if advise_sync else [])]


def _claim_lines(found: Bearings) -> list[str]:
    """The sizes here and the laws add up to less than 2 KB."""
    held, bead = found.held, found.held[0]
    if due := found.standing:
        mode, command = due.mode, due.next_command
        owed = "; ".join(f"{item.name} ({_brief(item.detail, 50)})" for item in due.missing) or "none"
        if _size(owed) > 300:
            owed = ", ".join(item.name for item in due.missing)
    else:
        mode, command, owed = None, f"bd show {bead.id}", f"unknown, because {found.unreadable_mode}"
    notes = [note.text for note in bead.note_entries if note.kind != MODE_NOTE]
    notes = notes or [comment["text"] for comment in bead.comments] or [bead.notes[-500:]]
    others = [other.id for other in held[1:]]
    lines = [
        "# bd: your work",
        f"You hold {_brief(bead.id, 80)}{f' ({_brief(mode, 20)})' if mode else ''}: {_brief(bead.title, 200)}",
        f"Last note: {_brief(notes[-1], 550) or 'none yet'}",
        f"Evidence owed: {_brief(owed, 300)}",
        f"Next: {_brief(command, 200)}",
        "`bd start ID` repeats the whole briefing.",
    ]
    if others:
        lines.append(f"You also hold {counted(len(others), 'bead')}: {_brief(', '.join(others), 120)}")
    return lines


def _idle_lines(found: Bearings) -> list[str]:
    lines = ["# bd: your work", f"You ({_brief(found.actor, 60)}) hold no bead."]
    if found.claimed_here:
        claims = _brief(", ".join(f"{bead} by {name}" for name, bead in found.claimed_here.items()), 400)
        lines.append(f"Claimed in this checkout: {claims}. If one is yours, run `bd --actor NAME prime`.")
    if left := [bead for bead, has_ended in found.other_sessions.items() if has_ended]:
        lines.append(f"Earlier sessions here left {_brief(', '.join(left), 200)}. `bd start ID` takes one up.")
    if busy := [bead for bead, has_ended in found.other_sessions.items() if not has_ended]:
        lines.append(
            f"Another session here holds {_brief(', '.join(busy), 200)}. Only if the user says that it has stopped,"
            " take over with `bd update ID --claim --force`."
        )
    return [*lines, 'Next: bd route "REQUEST" --start for new work, or bd start for the best ready bead']


def _add_ready(page: _Page, ready: Page) -> None:
    rows = [f"- {_brief(f'{bead.id} P{bead.priority} {bead.issue_type}: {bead.title}', 140)}" for bead in ready]
    page.add_some("## Ready", rows or ["Nothing is ready."], 1400, ready.total, "bd ready")


def _add_waits(page: _Page, found: Bearings) -> None:
    from bd.views.waits import wait_line

    rows = [f"- {_brief(wait_line(wait, found.now), 200)}" for wait in found.waits]
    page.add_some("## Waiting (`bd gate check` ends the waits that are over)", rows, 700, command="bd gate list")


def _add_memories(page: _Page, memories: list[Memory], total: int) -> None:
    rows = [f"- [{_brief(memory.key, 60)}] {_brief(memory.value, 400)}" for memory in memories]
    page.add_some("## Memories", rows, LIMIT, total, "bd memories WORDS")
