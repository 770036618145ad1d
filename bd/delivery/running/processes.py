"""Starts an agent, and ends all that it started and nothing else.

Every process of a run inherits a random mark in its environment, so even a daemon that left the tree is found.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import psutil

from bd.text.files import shared

MARK = "RUN_BY_BD"  # gates get no variable that begins with BD_ or BEADS_
_GRACE = 3.0
_SWEEPS = 5


class Leader(NamedTuple):
    """The first process of a session. A process id is reused, so it counts only together with the start time."""

    pid: int
    started: float


def start(
    words: str | Sequence[str], *, directory: str, env: Mapping[str, str], prompt: str, log: str
) -> tuple[subprocess.Popen[bytes], Leader]:
    """Its input and output are files, so neither side can block the other, however much or little it reads."""
    if not isinstance(words, str):  # Windows finds an npm script only by its full name
        words = [shutil.which(words[0], path=env.get("PATH")) or words[0], *words[1:]]
    with open(prompt, "rb") as source, open(log, "ab", opener=private) as output:
        process = subprocess.Popen(
            words,
            shell=isinstance(words, str),
            cwd=directory,
            env=env,
            stdin=source,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    return process, Leader(process.pid, psutil.Process(process.pid).create_time())


def private(path: str, flags: int) -> int:
    """For a file that is not redacted."""
    return shared(path, flags, 0o600)


def end(mark: str, leaders: Sequence[Leader] = ()) -> int:
    """End the processes that bear `mark` or one below it, and the sessions of `leaders`. Returns how many."""
    ended: set[int] = set()
    for _ in range(_SWEEPS):  # one may fork while it is being ended
        if not (found := _find(mark, leaders)):
            break
        ended.update(process.pid for process in found)
        _end_all(found)
    return len(ended)


def end_gates(mark: str) -> None:
    """End the commands that this process is waiting for, but leave git to finish what it is writing."""
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            if child.environ().get(MARK) == mark and not child.name().startswith("git"):
                _end_all([child, *child.children(recursive=True)])


def _find(mark: str, leaders: Sequence[Leader]) -> list[psutil.Process]:
    sessions = {leader.pid: leader.started for leader in leaders if not _is_reused(leader)}
    own = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    found: dict[int, psutil.Process] = {}
    for pid in set(psutil.pids()) - own:
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            session = pid if sys.platform == "win32" else os.getsid(pid)
            is_member = session in sessions and process.create_time() >= sessions[session]
            if is_member or f"{process.environ().get(MARK)}/".startswith(f"{mark}/"):
                found |= {one.pid: one for one in (process, *process.children(recursive=True))}
    return [process for process in found.values() if _is_alive(process)]


def _is_reused(leader: Leader) -> bool:
    """No process gets an id while a session still has it, so a leader that has gone can still be trusted."""
    try:
        return bool(psutil.Process(leader.pid).create_time() != leader.started)
    except psutil.NoSuchProcess:
        return False


def still_running(leaders: Iterable[Leader]) -> list[Leader]:
    """For leaders from an earlier run, whose session may have ended since and left its id to a stranger's."""
    return [leader for leader in leaders if psutil.pid_exists(leader.pid) and not _is_reused(leader)]


def _is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def _end_all(processes: list[psutil.Process]) -> None:
    """Politely first, so that a host can save its session. No child is reaped, since its owner wants the status."""
    for signal in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with contextlib.suppress(psutil.Error):
                signal(process)  # psutil checks the start time first
        deadline = time.monotonic() + _GRACE
        while (processes := list(filter(_is_alive, processes))) and time.monotonic() < deadline:
            time.sleep(0.02)
