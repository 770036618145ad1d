"""A memory, and how it is read from a shared record."""

import re
from typing import NamedTuple, TypedDict, cast

from bd.model.record import Record
from bd.text.display import one_line
from bd.text.times import format_time

SPACE = "memory"
RETIRED = "retired_memory"  # digests of texts forgotten or replaced, which append-only files still hold
KINDS = ("fix", "trap", "decision", "convention")
NOTE = "note"  # the kind of a memory that was given none


class MemoryJson(TypedDict):
    key: str
    kind: str
    value: str
    symptom: str
    root_cause: str
    fix: str
    later_fix: str
    source: str
    date: str
    recurrences: int
    seen_in: list[str]


class Memory(NamedTuple):
    """`source` is a bead or `file:line`. `errors` are the messages that a fix cures."""

    key: str
    value: str
    kind: str = NOTE
    source: str = ""
    date: str = ""
    symptom: str = ""
    root_cause: str = ""
    fix: str = ""
    errors: tuple[str, ...] = ()
    recurrences: int = 0
    seen_in: tuple[str, ...] = ()  # the beads in which it came back
    days: tuple[str, ...] = ()  # each agent and day on which a gate met it
    later_fix: str = ""
    in_ledger: bool = True

    def to_json(self) -> MemoryJson:
        shown = {name: getattr(self, name) for name in MemoryJson.__annotations__}
        return cast("MemoryJson", shown | {"seen_in": list(self.seen_in)})


def from_record(record: Record) -> Memory:
    def text(name: str) -> str:
        return str(record.fields.get(name) or "")

    beads = dict.fromkeys(str(entry["bead"]) for entry in record.entries if entry.get("bead"))
    occasions = {str(entry["occasion"]) for entry in record.entries if entry.get("occasion")}
    days = {str(entry["day"]) for entry in record.entries if entry.get("day")}
    # A failure seen first without a bead and then with one is one recurrence.
    occasions |= days - {entry.get("day") for entry in record.entries if entry.get("bead")}
    fixes = [f"{entry['fix']} ({entry.get('bead')})" for entry in record.entries if entry.get("fix")]
    errors, earlier = record.fields.get("errors"), record.fields.get("earlier_recurrences")
    return Memory(
        key=record.key,
        value=text("value"),
        kind=text("kind") or NOTE,
        source=text("source"),
        date=format_time(record.created)[:10] if record.created else "",
        symptom=text("symptom"),
        root_cause=text("root_cause"),
        fix=text("fix"),
        errors=tuple(map(str, errors)) if isinstance(errors, list) else (),
        recurrences=len(beads) + len(occasions) + (earlier if isinstance(earlier, int) else 0),
        seen_in=tuple(beads),
        days=tuple(sorted(days)),
        later_fix=fixes[-1] if fixes else "",
    )


def without_colours(text: str) -> str:
    """Text copied from a terminal or a CI log often keeps its colour codes."""
    return re.sub(r"\x1b\[[0-9;]*[mK]", "", text) if "\x1b" in text else text


def digest(text: str) -> str:
    """Equal for texts that differ only in case, accents, spacing, an opening dash or a final full stop."""
    from hashlib import sha256

    from bd.text.words import fold

    return sha256(fold(one_line(text)).rstrip(".").lstrip(" :–—-").encode(errors="replace")).hexdigest()[:16]


def default_key(text: str) -> str:
    """Upstream's slug. Where that would drop most of the text, as in Russian, a digest keeps keys apart."""
    head = text[:1000].lower()
    parts = "".join(c if c.isascii() and c.isalnum() else " " for c in head).split()
    slug = "-".join(parts[:8])[:60].rstrip("-")
    if slug and 2 * sum(map(len, parts)) >= sum(map(str.isalnum, head)):
        return slug
    return f"{slug[:51].rstrip('-') or 'memory'}-{digest(text)[:8]}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
