"""Folds changed beads and records again, and writes the result into the index's tables."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from bd.model.fold.applying import fold_bead
from bd.model.fold.ops import BEADS, Op
from bd.model.fold.shared import fold_record
from bd.model.vocabulary import PARENT
from bd.store.blocking import update_blocking
from bd.store.index import TALLY_BEADS_AFTER, Index
from bd.text.jsonl import Json, compact
from bd.text.times import parse_time

_TIMES = ("created_at", "updated_at", "closed_at", "started_at", "due_at", "defer_until")
_OTHER_TEXT = ("design", "acceptance_criteria", "close_reason", "external_ref")
_COLUMNS = (
    *("suffix", "leaf", "title", "status", "priority", "type", "assignee"),
    *("created", "updated", "closed", "started", "due", "defer"),
    *("active", "pinned", "ephemeral", "template", "holder", "unconfirmed", "unlanded"),
)
_INSERT = f"INSERT INTO beads (n, id, {', '.join(_COLUMNS)}) VALUES (?, ?{', ?' * len(_COLUMNS)})"
_SELECT = f"SELECT n, {', '.join(_COLUMNS)} FROM beads WHERE id = ?"
_AWAITED_AFTER = "SELECT id FROM beads b WHERE n > ? AND EXISTS (SELECT 1 FROM edges WHERE target = b.id)"
_SUMMARY_CHARACTERS = 400
_BATCH = 500

Texts = tuple[str, str, str, str]
Rows = set[tuple[Any, ...]]


def stored_ops(rows: Callable[[str, Sequence[object]], list[Any]], space: str, key: str) -> list[Op]:
    sql = "SELECT stamp, event, position, time, actor, json(body) FROM ops WHERE space = ? AND key = ?"
    return [
        Op(stamp, event, position, time, actor, json.loads(body))
        for stamp, event, position, time, actor, body in rows(sql, (space, key))
    ]


def id_endings(bead_id: str) -> tuple[str, str | None]:
    """What people abbreviate an id to: the part after the prefix and, for a child, the part after the last dot."""
    suffix = bead_id.rpartition("-")[2].lower()
    return suffix, suffix.rpartition(".")[2] if "." in suffix else None


def searchable(text: str) -> str:
    """Case-folded, and without NUL, at which SQLite's text functions stop."""
    return text.casefold().replace("\0", " ")


class Projection:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._db = index.db
        self._last_row = 0
        self._rewired: list[str] = []
        self._former_parents: set[str] = set()
        # Rows go in a table at a time, which is quicker; FTS5 even writes a segment when another statement intervenes.
        self._queued: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)

    def add(self, subjects: dict[tuple[str, str], list[Op]], report: Callable[[int, int], None]) -> None:
        """Store new ops, and fold each subject again from all that it has, so that their order cannot matter."""
        last_known = self._index.rows("SELECT coalesce(max(n), 0) FROM beads")[0][0]
        self._last_row = last_known
        stream = iter(subjects.items())
        done = 0
        while batch := dict(islice(stream, _BATCH)):
            self._add_batch(batch)
            report(done := done + len(batch), len(subjects))
        if self._last_row > last_known:
            self._db.execute(TALLY_BEADS_AFTER, (last_known,))
            self._rewired += [row[0] for row in self._index.rows(_AWAITED_AFTER, (last_known,))]
        if self._rewired:
            update_blocking(self._index, self._rewired, self._former_parents)

    def _add_batch(self, batch: dict[tuple[str, str], list[Op]]) -> None:
        earlier = {subject: stored_ops(self._index.rows, *subject) for subject in batch}
        self._queued["INSERT INTO ops VALUES (?, ?, ?, ?, ?, ?, ?, ?)"] = [
            (space, key, op.stamp, op.event, op.position, op.time, op.actor, compact(op.body))
            for (space, key), new in batch.items()
            for op in new
        ]
        beads = {}
        for (space, key), new in batch.items():
            if space != BEADS:
                self._store_record(space, key, fold_record(earlier[space, key] + new))
            elif folded := fold_bead(key, earlier[space, key] + new):
                beads[key] = folded
        for key, folded in beads.items():
            self._store_bead(key, *folded, may_exist=bool(earlier[BEADS, key]))
        for sql, rows in self._queued.items():
            self._db.executemany(sql, rows)
        self._queued.clear()

    def _store_bead(self, bead_id: str, record: Json, detail: Json, *, may_exist: bool) -> None:
        db = self._db
        status = record["status"]
        times = [parse_time(record[name]) if name in record else None for name in _TIMES]
        active = status not in ("closed", "tombstone")
        values = (
            *(*id_endings(bead_id), searchable(record["title"]), status, record["priority"], record["issue_type"]),
            *(record.get("assignee", "").casefold(), *times, active),
            *(bool(record.get(flag)) for flag in ("pinned", "ephemeral", "is_template")),
            *(detail.get("claim", {}).get("assignee"), "unconfirmed" in detail, _may_be_unlanded(record, detail)),
        )
        if old := db.execute(_SELECT, (bead_id,)).fetchone() if may_exist else None:
            n: int = old[0]
        else:
            n = self._last_row = self._last_row + 1
            self._queued[_INSERT].append((n, bead_id, *values))
        # Only what differs is written, since each index that is touched costs a page in the commit.
        changed = (
            {name: new for name, was, new in zip(_COLUMNS, old[1:], values, strict=True) if was != new} if old else {}
        )
        if changed:
            db.execute(f"UPDATE beads SET {' = ?, '.join(changed)} = ? WHERE n = ?", (*changed.values(), n))
        self._queued["INSERT OR REPLACE INTO documents VALUES (?, ?, ?)"].append((n, compact(record), compact(detail)))
        losses = {claim["assignee"]: claim["renewed"] for claim in detail.get("lost", ())}
        self._store_rows("lost_claims", "bead", bead_id, set(losses.items()), is_new=not old)
        self._store_rows("labels", "bead", bead_id, {(label,) for label in record.get("labels", ())}, is_new=not old)
        edges = {
            (edge["depends_on_id"], edge["type"], "any-children" in str(edge.get("metadata", "")))
            for edge in record.get("dependencies", ())
        }
        former = self._store_rows("edges", "source", bead_id, edges, is_new=not old)
        self._former_parents.update(target for target, kind, _ in former - edges if kind == PARENT)
        if former != edges or "status" in changed or "defer" in changed:
            self._rewired.append(bead_id)
        self._store_texts(n, record, active=active, was_active=active != ("active" in changed) if old else None)

    def _store_rows(self, table: str, owner: str, bead_id: str, rows: Rows, *, is_new: bool) -> Rows:
        """Make `rows` the bead's rows in a table whose first column is `owner`, and return those that it had."""
        found = () if is_new else self._index.rows(f"SELECT * FROM {table} WHERE {owner} = ?", (bead_id,))
        before = {row[1:] for row in found}
        if before - rows:
            self._db.execute(f"DELETE FROM {table} WHERE {owner} = ?", (bead_id,))
        if added := [(bead_id, *row) for row in (rows if before - rows else rows - before)]:
            self._queued[f"INSERT INTO {table} VALUES (?{', ?' * (len(added[0]) - 1)})"] += added
        return before

    def _store_texts(self, n: int, record: Json, *, active: bool, was_active: bool | None) -> None:
        db = self._db
        rest = [record[name] for name in _OTHER_TEXT if name in record]
        rest += [*record.get("labels", ()), *(comment["text"] for comment in record.get("comments", ()))]
        texts: Texts = (
            searchable(f"{record['id']}\n{record['title']}"),
            searchable(record.get("description", "")),
            searchable(record.get("notes", "")),
            searchable("\n".join(rest)),
        )
        old = None if was_active is None else self._index.rows("SELECT * FROM texts WHERE n = ?", (n,))[0][1:]
        if (old, was_active) != (texts, active):
            if active or was_active:
                indexed = old if old and was_active else (None,) * len(texts)
                self._queued["INSERT OR IGNORE INTO unsearched VALUES (?, ?, ?, ?, ?)"].append((n, *indexed))
            self._queued["INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?, ?)"].append((n, *texts))
        if not old or _topic(old) != _topic(texts):
            if old:
                db.execute(
                    "INSERT INTO topics (topics, rowid, heading, summary) VALUES ('delete', ?, ?, ?)", (n, *_topic(old))
                )
            self._queued["INSERT INTO topics (rowid, heading, summary) VALUES (?, ?, ?)"].append((n, *_topic(texts)))

    def _store_record(self, space: str, key: str, record: Json | None) -> None:
        db = self._db
        for n, body in self._index.rows("SELECT n, json(body) FROM records WHERE space = ? AND key = ?", (space, key)):
            if _record_text(json.loads(body)):
                db.execute("DELETE FROM record_words WHERE rowid = ?", (n,))
            db.execute("DELETE FROM records WHERE n = ?", (n,))
        if record:
            row = (space, key, record.get("tag", ""), record["stamp"], compact(record))
            added = db.execute("INSERT INTO records (space, key, tag, stamp, body) VALUES (?, ?, ?, ?, ?)", row)
            if text := _record_text(record):
                db.execute(
                    "INSERT INTO record_words (rowid, space, text) VALUES (?, ?, ?)", (added.lastrowid, space, text)
                )


def _may_be_unlanded(record: Json, detail: Json) -> bool:
    proof = detail.get("proof", {})
    if not (proof.get("receipt") or proof.get("files")):
        return False
    from bd.model.bead import Bead
    from bd.model.delivery import may_be_unlanded

    return may_be_unlanded(Bead(compact(record), compact(detail)))


def _topic(texts: Texts) -> tuple[str, str]:
    return texts[0].partition("\n")[2], texts[1][:_SUMMARY_CHARACTERS]


def _record_text(record: Json) -> str:
    """What its writer asked to have indexed; for an imported memory, its value."""
    return str(record.get("text") or record["fields"].get("value") or "")
