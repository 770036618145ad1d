"""Runs one agent in one worktree, for a bounded time."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from bd.delivery.running import processes
from bd.delivery.running.hosts import SESSION_VARIABLES, Told, read_log
from bd.delivery.running.register import Register
from bd.delivery.running.settings import Program
from bd.tracker.context import Context

_OUR_VARIABLES = ("BEADS_DIR", "BEADS_DB", "BD_DB", "BD_ACTOR", "BD_JSON", "BEADS_SESSION", "BD_SESSION", "OLDPWD")
_POLL = 0.1
_BETWEEN_CHECKS = 5.0


class Task(NamedTuple):
    """`is_wanted` is asked now and then, and the agent is ended once it is not. `budget` is in dollars."""

    program: Program
    bead_id: str
    prompt: str
    log: str
    variables: dict[str, str]
    budget: float | None
    is_wanted: Callable[[], bool]


class Session(NamedTuple):
    """`code` is None if the agent had to be ended."""

    told: Told
    code: int | None
    seconds: float
    log: str


class Launcher(NamedTuple):
    register: Register
    mark: str
    timeout: float
    stopping: threading.Event

    def run(self, task: Task, there: Context) -> Session:
        """`there` is the agent's own context, in its worktree. No process of the agent outlives this call."""
        name, directory, log = there.actor, there.workspace.work_root, task.log
        mark, prompt = f"{self.mark}/{name}", log.removesuffix(".log") + ".prompt"
        with open(prompt, "wb", opener=processes.private) as file:
            file.write(task.prompt.encode(errors="replace"))
        env = {**_environment(there), **task.variables, "BEADS_BEAD": task.bead_id, processes.MARK: mark}
        began = time.monotonic()
        try:
            words = task.program.words(directory, task.budget)
            process, leader = processes.start(words, directory=directory, env=env, prompt=prompt, log=log)
        except OSError as error:
            return Session(Told(error=str(error), cost=0, trouble="missing"), 127, 0, log)
        try:
            self.register.note_leader(self.mark, name, leader)
            code = self._wait(process, task, began + self.timeout)
            seconds = round(time.monotonic() - began, 2)
        finally:
            processes.end(mark, [leader])
            process.poll()
            self.register.forget_leader(self.mark, name)
        return Session(read_log(task.program.host, log, code), code, seconds, log)

    def _wait(self, process: subprocess.Popen[bytes], task: Task, deadline: float) -> int | None:
        checked = time.monotonic()
        while process.poll() is None and time.monotonic() < deadline and not self.stopping.wait(_POLL):
            if time.monotonic() > checked + _BETWEEN_CHECKS:
                if not task.is_wanted():
                    break
                checked = time.monotonic()
        return process.poll()


def _environment(there: Context) -> dict[str, str]:
    workspace = there.workspace
    env = {name: value for name, value in there.git.env.items() if name not in (*_OUR_VARIABLES, *SESSION_VARIABLES)}
    env |= {"BEADS_ACTOR": there.actor, "BD_PROOF": "strict", "PWD": workspace.work_root}
    if not workspace.beads_dir.startswith(workspace.work_root + os.sep):
        env["BEADS_DIR"] = workspace.beads_dir
    if not shutil.which("bd", path=env.get("PATH")):
        env["PATH"] = os.pathsep.join(filter(None, (env.get("PATH"), os.path.dirname(sys.executable))))
    return env
