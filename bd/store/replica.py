"""This clone's copy of the tracker: it keeps the index in step with every source, and appends events durably."""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from bd.errors import StorageError
from bd.git.run import Git
from bd.ledger.clock import Clock
from bd.ledger.journal import Journal
from bd.ledger.lock import WriteLock
from bd.ledger.watch import unchanged
from bd.store.index import FILE_NAME, IN_LIST, Index, is_damaged
from bd.store.workspace import Workspace
from bd.text.files import make_folders, signature

if TYPE_CHECKING:
    from bd.model.redaction import Redactions
    from bd.model.sharing import Sharing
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

    def __init__(
        self,
        workspace: Workspace,
        git: Git,
        clock: Clock,
        sharing: Callable[[], Sharing],
        progress: Progress | None = None,
    ) -> None:
        self.sharing = sharing
        self.notices: list[str] = []  # for the user, about writes that went through
        self._admit_all = False
        self._is_behind = False
        self._workspace = workspace
        self._git = git
        self._clock = clock
        self._progress = progress
        self._index: Index | None = None
        self._lock = WriteLock(None)
        self._swept = (0.0, "")
        self._use(workspace.home)

    def with_open_door(self) -> Replica:
        """Another, in memory and so without effect on this one, that holds nothing aside."""
        other = Replica(self._workspace, self._git, self._clock, self.sharing, self._progress)
        other._use(None)
        other._admit_all = True
        return other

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

    def team(self) -> dict[str, Any]:
        """What is known of the team's remote: its name as `remote`, its `address`, `has_branch`, or a `problem`."""
        return dict(self.get("team", {}))

    def held(self) -> dict[str, list[str]]:
        """By file of this checkout, the events that were held aside when it was last read."""
        return dict(self.get(f"held:{self._workspace.beads_dir}", {}))

    def redactions(self) -> Redactions | None:
        from bd.store.intake import known_redactions

        return self._healing(known_redactions)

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

    def refresh_all(self) -> None:
        """As `refresh`, with no trust in what a long-running program saw within the last second."""
        self._swept = (0.0, "")
        self.refresh()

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
            make_folders(self._workspace.home)
            with self._lock:
                self._catch_up()
                yield
        if self._is_behind:  # so that the next read takes the write in, in memory if it must
            self._is_behind = False
            self.close()

    def append(self, lines: Sequence[bytes], *, log: bool = True, also_log: Sequence[int] = ()) -> int:
        """Store events, all or none, and say how many were new. `also_log` are earlier events that they rest on."""
        from bd.ledger.events import claimed_id, parse_event, require_readable
        from bd.store.outbox import Outbox

        def write(intake: Intake) -> None:
            assert self.journal
            clean = (
                [intake.redacted(parse_event(line)).line for line in lines] if intake.index.get("redactions") else lines
            )
            by_id = {claimed_id(line): line for line in clean}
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
            size, added = self.journal.size(), 0
            outbox = Outbox(self._workspace, self._git, index, self.journal)
            try:
                with index.transaction():
                    added = self._run(index, write)
                    if log:
                        outbox.flush(self._clock(), self.sharing().private_types)
            except BaseException as error:
                if outbox.take_back():
                    self.journal.cut(size)
                    raise
                if not isinstance(error, OSError | sqlite3.OperationalError):
                    raise
                # Git has the events, so they have landed, and to report a failure would invite a duplicate.
                self.notices.append(f"the change is stored, but the index could not be updated: {error}")
                self._is_behind = True
            return added

        with self.locked():
            added = self._healing(write_and_log)
            self._purge_if_due()
            return added

    def take(self, work: Callable[[Intake], None]) -> int:
        """Run `work` as one transaction under the lock, and say how many events it brought."""
        with self.locked():
            added = self._healing(lambda index: self._transact(index, work))
            self._purge_if_due()
            return added

    def lock(self) -> WriteLock:
        """The bare lock, for work that must not rely on the index."""
        return self._lock

    def rebuild(self) -> None:
        with _storage_faults(), self._lock:
            self._start_afresh()
            self._purge_if_due()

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
        if self.journal and self.journal.mark() != index.get("journal_mark"):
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
            sharing = self.sharing()
            if workspace.checkout and index.get("team", {}).get("setting") != [sharing.remote, sharing.branch]:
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
            else:
                self._start_afresh()
        except sqlite3.DatabaseError as error:
            if not is_damaged(error):
                raise
            self._start_afresh()
        self._purge_if_due()

    def _follows_journal(self, index: Index) -> bool:
        """False if the journal was cut, replaced or damaged, or the index was never filled."""
        if not self.journal:
            return True
        bookmark = index.get("journal")
        if bookmark is None or self.journal.bookmark(bookmark[0]) != tuple(bookmark):
            return False
        if self.journal.size() > bookmark[0] or self.journal.mark() == index.get("journal_mark"):
            return True
        from bd.store.mending import Reading

        reading = Reading(self.journal)  # something wrote to it without adding to it
        return (
            not (reading.unreadable or reading.tail)
            and len(reading.sound) == index.rows("SELECT count(*) FROM events")[0][0]
        )

    def _start_afresh(self, redactions: Redactions | None = None) -> Index:
        from bd.store.mending import mend

        self.close()
        if self.journal:
            mend(self.journal)
        self._index = Index.create(self._index_path())
        if redactions:
            self._index.set("redactions", redactions.stored())
        self._take_news(self._index, rebuilding=True)
        return self._index

    def _purge_if_due(self) -> None:
        """A redaction has arrived, and what was stored before it may hold its text."""
        if not (self.get("purge_due") and (redactions := self.redactions())):
            return
        from bd.store.purging import purge_home, purge_worktrees

        if self.journal:
            purge_worktrees(self._workspace, self._git, self.journal, redactions)
        if not self.journal or purge_home(self.journal, redactions):
            self._start_afresh(redactions)
        self._healing(lambda index: self._transact(index, lambda _: index.set("purge_due", False)))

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
            Sources(self._workspace, self._git, self.sharing(), intake, admit_all=self._admit_all).take_news()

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
