"""Runs git without prompts, hooks or side effects on the user's index.

GitPython's command wrapper does not serve here. It adds to `os.environ` and cannot take a hook's GIT_DIR away, it takes
standard input only as a file, and it has no timeout on Windows. Importing it would double the work of `bd route`.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from bd.errors import BdError

if TYPE_CHECKING:
    from bd.git.process import Finished

LOCAL_TIMEOUT = 600.0
NO_NETWORK = ("-c", "protocol.allow=never")  # a partial clone would otherwise fetch what it lacks

# Git sets these for its hooks; they would aim our commands at the hook's repository or index.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
)
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_SETTINGS = ("-c", f"core.hooksPath={os.devnull}", "-c", "gc.auto=0", "-c", "maintenance.auto=false")


class GitError(BdError):
    code = "git_failed"


class Git:
    """Git commands in one checkout."""

    def __init__(self, directory: str, env: Mapping[str, str]) -> None:
        self.directory = directory
        self._env = env

    @property
    def env(self) -> dict[str, str]:
        """The caller's environment, less what would aim git at another repository."""
        return {name: value for name, value in self._env.items() if name not in _INHERITED}

    def attempt(self, *args: str, stdin: bytes | None = None, timeout: float = LOCAL_TIMEOUT) -> Finished:
        """Run git and return whatever happened."""
        from bd.git.process import run_bounded

        command = ["git", *_SETTINGS, *args]
        try:
            return run_bounded(command, cwd=self.directory, env=self.env | _UNATTENDED, timeout=timeout, stdin=stdin)
        except OSError as error:
            raise GitError(f"git cannot be run ({error.strerror})", hint="Install git and put it on PATH.") from None

    def output(self, *args: str, stdin: bytes | None = None) -> bytes:
        """Run a local git command that is expected to succeed."""
        result = self.attempt(*args, stdin=stdin)
        if result.code:
            raise GitError(f"git failed: {complaint(result)}", hint="Check the repository with `git status`.")
        return result.stdout

    def line(self, *args: str) -> str | None:
        """The answer to a question that may have none, such as `rev-parse --verify`."""
        result = self.attempt(*args)
        return None if result.code else result.stdout.decode(errors="replace").strip()

    def names(self, *args: str) -> list[str]:
        """The paths printed by a command that was given `-z`."""
        return [os.fsdecode(name) for name in self.output(*args).split(b"\0") if name]


def complaint(result: Finished) -> str:
    """What git said went wrong, on one line."""
    if result.timed_out:
        return "no answer in time"
    lines = [line.strip() for line in result.stderr.decode(errors="replace").splitlines()]
    return "; ".join([line for line in lines if line and not line.startswith("hint:")][:3]) or f"exit {result.code}"
