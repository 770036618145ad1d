"""Makes a cut or corrupted journal whole from its other copies, before any of those is discarded."""

from __future__ import annotations

import contextlib
import json
import os
import re
import sqlite3
from collections.abc import Iterator

from bd.errors import InvalidFile
from bd.git.layout import children
from bd.ledger.events import claimed_id, digest, is_intact, make_event, own_digest, read_events
from bd.ledger.journal import BATCH, Journal
from bd.model.fold.ops import as_written
from bd.store.index import IN_LIST, Index
from bd.store.mishaps import Mishap
from bd.store.outbox import read_receipts
from bd.text.display import counted
from bd.text.files import read_bytes, write_atomically


class Reading:
    """What a journal holds. `tail` is what follows its last whole line or batch."""

    def __init__(self, journal: Journal) -> None:
        self.sound: dict[str, tuple[int, int]] = {}  # the position and length of each event
        self.unreadable: list[bytes] = []
        self.end = 0
        for position, line in journal.lines():
            self.end = position + len(line) + 1
            self._sort(position, line)
        self.tail = b"".join(journal.read([(self.end, rest)])) if (rest := journal.size() - self.end) else b""

    def _sort(self, position: int, line: bytes) -> None:
        if is_intact(line := line.removesuffix(b"\r")):
            self.sound.setdefault(claimed_id(line), (position, len(line)))
        elif line:
            self.unreadable.append(line)

    def salvage_tail(self, acknowledged: set[str]) -> bool:
        """A write that a crash cut short was never acknowledged, and is dropped. Any other tail is damage."""
        lines = self.tail.split(b"\n")
        is_one_whole_event = len(lines) == 1 and is_intact(lines[0])  # an editor took the line end
        was_built_on = any(line.startswith(BATCH) for line in lines[1:])
        if not (is_one_whole_event or was_built_on or acknowledged.intersection(map(claimed_id, lines))):
            return False
        position = self.end
        for line in lines:
            if not line.startswith(BATCH):
                self._sort(position, line)
            position += len(line) + 1
        return True


def index_files(home: str) -> list[str]:
    """Every release has its own."""
    return [
        os.path.join(home, name) for name in children(home) if name.startswith("index-") and name.endswith(".sqlite3")
    ]


def mend(journal: Journal) -> None:
    """The caller holds the lock. What was done, and what is still missing, is left for `bd.store.mishaps` to tell."""
    home = os.path.dirname(journal.path)
    indexed = {event_id for path in index_files(home) for (event_id,) in _rows(path, "SELECT id FROM events")}
    logged = read_receipts(home)
    reading = Reading(journal)
    salvaged = reading.salvage_tail(indexed | logged.keys())
    missing = (indexed | logged.keys()) - reading.sound.keys()
    if not (missing or reading.unreadable or salvaged):
        return

    done = []
    if reading.unreadable:
        content = b"\n".join(reading.unreadable) + b"\n"
        write_atomically(place := f"{journal.path}.{digest(content)[:12]}.damaged", content)
        done.append(f"Set {counted(len(reading.unreadable), 'line')} aside in {place}")
    restored: dict[str, bytes] = {}
    for source, lines in (("the index", _from_indexes(home, missing)), ("the log", _from_log(logged, missing))):
        if found := {event_id: line for line in lines if (event_id := claimed_id(line)) not in restored}:
            done.append(f"Restored {counted(len(found), 'event')} from {source}")
            restored |= found
    # Either the id or the rest of a line may be what was damaged, so it is found again under one of two ids.
    guessed = [[claimed_id(line), own_digest(line)] for line in reading.unreadable if re.match(rb'\{"id":"', line)]
    lacking = [[event_id] for event_id in sorted(missing - restored.keys())] + ([] if indexed else guessed)
    if done or lacking:
        _note(journal, done, lacking)
    kept = journal.read(reading.sound.values()) if reading.sound else ()
    write_atomically(journal.path, b"".join(line + b"\n" for line in (*kept, *restored.values())))


def _note(journal: Journal, done: list[str], lacking: list[list[str]]) -> None:
    earlier = Mishap.of(journal) or Mishap(journal, [], [])
    Mishap(journal, earlier.done + done, earlier.lacking + lacking).save()


def _rows(path: str, sql: str, *arguments: object) -> Iterator[tuple[str, ...]]:
    """As many as can be read, for the index may be damaged too."""
    with contextlib.suppress(OSError, sqlite3.Error), contextlib.closing(Index(path)) as index:
        yield from index.db.execute(sql, arguments)


def _from_indexes(home: str, event_ids: set[str]) -> Iterator[bytes]:
    """An index holds all that an event is made of, and the hash proves that the result is the original."""
    sql = f"SELECT event, stamp, time, actor, body FROM ops WHERE event {IN_LIST} ORDER BY stamp, event, position"
    for path in index_files(home):
        parts: dict[tuple[str, ...], list[str]] = {}
        for *heading, body in _rows(path, sql, json.dumps([*event_ids])):
            parts.setdefault(tuple(heading), []).append(body)
        for (event_id, stamp, time, actor), bodies in parts.items():
            with contextlib.suppress(ValueError, TypeError, AttributeError, OverflowError):
                ops = [as_written(json.loads(body)) for body in bodies]
                if (event := make_event(ops, stamp=int(stamp), time=int(time), actor=actor)).id == event_id:
                    yield event.line


def _from_log(logged: dict[str, str], event_ids: set[str]) -> Iterator[bytes]:
    """From the files that they were written to, in whichever worktree."""
    for path in sorted({logged[event_id] for event_id in event_ids & logged.keys()}):
        with contextlib.suppress(InvalidFile):
            yield from (e.line for e in read_events(read_bytes(path), path, lambda _: None) if e.id in event_ids)
