"""Runs a program for a bounded time, and leaves none of its processes behind when the time runs out."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple


class Finished(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes
    timed_out: bool


def run_bounded(
    command: str | Sequence[str],
    *,
    cwd: str,
    env: Mapping[str, str],
    timeout: float,
    stdin: bytes | None = None,
    output: IO[bytes] | None = None,
) -> Finished:
    """Run `command`, through the shell if it is a string. Both streams go to the file `output` when it is given.

    The program gets a session of its own, so it has no terminal on which to ask for a password.
    """
    process = subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
        stdout=output or subprocess.PIPE,
        stderr=subprocess.STDOUT if output else subprocess.PIPE,
        start_new_session=True,
    )
    return wait_bounded(process, timeout=timeout, stdin=stdin)


def wait_bounded(process: subprocess.Popen[bytes], *, timeout: float, stdin: bytes | None = None) -> Finished:
    """See a program to its end. It must have been started in a session of its own."""
    try:
        stdout, stderr = process.communicate(stdin, timeout=timeout)
    except BaseException as error:
        _kill_tree(process.pid)
        stdout = stderr = b""
        with contextlib.suppress(subprocess.TimeoutExpired):  # a daemon that got away may hold the pipes
            stdout, stderr = process.communicate(timeout=2)
        if not isinstance(error, subprocess.TimeoutExpired):
            raise
        return Finished(-1, stdout or b"", stderr or b"", timed_out=True)
    return Finished(process.returncode, stdout or b"", stderr or b"", timed_out=False)


def _kill_tree(pid: int) -> None:
    import psutil

    tree = []
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        tree = [root, *root.children(recursive=True)]  # some may have left the process group
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)  # the group also holds orphans, which are no longer in the tree
    for process in tree:
        with contextlib.suppress(psutil.Error):
            process.kill()
