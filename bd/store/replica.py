"""This clone's copy of the tracker: it keeps the index in step with every source, and appends events durably."""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from bd.errors import StorageError
from bd.git.run import Git
from bd.ledger.clock import Clock
from bd.ledger.journal import Journal
from bd.ledger.lock import WriteLock
from bd.ledger.watch import unchanged
from bd.store.index import FILE_NAME, IN_LIST, Index, is_damaged
from bd.store.workspace import Workspace
from bd.text.files import signature

if TYPE_CHECKING:
    from bd.store.intake import Intake, Progress

T = TypeVar("T")

_SWEEP_SECONDS = 1.0


@contextlib.contextmanager
def _storage_faults() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        place = f" ({error.filename})" if isinstance(error, OSError) and error.filename else ""
        raise StorageError(
            f"cannot write to the tracker: {cause}{place}",
            hint="Free some disk space or allow writing there, then run the command again. Earlier data is intact.",
        ) from error


class Replica:
    """For one thread. Any number of them, in any processes, may share a clone."""

    def __init__(self, workspace: Workspace, git: Git, clock: Clock, progress: Progress | None = None) -> None:
        self._workspace = workspace
        self._git = git
        self._clock = clock
        self._progress = progress
        self._index: Index | None = None
        self._lock = WriteLock(None)
        self._swept = (0.0, "")
        self._use(workspace.home)

    def _use(self, home: str | None) -> None:
        self.close()
        self._home = home
        self.journal = Journal(os.path.join(home, "journal")) if home else None
        self._lock = WriteLock(os.path.join(home, "lock") if home else None)

    def close(self) -> None:
        self._lock.close()
        if self._index:
            self._index.close()
            self._index = None

    def rows(self, sql: str, arguments: Sequence[object] = ()) -> list[Any]:
        """Query the index as of the last `refresh`."""
        return self._healing(lambda index: index.rows(sql, arguments))

    def get(self, key: str, default: Any = None) -> Any:
        return self._healing(lambda index: index.get(key, default))

    def remember(self, key: str, value: object) -> None:
        """Keep a value for `get`, for as long as the index lasts."""
        self.take(lambda intake: intake.index.set(key, value))

    def remotes(self, kind: Literal["all", "with_branch", "synced"] = "all") -> list[str]:
        """Git's remotes; or those whose shared branch is known here; or those that this clone has synced with."""
        return list(self.get("remotes", {}).get(kind, ()))

    def followed(self) -> tuple[str | None, str | None]:
        """The address that events count as shared with, and the tip of its branch."""
        address, tip = self.get("shared", (None, None))
        return address, tip

    def events_seen(self) -> int:
        """It grows whenever there is news."""
        return int(self.rows("SELECT coalesce(max(seq), 0) FROM events")[0][0])

    def damage(self, *paths: str, within: str | None = None) -> list[tuple[str, int, str]]:
        """Source, line and cause of each line that was left out of these files, or of those `within` a folder."""
        sql = (
            f"SELECT DISTINCT source, line, cause FROM damage WHERE path {IN_LIST} OR instr(path, ?) = 1 ORDER BY 1, 2"
        )
        return self.rows(sql, (json.dumps(paths), within and within + os.sep))

    def tables(self) -> list[str]:
        return [row[0] for row in self.rows("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")]

    def refresh(self) -> None:
        """Take in any news. If the home cannot be written, as on a full disk, fold in memory instead."""
        if self._lock.held or self._is_fresh():
            return
        try:
            with self._lock:
                self._catch_up()
        except (OSError, sqlite3.OperationalError):
            if self._home is None:
                raise
            self._use(None)
            self._catch_up()

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the clone's lock, with all news taken in. Never across a network call or a gate."""
        if self._lock.held:
            yield
            return
        if self._workspace.home is None:
            raise StorageError(
                f"neither git's directory nor {self._workspace.beads_dir} can be written",
                hint="Allow writing to the working tree. Reading works as it is.",
                code="read_only",
            )
        if self._home is None:
            self._use(self._workspace.home)
        with _storage_faults():
            os.makedirs(self._workspace.home, exist_ok=True)
            with self._lock:
                self._catch_up()
                yield

    def append(self, lines: Sequence[bytes], *, log: bool = True, also_log: Sequence[int] = ()) -> int:
        """Store events, all or none, and say how many were new. `also_log` are earlier events that they rest on."""
        from bd.ledger.events import claimed_id, require_readable
        from bd.store.outbox import Outbox

        def write(intake: Intake) -> None:
            assert self.journal
            by_id = {claimed_id(line): line for line in lines}
            known = intake.known(list(by_id))
            if fresh := [line for event_id, line in by_id.items() if event_id not in known]:
                self.journal.append(fresh)
            intake.replay_journal(owed_to_log=log)
            if intake.new_events != len(fresh):
                require_readable(fresh)
            sql = "INSERT OR IGNORE INTO own SELECT seq, '', 1 FROM events WHERE seq = ? AND NOT logged"
            intake.index.db.executemany(sql, [(seq,) for seq in (*also_log, *known.values()) if log])

        def write_and_log(index: Index) -> int:
            assert self.journal
            size = self.journal.size()
            try:
                with index.transaction():
                    added = self._run(index, write)
                    if log:
                        Outbox(self._workspace, self._git, index, self.journal).flush(self._clock())
                return added
            except BaseException:
                self.journal.cut(size)
                raise

        with self.locked():
            return self._healing(write_and_log)

    def take(self, work: Callable[[Intake], None]) -> int:
        """Run `work` as one transaction under the lock, and say how many events it brought."""
        with self.locked():
            return self._healing(lambda index: self._transact(index, work))

    def rebuild(self) -> None:
        with self.locked():
            self._start_afresh()

    def _healing(self, action: Callable[[Index], T]) -> T:
        if self._index is None:
            self.refresh()
        try:
            if self._index:
                return action(self._index)
        except sqlite3.DatabaseError as error:
            if not is_damaged(error):
                raise
        with _storage_faults(), self._lock:
            return action(self._start_afresh())

    def _is_fresh(self) -> bool:
        try:
            if self._index is None or self._index.was_replaced():
                self.close()
                path = self._index_path()
                if not path or not os.path.exists(path):
                    return False
                self._index = Index(path)
            return self._has_no_news(self._index)
        except (OSError, sqlite3.DatabaseError):
            self.close()
            return False

    def _has_no_news(self, index: Index) -> bool:
        workspace = self._workspace
        if self.journal and self.journal.size() != index.get("journal", [0])[0]:
            return False
        hot = index.get(f"hot:{workspace.beads_dir}")
        if hot is None or not unchanged(hot):
            return False
        # Git cannot change an old folder without changing its own index.
        git_index = signature(os.path.join(workspace.checkout.git_dir, "index")) if workspace.checkout else ""
        now = time.monotonic()
        if not self._swept[0] or now - self._swept[0] > _SWEEP_SECONDS or git_index != self._swept[1]:
            cold = index.get(f"cold:{workspace.beads_dir}", {})
            if not unchanged({path: mark for path, mark in cold.items() if path not in hot}):
                return False
            self._swept = (now, git_index)
        return True

    def _index_path(self) -> str | None:
        return os.path.join(self._home, FILE_NAME) if self._home else None

    def _catch_up(self) -> None:
        if self._is_fresh():
            return
        try:
            if self._index and self._follows_journal(self._index):
                self._take_news(self._index, rebuilding=False)
                return
        except sqlite3.DatabaseError as error:
            if not is_damaged(error):
                raise
        self._start_afresh()

    def _follows_journal(self, index: Index) -> bool:
        """False if the journal was cut or replaced, or the index was never filled."""
        if not self.journal:
            return True
        bookmark = index.get("journal")
        return bookmark is not None and self.journal.bookmark(bookmark[0]) == tuple(bookmark)

    def _start_afresh(self) -> Index:
        self.close()
        if self.journal:
            self.journal.end_last_line()
        self._index = Index.create(self._index_path())
        self._take_news(self._index, rebuilding=True)
        return self._index

    def _take_news(self, index: Index, *, rebuilding: bool) -> None:
        from bd.store.outbox import Outbox
        from bd.store.sources import Sources

        def look(intake: Intake) -> None:
            intake.replay_journal(owed_to_log=not rebuilding)
            if self.journal:
                outbox = Outbox(self._workspace, self._git, index, self.journal)
                if rebuilding:
                    outbox.restore()
                else:
                    outbox.mend()
            Sources(self._workspace, self._git, intake, self.journal.path if self.journal else None).take_news()

        self._transact(index, look)
        index.share()

    def _transact(self, index: Index, work: Callable[[Intake], None]) -> int:
        with index.transaction():
            return self._run(index, work)

    def _run(self, index: Index, work: Callable[[Intake], None]) -> int:
        from bd.store.intake import Intake

        intake = Intake(index, self.journal, self._progress)
        work(intake)
        intake.finish()
        return intake.new_events
