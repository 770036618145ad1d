"""The clone's write lock.

It is SQLite's own file lock on an empty database. The system releases it when its holder dies, and it costs no
import, whereas importing filelock would make every write about half as slow again.
"""

from __future__ import annotations

import os
import sqlite3
import time
from typing import TYPE_CHECKING

from bd.errors import StorageError
from bd.text.files import touch

if TYPE_CHECKING:
    from filelock import BaseFileLock

_PATIENCE = 300.0
_POLL = 0.02


class LockTimeout(StorageError):
    code = "lock_timeout"


def long_lock(path: str, timeout: float = -1) -> BaseFileLock:
    """A lock for long work, such as a sync, that all who may write to its folder can take."""
    from filelock import FileLock

    touch(path)
    # filelock sets the permissions each time that it takes the lock.
    return FileLock(path, timeout=timeout, mode=0o644 | os.stat(os.path.dirname(path)).st_mode & 0o020)


class WriteLock:
    """Exclusive among processes and among instances; re-entrant for the one that holds it."""

    def __init__(self, path: str | None) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._depth = 0

    @property
    def held(self) -> bool:
        return self._depth > 0

    def __enter__(self) -> None:
        if not self._depth and self._path:
            self._acquire(self._path)
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth and self._connection:
            self._connection.rollback()

    def close(self) -> None:
        if self._connection and not self._depth:
            self._connection.close()
            self._connection = None

    def _acquire(self, path: str) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not self._try(path):
            if time.monotonic() > deadline:
                raise LockTimeout(
                    f"another bd process has held the lock for {_PATIENCE:.0f} s",
                    hint="Resume or end that process, then try again. The lock ends with it.",
                )

    def _try(self, path: str) -> bool:
        if self._connection is None:
            touch(path)
        try:
            if self._connection is None:
                # SQLite's own waits lengthen, which starves the oldest waiter; short ones keep the queue fair.
                self._connection = sqlite3.connect(path, timeout=_POLL, isolation_level=None)
                self._inode = os.stat(path).st_ino
                self._connection.execute("PRAGMA journal_mode=MEMORY")
            self._connection.execute("BEGIN IMMEDIATE")
            if os.stat(path).st_ino == self._inode:  # a lock on a file that has been deleted shuts nobody out
                return True
        except FileNotFoundError:
            pass
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                os.truncate(path, 0)
            elif not error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_READONLY_DBMOVED")):
                self.close()
                raise
        self.close()
        return False
