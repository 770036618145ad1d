"""What an agent says as it gives a bead up."""

from typing import Required, TypedDict, cast

from bd.model.bead import Bead, Note
from bd.model.vocabulary import HANDOFF_NOTE, Time

PARTS = ("learned", "decided", "incomplete", "blocked", "next")


class Said(TypedDict, total=False):
    learned: str
    decided: str
    incomplete: str
    blocked: str
    next: str
    to: str


class Handoff(Said, total=False):
    """As recorded. A plain note that begins with "Handoff" is one too, and has its text under `note`."""

    kind: Required[str]
    actor: Required[str]
    at: Required[Time]
    note: str


def handoff_text(said: Said, sender: str) -> list[str]:
    """The lines that are stored as a note, for readers who see only notes."""
    lines = [f"Handoff from {sender} to {said['to']}:" if said.get("to") else f"Handoff from {sender}:"]
    lines += [f"  {line}" for line in str(said.get("note", "")).splitlines()]
    for name in PARTS:
        if text := said.get(name):
            first, *rest = str(text).split("\n")
            lines += [f"  {name.capitalize()}: {first}", *(f"    {line}" for line in rest)]
    return lines


def latest_handoff(bead: Bead) -> Handoff | None:
    """The last one, until the bead is closed."""
    if bead.status == "closed":
        return None
    note = next((note for note in reversed(bead.fresh_notes) if _is_handoff(note)), None)
    if note and note.kind != HANDOFF_NOTE:
        return {"kind": HANDOFF_NOTE, "actor": note.actor, "at": note.at, "note": note.text}
    facts = bead.facts(HANDOFF_NOTE, fresh=True)
    return cast("Handoff", facts[-1]) if facts else None


def notes_beside_handoff(bead: Bead, latest: int = 0) -> list[Note]:
    """The bead's notes, or the `latest` so many, less the one that its last handoff repeats."""
    handoff, notes = latest_handoff(bead), bead.note_entries[-latest:]
    return [note for note in notes if not (handoff and note.at == handoff["at"] and _is_handoff(note))]


def _is_handoff(note: Note) -> bool:
    if note.kind:
        return note.kind == HANDOFF_NOTE
    opening = note.text.lstrip()[:9].lower().replace("hand-off", "handoff")
    return opening.startswith("handoff") and not opening[7:8].isalnum()
