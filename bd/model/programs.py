"""The three upstream programs: what each accepts, and what each keeps of a line that it imports."""

from __future__ import annotations

from typing import NamedTuple

from bd.errors import InvalidInput
from bd.model.origin import KEY as ORIGIN_KEY
from bd.text.jsonl import Json
from bd.text.times import SECOND, parse_time


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Program(NamedTuple):
    """`types` is None where any will do. A line by this program says nothing by lacking an `unstored` field.

    It takes a `set_once` field when it first imports a bead, and passes over every later value. One that
    `redates` sets `updated_at` to the present when an import changes a bead.
    """

    name: str
    types: frozenset[str] | None
    unstored: frozenset[str]
    set_once: frozenset[str]
    redates: bool = False


COMMON_TYPES = _words("task bug feature epic chore")
_AGENTS = "hook_bead role_bead agent_state last_activity role_type rig"
_GATES = "await_type await_id timeout waiters"
_NEVER_UPDATED = f"spec_id owner created_by due_at defer_until closed_by_session source_system ephemeral {_GATES}"
_CLASSIC_ONLY = f"{_AGENTS} holder creator validations quality_score crystallizes"
_GO_ONLY = "spec_id metadata wisp_type mol_type work_type bonded_from source_formula source_location"

CLASSIC = Program(
    "beads-0.49",
    COMMON_TYPES,
    _words("started_at no_history source_repo"),
    _words(f"{_NEVER_UPDATED} {_AGENTS} estimated_minutes metadata close_reason pinned"),
    redates=True,
)
DOLT = Program(
    "beads-1.0",
    COMMON_TYPES | _words("decision spike story milestone message molecule gate event"),
    _words(f"started_at source_repo {_CLASSIC_ONLY}"),
    _words(f"{_NEVER_UPDATED} pinned"),
)
RUST = Program(
    "br",
    None,
    _words(f"started_at no_history event_kind actor target payload {_GATES} {_CLASSIC_ONLY} {_GO_ONLY}"),
    frozenset(),
)
PROGRAMS = (CLASSIC, DOLT, RUST)
NATIVE = "bd"  # the name for no upstream program at all
_BY_NAME = {program.name: program for program in PROGRAMS} | {"classic": CLASSIC, "dolt": DOLT}


def programs_named(names: list[str]) -> tuple[Program, ...]:
    """A whole version will do too, as in `beads-1.0.5` or `0.49.6`."""
    found = []
    for name in (name.strip().lower() for name in names):
        series = "beads-" + ".".join(name.removeprefix("beads-").split(".")[:2])
        if program := _BY_NAME.get(name) or _BY_NAME.get(series):
            found.append(program)
        elif name != NATIVE:
            hint = f"Name {', '.join(program.name for program in PROGRAMS)}, or {NATIVE} for no other program."
            raise InvalidInput(f"cannot export for {name[:40]!r}", hint=hint)
    return tuple(dict.fromkeys(found))


def writer_of(record: Json) -> Program | None:
    """The program that a normalised line seems to come from. None for one with bd's mark, which all three drop."""
    if ORIGIN_KEY in record:
        return None
    if record.get("compaction_level") == 0:  # Go leaves a zero out
        return RUST
    return CLASSIC if parse_time(record["updated_at"]) % SECOND else DOLT
