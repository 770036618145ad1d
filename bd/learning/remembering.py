"""Stores, counts and forgets memories, and keeps `.agents/memoria/` in step."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from bd.errors import InvalidInput, Refused
from bd.learning import memoria, signatures
from bd.learning.library import Library
from bd.learning.memory import KINDS, NOTE, RETIRED, SPACE, Memory, default_key, digest
from bd.learning.ranking import errors_of, searchable_text
from bd.learning.recall import recall
from bd.model.change import Change
from bd.model.values import check_size
from bd.text.secrets import find_secrets
from bd.text.times import to_datetime
from bd.text.words import terms
from bd.tracker.transaction import Transaction

if TYPE_CHECKING:
    from bd.tracker.context import Context

_KEY_CHARACTERS = 200
_MOST_ERRORS = 12


class Remembered(NamedTuple):
    """`action` is upstream's `remembered` or `updated`. `recurred` is the memory that this one repeats."""

    memory: Memory
    action: str
    replaced: str
    recurred: Memory | None
    warnings: list[str]


def refuse_secrets(what: str, text: str) -> None:
    if kinds := find_secrets(text):
        raise Refused(
            f"{what} looks like it holds a secret ({', '.join(kinds)}), and would be shared with every clone",
            code="secret",
            hint="Say where the secret is kept instead of giving its value.",
        )


def stage_remembering(tx: Transaction, text: str, *, key: str | None = None, kind: str | None = None) -> Remembered:
    """Store `text`, replacing what its key held. The same text again, or a fix for the same error, is a recurrence."""
    key, kind = (key or "").strip(), (kind or "").strip().lower()
    _check(text, key, kind)
    library = Library(tx)
    twin = library.with_digest(memoria.line_digest(text))
    key = key or (twin.key if twin else _free_key(library, text))
    old = library.get(key)
    memory = Memory(key, text, kind or (old.kind if old else NOTE))
    repeated, replaced = None, ""
    if old and memoria.line_digest(old.value) == memoria.line_digest(text):
        memory = old._replace(value=text, kind=memory.kind)
        # Giving a memory its kind is not meeting the problem again.
        repeated = memory if memory.kind == old.kind else None
    elif old:
        replaced = old.value
        stage_removal(tx.change, old)
    if memory.kind == "fix" and not old:
        repeated = earlier_fix(tx, errors_of(memory))
    stage_memory(tx.change, memory)
    if repeated:
        adopted = repeated._replace(in_ledger=True) if repeated.key == key else repeated
        stage_recurrence(tx.change, adopted, occasion=os.urandom(6).hex())
    recurred = library.get(repeated.key) if repeated else None
    return Remembered(library.get(key) or memory, "updated" if old else "remembered", replaced, recurred, [])


def _free_key(library: Library, text: str) -> str:
    """Two lessons may open with the same words, and only a key that was given may replace one."""
    key = default_key(text)
    return f"{key[:51].rstrip('-')}-{digest(text)[:8]}" if library.get(key) else key


def _check(text: str, key: str, kind: str) -> None:
    if not text.strip():
        raise InvalidInput("there is nothing to remember", hint='Give the text, as in: bd remember "Use port 5433".')
    if kind and kind not in (*KINDS, NOTE):
        raise InvalidInput(f"unknown kind {kind[:40]!r}", hint=f"Use one of {', '.join(KINDS)}.")
    if len(key) > _KEY_CHARACTERS or not key.isprintable():
        raise InvalidInput(f"a key is one line of at most {_KEY_CHARACTERS} characters", hint="Give a shorter --key.")
    refuse_secrets("the memory", f"{key}\n{check_size('the memory', text)}")


def stage_forgetting(tx: Transaction, key: str) -> Memory | None:
    """Forget a memory in every clone, and return it. A line in `.agents/memoria/` stays, but is no longer recalled."""
    if memory := Library(tx).get(key):
        stage_removal(tx.change, memory)
    return memory


def earlier_fix(ctx: Context, errors: Sequence[str], *, skip: str = "") -> Memory | None:
    """The memory that already covers one of these very errors."""
    for error in errors:
        for found in recall(ctx, error, of_failure=True, skip=skip):
            if found.matched == "signature" and found.memory.kind not in ("decision", "convention"):
                return found.memory
    return None


def stage_memory(change: Change, memory: Memory) -> None:
    optional = {name: getattr(memory, name) or None for name in ("source", "symptom", "root_cause", "fix")}
    fields = {"value": memory.value, "kind": memory.kind, "errors": list(memory.errors) or None, **optional}
    if not memory.in_ledger:
        fields["earlier_recurrences"] = memory.recurrences or None
    marks = filter(None, map(signatures.signature, errors_of(memory)))
    words = dict.fromkeys((*terms(searchable_text(memory)), *map(signatures.index_term, marks)))
    change.put(SPACE, memory.key, fields, text=" ".join(words), tag=memoria.line_digest(memory.value))


def stage_recurrence(change: Change, memory: Memory, **occasion: str) -> None:
    """Entries name their bead or occasion, so that two clones which count the same one count it once."""
    if not memory.in_ledger:
        stage_memory(change, memory)
    change.add_entry(SPACE, memory.key, **occasion)


def stage_errors(change: Change, memory: Memory, errors: Sequence[str]) -> None:
    """One cause can show as several errors, and each of them has to find the fix."""
    stage_memory(change, memory._replace(errors=tuple(dict.fromkeys((*errors_of(memory), *errors)))[-_MOST_ERRORS:]))


def stage_removal(change: Change, memory: Memory) -> None:
    change.drop(SPACE, memory.key)
    stage_retirement(change, memory)


def stage_retirement(change: Change, memory: Memory) -> None:
    """Keeps its line in an append-only file from bringing the text back."""
    change.put(RETIRED, memoria.line_digest(memory.value), {"key": memory.key})


def mirror(ctx: Context, stored: Sequence[str], *, recurred: Sequence[str] = ()) -> list[str]:
    """Append the lines for these keys to `.agents/memoria/`, if the project has it. Returns warnings."""
    library = Library(ctx)
    if not library.folder or not (stored or recurred):
        return []
    date = to_datetime(ctx.now()).astimezone().date().isoformat()
    warnings = []
    with ctx.replica.locked():  # or two processes could each find the line missing
        for keys, recurrence in ((stored, False), (recurred, True)):
            for memory in filter(None, map(library.get, keys)):
                warnings += memoria.append(library.folder, memory, date, recurrence=recurrence)
    return list(dict.fromkeys(warnings))
