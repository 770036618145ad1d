"""The clone's register of runs: which are alive, what each has started, and the agents' logs.

A run holds a lock on its folder, which the system frees when it dies.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import time
from collections.abc import Iterator

from filelock import Timeout

from bd.delivery.running.processes import Leader
from bd.git.layout import children
from bd.ledger.lock import long_lock
from bd.model.attempts import LOG_FOLDER
from bd.text.files import make_folders, write_atomically

_LOG_SECONDS = 30 * 24 * 3600


class Register:
    def __init__(self, home: str) -> None:
        self._runs = os.path.join(home, "runs")
        self._logs = os.path.join(home, LOG_FOLDER)

    @contextlib.contextmanager
    def entered(self, mark: str) -> Iterator[None]:
        """If the block fails, the entry stays, and the next run clears up after it."""
        make_folders(self._runs)
        make_folders(self._logs)
        self._prune_logs()
        with long_lock(self._lock(mark)):
            make_folders(os.path.join(self._runs, mark))
            yield
            self._strike_out(mark)

    def dead_runs(self) -> Iterator[tuple[str, list[Leader]]]:
        """Each is struck out once the caller has dealt with it. Its lock is held until then, so it passes for alive."""
        for mark in self._marks():
            with contextlib.suppress(Timeout), long_lock(self._lock(mark), timeout=0):
                yield mark, self._leaders(mark)
                self._strike_out(mark)

    def has(self, run: str) -> bool:
        """Whether that run is of this clone, and either alive or not yet cleared up."""
        return any(run_name(mark) == run for mark in self._marks())

    def note_leader(self, mark: str, agent: str, leader: Leader) -> None:
        write_atomically(os.path.join(self._runs, mark, f"{agent}.json"), json.dumps(leader))

    def forget_leader(self, mark: str, agent: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(os.path.join(self._runs, mark, f"{agent}.json"))

    def log_path(self, bead_id: str, agent: str) -> str:
        return os.path.join(self._logs, re.sub(r"[^\w.-]", "-", bead_id, flags=re.ASCII)[:80] + f".{agent}.log")

    def _marks(self) -> list[str]:
        return [name for name in children(self._runs) if re.fullmatch(r"[0-9a-f]{32}", name)]

    def _lock(self, mark: str) -> str:
        return os.path.join(self._runs, f"{mark}.lock")

    def _leaders(self, mark: str) -> list[Leader]:
        found = []
        for name in children(folder := os.path.join(self._runs, mark)):
            with contextlib.suppress(OSError, ValueError, TypeError), open(os.path.join(folder, name), "rb") as file:
                found.append(Leader(*json.load(file)))
        return found

    def _strike_out(self, mark: str) -> None:
        shutil.rmtree(os.path.join(self._runs, mark), ignore_errors=True)
        with contextlib.suppress(OSError):
            os.unlink(self._lock(mark))

    def _prune_logs(self) -> None:
        for name in children(self._logs):
            with contextlib.suppress(OSError):
                if os.stat(path := os.path.join(self._logs, name)).st_mtime < time.time() - _LOG_SECONDS:
                    os.unlink(path)


def new_mark() -> str:
    return os.urandom(16).hex()


def run_name(mark: str) -> str:
    """What events, and the names of its agents, call a run."""
    return mark[:8]


def run_of(agent: str) -> str | None:
    """The run that gave an agent this name."""
    found = re.fullmatch(r"\w+-([0-9a-f]{8})-\d+", agent)
    return found[1] if found else None
