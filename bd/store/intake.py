"""Takes events into the journal and the index, within one transaction."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from bd.ledger.clock import TOLERANCE, wall_clock
from bd.ledger.events import FORMAT_VERSION, Damage, Event, parse_event
from bd.ledger.journal import Journal
from bd.model.fold.ops import BEADS, ELSEWHERE, Op, as_written, subject_of
from bd.store.index import Index
from bd.text.files import shared
from bd.text.jsonl import Json, compact

if TYPE_CHECKING:
    from bd.model.redaction import Redactions

Progress = Callable[[str, int, int], None]

_CHUNK = 1000
_FOLD_BYTES = 4 * 1024 * 1024  # of events held in memory before they are folded


def known_redactions(index: Index) -> Redactions | None:
    if not (stored := index.get("redactions")):
        return None
    from bd.model.redaction import Redactions

    return Redactions(stored)


class Intake:
    """The caller holds the lock. With no journal, events are only folded in memory."""

    def __init__(self, index: Index, journal: Journal | None, progress: Progress | None = None) -> None:
        self.index = index
        self.new_events = 0
        self._journal = journal
        self._progress = progress
        self._unfolded: dict[tuple[str, str], list[Op]] = {}
        self._unfolded_bytes = 0
        self.journal_path = journal.path if journal else None
        # A stamp beyond this is a wild clock's or a mistyped date's. It is the business of its own bead alone.
        self._horizon = wall_clock() + TOLERANCE
        self._clock: int = clock if (clock := index.get("clock", 0)) <= self._horizon else 0
        self._addresses: list[str] = index.get("addresses", [])
        self._redactions = known_redactions(index)

    def redacted(self, event: Event) -> Event:
        return self._redactions.event(event) if self._redactions else event

    def know_team_as(self, addresses: list[str]) -> None:
        """A confirmation that names any other address was made elsewhere, so it counts for less."""
        if (addresses := sorted(set(addresses))) == self._addresses:
            return
        self.fold()
        self._addresses = addresses
        self.index.set("addresses", addresses)
        sql = """SELECT rowid, key, body FROM ops WHERE body LIKE '{"do":"confirm",%' AND space = ''"""
        for row, bead_id, text in self.index.rows(sql):
            if (body := self._as_folded(json.loads(text))) != json.loads(text):
                self.index.db.execute("UPDATE ops SET body = ? WHERE rowid = ?", (compact(body), row))
                self._unfolded.setdefault((BEADS, bead_id), [])

    def _as_folded(self, body: Json) -> Json:
        if body["do"] != "confirm":
            return body
        body = as_written(body)
        return body | {ELSEWHERE: True} if "remote" in body and body["remote"] not in self._addresses else body

    def replay_journal(self, *, owed_to_log: bool) -> None:
        """Index what the journal has and the index lacks: a write under way, or one whose writer died."""
        if not self._journal:
            return
        end = self.index.get("journal", [0])[0]
        lines = self._journal.lines(end)
        while chunk := list(islice(lines, _CHUNK)):
            placed = {}
            for position, line in chunk:
                if line:
                    try:
                        event = parse_event(line)
                        placed[event.id] = event, position
                        if self.redacted(event) is not event:  # an earlier release shares the journal
                            self._want_purge()
                    except ValueError as error:
                        self.report(self._journal.path)(Damage("journal, at byte", position, str(error)))
                end = position + len(line) + 1
            known = self.known(list(placed))
            added = self._insert([place for event_id, place in placed.items() if event_id not in known])
            if owed_to_log:
                self.index.db.executemany("INSERT INTO own VALUES (?, '', 1)", [(seq,) for seq in added])
        if torn := self._journal.size() - end:
            with contextlib.suppress(OSError), open(f"{self._journal.path}.torn", "ab", opener=shared) as remains:
                remains.writelines([*self._journal.read([(end, torn)]), b"\n"])
            self._journal.cut(end)

    def known(self, event_ids: list[str]) -> dict[str, int]:
        sql = "SELECT id, seq FROM events WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self.index.rows(sql, (json.dumps(event_ids),)))

    def take(self, events: Iterable[Event], *, shared: bool = False, logged: bool = False) -> None:
        """Add the events that are new, and note where all of them were seen."""
        db = self.index.db
        stream: Iterator[Event] = map(self.redacted, events)
        while chunk := {event.id: event for event in islice(stream, _CHUNK)}:
            known = self.known(list(chunk))
            seen_again = [(seq,) for seq in known.values()]
            if shared:
                db.executemany("UPDATE events SET shared = 1 WHERE seq = ? AND NOT shared", seen_again)
            if logged:
                db.executemany("UPDATE events SET logged = 1 WHERE seq = ? AND NOT logged", seen_again)
            # Left in the journal by a reader that died, not by a writer: they have a carrier already.
            db.executemany("DELETE FROM own WHERE seq = ? AND path = ''", seen_again)
            fresh = [event for event_id, event in chunk.items() if event_id not in known]
            position = self._journal.append([event.line for event in fresh]) if fresh and self._journal else 0
            placed = []
            for event in fresh:
                placed.append((event, position))
                position += len(event.line) + 1
            self._insert(placed, shared=shared, logged=logged)

    def _insert(self, placed: list[tuple[Event, int]], *, shared: bool = False, logged: bool = False) -> range:
        if not placed:
            return range(0)
        first = self.index.rows("SELECT coalesce(max(seq), 0) + 1 FROM events")[0][0]
        events = []
        for seq, (event, position) in enumerate(placed, start=first):
            routine = event.actor == "import" or (bool(event.ops) and event.ops[0].get("do") == "renew")
            events.append((seq, event.id, position, len(event.line), shared, logged, routine))
            if event.version > FORMAT_VERSION:
                self.index.set("later_format", event.version)
            for place, body in enumerate(event.ops):
                if subject := subject_of(body):
                    op = Op(event.stamp, event.id, place, event.time, event.actor, self._as_folded(body))
                    self._unfolded.setdefault(subject, []).append(op)
                    if subject[0] == "redaction" and op.do == "put":
                        self._learn_redaction(subject[1], body["fields"])
            self._unfolded_bytes += len(event.line)
            if event.ops and event.ops[0].get("do") != "version" and event.stamp <= self._horizon:
                self._clock = max(self._clock, event.stamp)
        self.index.db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", events)
        if self._unfolded_bytes > _FOLD_BYTES:
            self.fold()
        self.new_events += len(placed)
        if self._progress and self.new_events >= _CHUNK:
            self._progress("Reading events", self.new_events, 0)
        return range(first, first + len(placed))

    def _learn_redaction(self, key: str, fields: Json) -> None:
        from bd.model.redaction import Redactions

        self._redactions = self._redactions or Redactions()
        if self._redactions.add(key, fields):
            self.index.set("redactions", self._redactions.stored())
            self._want_purge()

    def _want_purge(self) -> None:
        """Noted in the same transaction, so that a purge which is killed is taken up again."""
        self.index.set("purge_due", True)

    def report(self, path: str) -> Callable[[Damage], None]:
        """Where to send the damage found in the file at `path`."""

        def store(damage: Damage) -> None:
            self.index.db.execute("INSERT INTO damage VALUES (?, ?, ?, ?)", (path, *damage))

        return store

    def owe_to_log(self, event_id: str) -> None:
        """Have the next write copy an event into the working tree."""
        self.index.db.execute("INSERT OR IGNORE INTO own SELECT seq, '', 1 FROM events WHERE id = ?", (event_id,))

    def clear_damage(self, path: str) -> None:
        self.index.db.execute("DELETE FROM damage WHERE path = ?", (path,))

    def finish(self) -> None:
        """Fold what changed, and make the journal durable before the index can speak of it."""
        self.fold()
        if self.new_events:
            self.index.set("clock", self._clock)
        if self._journal:
            if self.new_events:
                self._journal.flush()
            self.index.set("journal", self._journal.bookmark(self._journal.size()))
            is_due = self.index.get("purge_due")  # then no reader may take the index for fresh
            self.index.set("journal_mark", "" if is_due else self._journal.mark())

    def fold(self) -> None:
        if self._unfolded:
            from bd.store.projection import Projection

            Projection(self.index).add(self._unfolded, self._folding)
        self._unfolded, self._unfolded_bytes = {}, 0

    def _folding(self, done: int, total: int) -> None:
        if self._progress and total >= _CHUNK:
            self._progress("Indexing beads", done, total)
