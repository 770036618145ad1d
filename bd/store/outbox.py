"""Copies this clone's events into the checkout's log, so that they travel with the code."""

from __future__ import annotations

import contextlib
import json
import os

from bd.git import repository
from bd.git.layout import branch_marks
from bd.git.run import Git
from bd.ledger.events import claimed_id, is_intact
from bd.ledger.journal import Journal
from bd.ledger.logfiles import FILE_BYTES, LogWriter, OpenFile
from bd.store.index import Damaged, Index, not_private
from bd.store.workspace import Workspace
from bd.text.files import shared, signature, signed_size
from bd.text.times import DAY, SECOND, parse_time

RECEIPTS = "logged"


def read_receipts(home: str) -> dict[str, str]:
    """The file that each of this clone's events was last written to."""
    places: dict[str, str] = {}
    with contextlib.suppress(OSError), open(os.path.join(home, RECEIPTS), "rb") as receipts:
        for line in receipts:
            with contextlib.suppress(ValueError, TypeError):
                path, event_ids = json.loads(line)
                places |= dict.fromkeys(map(str, event_ids), str(path))
    return places


def _name_of(path: str) -> str:
    return "/".join(path.split(os.sep)[-3:])


def _day_of(path: str) -> int:
    """When a log file was started; the dawn of time if someone else named it."""
    try:
        return parse_time(_name_of(path)[:10].replace("/", "-"))
    except ValueError:
        return 0


class Outbox:
    """Works through the `own` table, whose `missing` rows are events that no log file is known to hold.

    The journal does not say which events are this clone's to log, so `logged` beside it does, for a new index.
    """

    def __init__(self, workspace: Workspace, git: Git, index: Index, journal: Journal) -> None:
        self._workspace = workspace
        self._git = git
        self._index = index
        self._journal = journal
        self._receipts = os.path.join(os.path.dirname(journal.path), RECEIPTS)
        self._written: list[tuple[str, int, OpenFile]] = []  # each file, and its size before
        self._receipts_size = 0

    def restore(self) -> None:
        """Fill a new index's `own` table, before the log is read."""
        places = read_receipts(os.path.dirname(self._journal.path))
        db = self._index.db
        present = {path for path in set(places.values()) if os.path.exists(path)}
        rows = [(path, path not in present, event_id) for event_id, path in places.items()]
        db.executemany("INSERT OR REPLACE INTO own SELECT seq, ?, ? FROM events WHERE id = ?", rows)
        # So that it is noticed when one of these files vanishes, alone or with its worktree.
        db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, '')", map(os.path.split, present))
        for log_dir in {path.rsplit(os.sep, 3)[0] for path in present}:
            self._index.set(f"open:{log_dir}", OpenFile("", "", "busy"))

    def mend(self) -> None:
        """Take back half a line that a killed writer left. The journal has the event, so the next write logs it."""

        def is_ours(start: bytes) -> bool:
            places = self._index.rows("SELECT position, length FROM own CROSS JOIN events USING (seq) WHERE missing")
            return any(line.startswith(start) for line in self._journal.read(places))

        if last := self._index.get(f"open:{self._workspace.log_dir}"):
            self._writer().drop_torn_line(OpenFile(*last), is_ours)

    def flush(self, now: int, private_types: list[str]) -> None:
        """Events about a private bead stay owed, in case it stops being one."""
        self._inherit_from_removed_worktrees()
        self._excuse_carried()
        may_leave, *arguments = not_private(private_types)
        sql = f"""SELECT path, seq, position, length FROM own CROSS JOIN events USING (seq)
            WHERE missing AND {may_leave} ORDER BY seq"""
        by_folder: dict[str, list[tuple[int, int, int]]] = {}
        for path, seq, position, length in self._index.rows(sql, arguments):
            by_folder.setdefault(_name_of(path).rpartition("/")[0], []).append((seq, position, length))
        for folder in sorted(by_folder, key=lambda folder: (not folder, folder)):  # new events, with none, come last
            batch, size = [], 0
            for row in by_folder[folder]:
                batch.append(row)
                size += row[2]
                if size >= FILE_BYTES:
                    self._write(batch, now, folder)
                    batch, size = [], 0
            if batch:
                self._write(batch, now, folder)
        self._signal_watchers()

    def _inherit_from_removed_worktrees(self) -> None:
        db = self._index.db
        sql = "SELECT key FROM meta WHERE key BETWEEN 'open:' AND 'open;' OR key BETWEEN 'hot:' AND 'hot;'"
        places = (key.partition(":") for (key,) in self._index.rows(sql))
        for folder in {os.path.dirname(path) if kind == "open" else path for kind, _, path in places}:
            if not os.path.isdir(folder):
                log_dir = os.path.join(folder, "log")
                span = (log_dir, log_dir + "\x7f")
                db.execute("UPDATE own SET missing = 1 WHERE path BETWEEN ? AND ?", span)
                db.execute("DELETE FROM files WHERE folder BETWEEN ? AND ?", span)
                keys = (f"open:{log_dir}", f"hot:{folder}", f"cold:{folder}", f"held:{folder}")
                db.execute("DELETE FROM meta WHERE key IN (?, ?, ?, ?)", keys)

    def _excuse_carried(self) -> None:
        """A file that is back, or that left with a branch switch, needs no writing again while that branch lasts."""
        index, checkout = self._index, self._workspace.checkout
        sql = "SELECT DISTINCT path FROM own INDEXED BY own_missing WHERE missing AND path != ''"
        doubtful = {row[0] for row in index.rows(sql)}
        on_branches, marks_then = map(set, index.get("on_branches", ((), ())))
        marks = branch_marks(checkout) if checkout and (doubtful or on_branches) else set()
        if not marks >= marks_then:
            doubtful |= on_branches
        if not doubtful and marks == marks_then:
            return
        places = {path: self._present_copy(path) for path in doubtful}
        gone = [path for path, place in places.items() if not place]
        committed: set[str] = set()
        if gone and checkout:
            since = (min(map(_day_of, gone)) - DAY) // SECOND
            names = repository.committed_under(self._git, self._workspace.log_dir, since)
            committed = {path for path in gone if _name_of(path) in names}
        rows = [(place or path, not place and path not in committed, path) for path, place in places.items()]
        index.db.executemany("UPDATE own SET path = ?, missing = ? WHERE path = ?", rows)
        on_branches = on_branches - doubtful | committed
        index.set("on_branches", (list(on_branches), list(marks) if on_branches else []))

    def _present_copy(self, path: str) -> str | None:
        """A file keeps its name when its checkout is moved, or its worktree's branch is merged here."""
        here = os.path.join(self._workspace.log_dir, *_name_of(path).split("/"))
        return next(filter(os.path.exists, (path, here)), None)

    def _writer(self) -> LogWriter:
        workspace, checkout = self._workspace, self._workspace.checkout
        return LogWriter(
            workspace.log_dir,
            workspace.scratch,
            checkout.git_dir if checkout else None,
            lambda path: repository.staged_size(self._git, checkout, path) if checkout else None,
            lambda path: repository.is_new_to_git(self._git, path),
        )

    def _write(self, batch: list[tuple[int, int, int]], now: int, lost_from: str) -> None:
        workspace, index = self._workspace, self._index
        lines = list(self._journal.read(row[1:] for row in batch))
        if not all(map(is_intact, lines)):
            raise Damaged("the journal is not what the index says")
        last = index.get(f"open:{workspace.log_dir}")
        content = b"\n".join(lines) + b"\n"
        if lost_from:
            written = self._writer().write_again(content, lost_from, now)
        else:
            written = self._writer().write(content, OpenFile(*last) if last else None, now)
        path = os.path.join(workspace.log_dir, *written.name.split("/"))
        if not self._written:
            self._receipts_size = signed_size(signature(self._receipts))
        self._written.append((path, 0 if lost_from else signed_size(written.signature) - len(content), written))
        with contextlib.suppress(OSError), open(self._receipts, "a", encoding="ascii", opener=shared) as receipts:
            receipts.write("\n" + json.dumps([path, [*map(claimed_id, lines)]]))  # first, to end a torn line
        index.set(f"open:{workspace.log_dir}", written)
        index.set(f"hot:{workspace.beads_dir}", index.get(f"hot:{workspace.beads_dir}", {}) | {path: written.signature})
        index.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", (*os.path.split(path), written.signature))
        index.db.executemany("UPDATE own SET path = ?, missing = 0 WHERE seq = ?", [(path, row[0]) for row in batch])
        index.db.executemany("UPDATE events SET logged = 1 WHERE seq = ?", [(row[0],) for row in batch])

    def take_back(self) -> bool:
        """Undo this flush, for a write that is to fail. False if git may have seen a file, which must then stay."""
        checkout = self._workspace.checkout
        git_index = os.path.join(checkout.git_dir, "index") if checkout else ""
        if any(
            os.path.exists(f"{git_index}.lock") or signature(git_index) != left.git_index
            for _, _, left in self._written
        ):
            return False
        try:
            for path, size, _ in reversed(self._written):
                if size:
                    os.truncate(path, size)
                else:
                    os.unlink(path)
            if self._written and os.path.exists(self._receipts):
                os.truncate(self._receipts, self._receipts_size)
        except OSError:
            return False
        return True

    def _signal_watchers(self) -> None:
        """Viewers such as beads-ui watch only what lies directly in `.beads`."""
        with contextlib.suppress(OSError):
            try:
                os.utime(os.path.join(self._workspace.beads_dir, "last-touched"))
            except FileNotFoundError:
                os.utime(self._workspace.local_dir)
                with open(os.path.join(self._workspace.beads_dir, ".gitignore"), "rb") as ignored:
                    if b"last-touched" in ignored.read().split():
                        open(os.path.join(self._workspace.beads_dir, "last-touched"), "ab", opener=shared).close()
