"""The process of an agent's host, which tells a session that has ended from one that is only quiet."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

# What may stand between a host and the bd that it runs. On Windows, that includes Python's launcher.
_GO_BETWEENS = {"sh", "bash", "dash", "zsh", "fish", "cmd", "powershell", "pwsh", "env", "timeout", "uv", "uvx", "bd"}
_GO_BETWEENS |= {"python"} if os.name == "nt" else set()
_DEEPEST = 40


class Process:
    """`mark` stays unique when the number is used again, and names the sandbox or container that it counts in."""

    def __init__(self, pid: int, parent: int, name: str, started: str) -> None:
        self.parent = parent
        self.name = name.lower().removesuffix(".exe")
        self.mark = f"{pid}/{started}/{_namespace()}"


def _namespace() -> str:
    try:
        return str(os.stat("/proc/self/ns/pid").st_ino)
    except OSError:
        return ""


def find(pid: int) -> Process | None:
    """None if it does not run. Linux is read directly, since loading psutil would slow every session's start."""
    if os.path.exists("/proc/self/stat"):
        with contextlib.suppress(OSError, ValueError, IndexError), open(f"/proc/{pid}/stat", "rb") as file:
            name, _, rest = file.read().decode(errors="replace").partition("(")[2].rpartition(")")
            state, parent, *others = rest.split()
            return None if state == "Z" else Process(pid, int(parent), name, others[17])
        return None
    import psutil

    with contextlib.suppress(psutil.Error, ValueError, OverflowError):
        found = psutil.Process(pid)
        return Process(pid, found.ppid(), found.name(), str(int(found.create_time())))
    return None


def ancestors() -> Iterator[Process]:
    """This process's parent first."""
    pid = os.getppid()
    for _ in range(_DEEPEST):
        if not (process := find(pid)):
            return
        yield process
        pid = process.parent


def caller() -> Process | None:
    """The program that ran this one, past any shell."""
    return next((process for process in ancestors() if process.name not in _GO_BETWEENS), None)


def is_running(mark: str) -> bool | None:
    """None when there is no telling, as from a sandbox that hides other processes."""
    pid, *rest = mark.split("/")
    if not pid.isdecimal() or rest[1:] != [_namespace()]:
        return None
    return (process := find(int(pid))) is not None and process.mark == mark
