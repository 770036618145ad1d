"""What `bd doctor` asks of the store: whether the journal and the index agree, and how to mend them."""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator

from bd.errors import StorageError
from bd.ledger.events import Event, parse_event
from bd.ledger.journal import Journal
from bd.ledger.lock import WriteLock
from bd.store import substrings
from bd.store.index import FILE_NAME, IN_LIST, Index
from bd.store.intake import Intake, Progress
from bd.store.projection import searchable
from bd.store.replica import Replica

# Row numbers depend on the order in which events arrived, so rows are compared by id. The first column names a row.
_CONTENTS = {
    "events": "SELECT id FROM {0}.events",
    "ops": "SELECT key, space, stamp, event, position, time, actor, body FROM {0}.ops",
    "documents": "SELECT id, record, detail FROM {0}.beads JOIN {0}.documents USING (n)",
    "texts": "SELECT id, heading, description, notes, rest FROM {0}.beads JOIN {0}.texts USING (n)",
    "edges": "SELECT * FROM {0}.edges",
    "labels": "SELECT * FROM {0}.labels",
    "lost claims": "SELECT * FROM {0}.lost_claims",
    "tallies": "SELECT * FROM {0}.tallies",
    "records": "SELECT key, space, tag, stamp, body FROM {0}.records",
}
_FULL_TEXT = ("substrings", "topics", "record_words")
_MOST_NAMED = 5


def _events_before(journal: Journal, size: int) -> Iterator[Event]:
    for position, line in journal.lines():
        if position >= size:
            return
        with contextlib.suppress(ValueError):
            yield parse_event(line)


def _differences(db: sqlite3.Connection) -> Iterator[str]:
    if (verdict := db.execute("PRAGMA live.integrity_check(1)").fetchone()[0]) != "ok":
        yield f"the file is corrupt: {' '.join(verdict.split())}"
    columns = ", ".join(row[1] for row in db.execute("PRAGMA main.table_info(beads)").fetchall() if row[1] != "n")
    contents = {"beads": f"SELECT {columns} FROM {{0}}.beads", **_CONTENTS}
    for table in _FULL_TEXT:
        for side in ("main", "live"):
            db.execute(f"CREATE VIRTUAL TABLE temp.{side}_{table} USING fts5vocab({side}, {table}, row)")
        contents[f"search terms in {table}"] = f"SELECT term, doc FROM temp.{{0}}_{table}"
    for name, select in contents.items():
        one, other = select.format("main"), select.format("live")
        rows = (row for a, b in ((one, other), (other, one)) for row in db.execute(f"{a} EXCEPT {b}"))
        if keys := sorted({str(row[0]) for row in rows}):
            yield f"{name}: {', '.join(keys[:_MOST_NAMED])}" + (", ..." if len(keys) > _MOST_NAMED else "")


def _compare(journal: Journal, lock: Callable[[], WriteLock], folder: str, progress: Progress | None) -> list[str]:
    """It works on a copy, so that writers wait only while that is taken."""
    copy = os.path.join(folder, "live")
    with lock():
        size = journal.size()
        live = sqlite3.connect(os.path.join(os.path.dirname(journal.path), FILE_NAME))
        with contextlib.closing(live), contextlib.closing(sqlite3.connect(copy)) as target:
            live.backup(target)
    with contextlib.closing(Index(copy)) as copied:
        substrings.catch_up(copied)
        addresses, size = copied.get("addresses", []), copied.get("journal", [size])[0]
    with contextlib.closing(Index.create(os.path.join(folder, "fresh"))) as fresh:
        with fresh.transaction():
            intake = Intake(fresh, None, progress)
            intake.know_team_as(addresses)
            intake.take(_events_before(journal, size))
            intake.finish()
            substrings.catch_up(fresh)
        fresh.db.execute("ATTACH ? AS live", (copy,))
        return list(_differences(fresh.db))


def index_differences(journal: Journal, lock: Callable[[], WriteLock], progress: Progress | None) -> list[str]:
    """How the index in use differs from a second one, built from the journal. StorageError if there is no room."""
    try:
        with tempfile.TemporaryDirectory(prefix="bd-doctor-") as folder:
            return _compare(journal, lock, folder, progress)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_CANTOPEN")):
            message = f"no second index could be built to compare it with: {error}"
            raise StorageError(message, hint="Free some space in the temporary folder.") from None
        return [f"it cannot be read: {error}"]


def log_again(replica: Replica, path: str, found: list[Event], claimed: Iterable[str], staying: set[str]) -> int:
    """Write to a new file each event that the damaged one ever held and will now lack. Says how many."""

    def owe(intake: Intake) -> None:
        intake.take(found)
        sql = f"""INSERT OR REPLACE INTO own SELECT seq, '', 1 FROM events
            WHERE id {IN_LIST} OR seq IN (SELECT seq FROM own WHERE path = ?)"""
        intake.index.db.execute(sql, (json.dumps([*claimed, *(event.id for event in found)]), path))
        keep = "UPDATE own SET path = ?, missing = 0 WHERE seq = ?"
        intake.index.db.executemany(keep, [(path, seq) for seq in intake.known([*staying]).values()])

    replica.take(owe)
    count: int = replica.rows("SELECT count(*) FROM own WHERE missing AND path = ''")[0][0]
    replica.append([])
    return count


def read_again(replica: Replica, path: str) -> None:
    """Have a log file that was changed in place go through the door, as a new one would."""

    def forget(intake: Intake) -> None:
        intake.index.db.execute(
            "UPDATE files SET signature = 'unsettled' WHERE folder = ? AND name = ?", os.path.split(path)
        )
        intake.index.db.execute("DELETE FROM meta WHERE key > 'hot:' AND key < 'hot;'")

    replica.take(forget)
    replica.refresh()


def created_more_than_once(replica: Replica) -> list[str]:
    sql = """SELECT key FROM ops CROSS JOIN beads ON id = key
        WHERE space = '' AND active AND json_extract(body, '$.do') IN ('create', 'version')
        GROUP BY key HAVING count(DISTINCT coalesce(json_extract(body, '$.record.created_at'), event)) > 1"""
    return [row[0] for row in replica.rows(sql)]


def is_title_of_another(replica: Replica, title: str, bead_id: str) -> bool:
    return bool(replica.rows("SELECT 1 FROM beads WHERE title = ? AND id != ? LIMIT 1", (searchable(title), bead_id)))


def awaiting_creation(replica: Replica) -> list[tuple[str, int, str]]:
    """Each id that has events and no bead, with their number and their writers.

    A deletion needs no creation: upstream lists deleted ids without their records.
    """
    return replica.rows(
        """SELECT key, count(DISTINCT event), group_concat(DISTINCT actor) FROM ops
        WHERE space = '' AND key NOT IN (SELECT id FROM beads)
        GROUP BY key HAVING NOT max(json_extract(body, '$.do') = 'delete') ORDER BY key"""
    )
