"""Runs git without prompts, hooks or side effects on the user's index.

`Git.query` serves the audit and the doctor through GitPython's command wrapper. All else starts git directly, because
importing GitPython would double the work of `bd route`, and because the wrapper can add to `os.environ` but not take
from it. GitPython's object model is never used: it cannot read reftable or SHA-256 repositories.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from bd.errors import BdError
from bd.git.layout import enclosing_checkout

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
# A partial clone would fetch what it lacks. Unlike `protocol.allow`, the first of these outranks all of git's config.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
_NO_UPKEEP = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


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

    def relative(self, path: str) -> str:
        """A path as git spells it."""
        return os.path.relpath(path, self.directory).replace(os.sep, "/")

    def attempt(
        self,
        *args: str,
        stdin: bytes | None = None,
        timeout: float = LOCAL_TIMEOUT,
        env: Mapping[str, str] | None = None,
        network: bool = False,
        hooks: bool = False,
    ) -> Finished:
        """Run git and return whatever happened. `env` adds variables, such as GIT_INDEX_FILE.

        Only `network` lets git reach a remote. `hooks` lets the user's hooks run, and they may need the network too.
        """
        from bd.git.process import run_bounded

        command = ["git", *_NO_UPKEEP, *(() if hooks else _NO_HOOKS), *args]
        variables = {**self.env, **_UNATTENDED, **({} if network or hooks else _OFFLINE), **(env or {})}
        try:
            return run_bounded(command, cwd=self.directory, env=variables, timeout=timeout, stdin=stdin)
        except OSError as error:
            raise _cannot_run(error.strerror) from None

    def query(self, *args: str, stdin: bytes | None = None) -> Finished:
        """As `attempt`, for a command that only reads and is off the everyday path."""
        if self._location is None:
            return self.attempt(*args, stdin=stdin)  # for git's own account of what is wrong
        from subprocess import PIPE

        from bd.git.process import wait_bounded

        try:
            from git.cmd import Git as Wrapper
            from git.exc import GitCommandNotFound
        except ImportError as error:  # importing it runs git
            raise _cannot_run(str(error).partition("\n")[0]) from None
        try:
            # As a process, since the wrapper's own timeout is refused on Windows and outlives Ctrl-C elsewhere.
            running = Wrapper(self.directory).execute(
                ["git", *_NO_UPKEEP, *_NO_HOOKS, *args],
                env=self.env | _UNATTENDED | _OFFLINE | self._location,
                istream=PIPE,
                as_process=True,
                start_new_session=True,
            )
        except (GitCommandNotFound, OSError) as error:
            raise _cannot_run(str(error.__cause__ or error)) from None
        assert running.proc
        return wait_bounded(running.proc, timeout=LOCAL_TIMEOUT, stdin=stdin)

    @cached_property
    def _location(self) -> dict[str, str] | None:
        """Values that override those of a git hook. None unless git accepts this checkout."""
        checkout = enclosing_checkout(self.directory)
        # With GIT_DIR set, git does not check who owns the repository, so it is asked once without.
        if self.attempt("rev-parse", "--git-dir").code or checkout is None:
            return None
        return {
            "GIT_DIR": checkout.git_dir,
            "GIT_COMMON_DIR": checkout.common_dir,
            "GIT_WORK_TREE": checkout.root,
            "GIT_INDEX_FILE": os.path.join(checkout.git_dir, "index"),
            "GIT_OBJECT_DIRECTORY": os.path.join(checkout.common_dir, "objects"),
        }

    def output(self, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> bytes:
        """Run a local git command that is expected to succeed."""
        return output_of(self.attempt(*args, stdin=stdin, env=env))

    def line(self, *args: str) -> str | None:
        """The answer to a question that may have none, such as `rev-parse --verify`."""
        return line_of(self.attempt(*args))

    def names(self, *args: str) -> list[str]:
        """The paths printed by a command that was given `-z`."""
        return [os.fsdecode(name) for name in self.output(*args).split(b"\0") if name]


def _cannot_run(cause: str | None) -> GitError:
    return GitError(f"git cannot be run ({cause})", hint="Install git and put it on PATH.")


def output_of(result: Finished) -> bytes:
    """What a command printed that was expected to succeed."""
    if result.code:
        raise GitError(f"git failed: {complaint(result)}", hint="Check the repository with `git status`.")
    return result.stdout


def line_of(result: Finished) -> str | None:
    """What a command answered; None if it failed."""
    return None if result.code else result.stdout.decode(errors="replace").strip()


def complaint(result: Finished) -> str:
    """What git said went wrong, on one line."""
    if result.timed_out:
        return "no answer in time"
    lines = [line.strip() for line in result.stderr.decode(errors="replace").splitlines()]
    return "; ".join([line for line in lines if line and not line.startswith("hint:")][:3]) or f"exit {result.code}"
