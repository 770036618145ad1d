"""The index file: its schema, its connection and its transactions."""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from bd.text.files import patiently, touch
from bd.version import __version__

# Raise this when the schema or the fold changes within a release.
REVISION = 13
# Each release has its own file, so that two of them on one machine do not keep rebuilding each other's.
FILE_NAME = f"index-{__version__}-{REVISION}.sqlite3"
_LOG_BYTES = 1024 * 1024

# A count that tests only these columns reads `tallies`, which has a row for each combination, not for each bead.
TALLIED = (
    "status",
    "type",
    "priority",
    "assignee",
    "active",
    "blocked",
    "pinned",
    "ephemeral",
    "template",
    "defer",
    "hidden_until",
)
_COLUMNS = ", ".join(TALLIED)
_OLD, _NEW = (", ".join(f"{row}.{column}" for column in TALLIED) for row in ("old", "new"))
_ADD = "ON CONFLICT (key) DO UPDATE SET beads = beads + excluded.beads"
# New beads are tallied in one go, since a trigger on each insert would add a fifth to a first read.
TALLY_BEADS_AFTER = f"INSERT INTO tallies SELECT json_array({_COLUMNS}), 1, {_COLUMNS} FROM beads WHERE n > ? {_ADD}"

_SCHEMA = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, position INT, length INT,
    shared INT NOT NULL, logged INT NOT NULL, routine INT NOT NULL);
CREATE INDEX events_unshared ON events (seq) WHERE NOT shared;
CREATE TABLE ops (space TEXT, key TEXT, stamp INT, event TEXT, position INT, time INT, actor TEXT, body TEXT);
CREATE INDEX ops_by_subject ON ops (space, key);

CREATE TABLE files (folder TEXT, name TEXT, signature TEXT, PRIMARY KEY (folder, name)) WITHOUT ROWID;
CREATE TABLE damage (path TEXT, source TEXT, line INT, cause TEXT);
CREATE INDEX damage_by_path ON damage (path);
CREATE TABLE own (seq INTEGER PRIMARY KEY, path TEXT NOT NULL, missing INT NOT NULL);
CREATE INDEX own_by_path ON own (path);
CREATE INDEX own_missing ON own (seq) WHERE missing;

CREATE TABLE beads (
    n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, suffix TEXT, leaf TEXT, title TEXT, status TEXT, priority INT,
    type TEXT, assignee TEXT, created INT, updated INT, closed INT, started INT, due INT, defer INT,
    active INT, pinned INT, ephemeral INT, template INT, holder TEXT, unconfirmed INT, unlanded INT,
    waiting INT NOT NULL DEFAULT 0, blocked INT NOT NULL DEFAULT 0, hidden_until INT);
CREATE INDEX beads_active ON beads (
    priority, created DESC, id,
    status, type, blocked, pinned, ephemeral, template, defer, hidden_until, assignee, active
) WHERE active;
CREATE INDEX beads_by_status ON beads (status, priority, created DESC, id, type, pinned, template, assignee);
CREATE INDEX beads_by_suffix ON beads (suffix);
CREATE INDEX beads_by_leaf ON beads (leaf) WHERE leaf IS NOT NULL;
CREATE INDEX beads_by_closing ON beads (closed) WHERE closed IS NOT NULL;
CREATE INDEX beads_done ON beads (status, closed DESC) WHERE status = 'closed';
CREATE INDEX beads_of_agents ON beads (type, active) WHERE type = 'agent';
CREATE INDEX beads_of_gates ON beads (type, active) WHERE type = 'gate';
CREATE INDEX beads_held ON beads (holder) WHERE holder IS NOT NULL;
CREATE INDEX beads_unconfirmed ON beads (n) WHERE unconfirmed;
CREATE INDEX beads_unlanded ON beads (status, assignee, closed DESC) WHERE unlanded;
CREATE TABLE tallies (key TEXT PRIMARY KEY, beads INT, {_COLUMNS}) WITHOUT ROWID;
CREATE TRIGGER retally AFTER UPDATE ON beads WHEN ({_OLD}) IS NOT ({_NEW}) BEGIN
    UPDATE tallies SET beads = beads - 1 WHERE key = json_array({_OLD});
    DELETE FROM tallies WHERE key = json_array({_OLD}) AND NOT beads;
    INSERT INTO tallies VALUES (json_array({_NEW}), 1, {_NEW}) {_ADD};
END;
CREATE TABLE documents (n INTEGER PRIMARY KEY, record TEXT, detail TEXT);
CREATE TABLE edges (
    source TEXT, target TEXT, type TEXT, any_child INT, PRIMARY KEY (source, type, target)) WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (target, type);
CREATE TABLE labels (bead TEXT, label TEXT, PRIMARY KEY (bead, label)) WITHOUT ROWID;
CREATE INDEX labels_by_label ON labels (label);
CREATE TABLE lost_claims (
    bead TEXT, assignee TEXT, renewed INT, PRIMARY KEY (bead, assignee)) WITHOUT ROWID;
CREATE INDEX lost_by_assignee ON lost_claims (assignee, renewed);

CREATE TABLE texts (n INTEGER PRIMARY KEY, heading TEXT, description TEXT, notes TEXT, rest TEXT);
CREATE TABLE unsearched (n INTEGER PRIMARY KEY, heading TEXT, description TEXT, notes TEXT, rest TEXT);
CREATE VIRTUAL TABLE substrings USING fts5 (
    heading, description, notes, rest, content='', columnsize=0, tokenize='trigram case_sensitive 1');
CREATE VIRTUAL TABLE topics USING fts5 (
    heading, summary, content='', columnsize=0, detail=column, tokenize='porter unicode61 remove_diacritics 2');

CREATE TABLE records (
    n INTEGER PRIMARY KEY, space TEXT, key TEXT, tag TEXT, stamp INT, body TEXT, UNIQUE (space, key));
CREATE INDEX records_by_tag ON records (space, tag, stamp);
CREATE INDEX records_by_stamp ON records (space, stamp);
CREATE VIRTUAL TABLE record_words USING fts5 (space, text, tokenize="unicode61 remove_diacritics 2 tokenchars '_'");
"""


IN_LIST = "IN (SELECT value FROM json_each(?))"  # of a JSON array, so that no list is too long for SQLite


def sql_list(words: tuple[str, ...]) -> str:
    """For bd's own constants only."""
    return "(" + ", ".join(f"'{word}'" for word in words) + ")"


def not_private(types: list[str]) -> tuple[str, ...]:
    """A condition on `events`, then its arguments: the event is about no bead of these types."""
    if not types:
        return ("1",)
    beads = f"SELECT b.id FROM beads b WHERE lower(type) {IN_LIST} OR (ephemeral AND 'wisp' {IN_LIST})"
    return f"events.id NOT IN (SELECT event FROM ops WHERE space = '' AND key IN ({beads}))", *[json.dumps(types)] * 2


class Damaged(sqlite3.DatabaseError):
    """Damage that SQLite cannot see, since its own structure is whole."""


def is_damaged(error: sqlite3.Error) -> bool:
    """True for a failure that a rebuild would cure."""
    name = getattr(error, "sqlite_errorname", "")
    symptoms = (
        "no such table",
        "vtable constructor",
        "fts5: missing",
        "invalid fts5",
        "Could not decode",
        "unsupported file",
        "malformed JSON",
        "no such column",
    )
    return (
        isinstance(error, Damaged)
        or name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_IOERR_SHORT_READ"))
        or any(symptom in str(error) for symptom in symptoms)
    )


class Index:
    """One connection. `path` is None for an index in memory."""

    def __init__(self, path: str | None) -> None:
        self.path = path
        self.db = sqlite3.connect(path or ":memory:", timeout=60, isolation_level=None)
        self._inode = os.stat(path).st_ino if path else 0
        try:
            self.db.execute("PRAGMA synchronous=NORMAL")
            self.db.execute("PRAGMA cache_size=-65536")  # only a large intake fills it
        except sqlite3.Error:
            self.db.close()
            raise

    @classmethod
    def create(cls, path: str | None) -> Index:
        """Start afresh. The caller holds the lock."""
        from bd.store.fitness import is_on_network_drive, require_capable_sqlite

        require_capable_sqlite()
        if path:
            for suffix in ("", "-wal", "-shm", "-journal"):
                with contextlib.suppress(FileNotFoundError):
                    patiently(lambda doomed=path + suffix: os.unlink(doomed))  # type: ignore[misc]
            touch(path)  # SQLite gives its other files the permissions of this one
        index = cls(path)
        index.db.executescript(f"BEGIN;{_SCHEMA}COMMIT;")
        if path and is_on_network_drive(path):
            index.set("on_network_drive", True)
        return index

    def share(self) -> None:
        """Let readers go on beside a writer. A new index is filled first, since the log would write it all twice."""
        if not self.get("on_network_drive"):
            self.db.execute("PRAGMA journal_mode=WAL")

    def was_replaced(self) -> bool:
        try:
            return bool(self.path) and os.stat(self.path or "").st_ino != self._inode
        except OSError:
            return True

    def rows(self, sql: str, arguments: Sequence[object] = ()) -> list[Any]:
        return self.db.execute(sql, arguments).fetchall()

    def get(self, key: str, default: Any = None) -> Any:
        found = self.rows("SELECT value FROM meta WHERE key = ?", (key,))
        try:
            return json.loads(found[0][0]) if found else default
        except (ValueError, TypeError):
            raise Damaged(f"the value of {key} is not JSON") from None

    def set(self, key: str, value: object) -> None:
        self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.db.execute("COMMIT")
        except BaseException:
            with contextlib.suppress(sqlite3.Error):
                self.db.execute("ROLLBACK")
            raise

    def close(self) -> None:
        """Leave a short write-ahead log for the next process, since folding it in costs four more flushes to disk.

        SQLite folds it in when the last connection closes, unless that one is read-only.
        """
        with contextlib.ExitStack() as last, contextlib.suppress(OSError, sqlite3.Error):
            if self.path and 0 < os.path.getsize(f"{self.path}-wal") < _LOG_BYTES:
                escaped = self.path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
                reader = sqlite3.connect(f"file:{escaped}?mode=ro", uri=True)
                last.callback(reader.close)
                reader.execute("PRAGMA user_version")
                self.db.close()
        self.db.close()
