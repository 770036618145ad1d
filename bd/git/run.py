"""Runs git without prompts, hooks or side effects on the user's index.

`Git.query` serves the audit and the doctor through GitPython's command wrapper. All else starts git directly, because
importing GitPython would double the work of `bd route`, and because the wrapper can add to `os.environ` but not take
from it. GitPython's object model is never used: it cannot read reftable or SHA-256 repositories.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from bd.errors import BdError
from bd.git.layout import Checkout, enclosing_checkout

if TYPE_CHECKING:
    from bd.git.process import Finished

LOCAL_TIMEOUT = 600.0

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
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
# A partial clone would fetch what it lacks. Unlike `protocol.allow`, the first of these outranks all of git's config.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
# An empty fsmonitor, since git before 2.36 would run a program named "false".
_NO_UPKEEP = ("gc.auto=0", "maintenance.auto=false", "core.fsmonitor=")
_HOOK_EVENTS = (
    "reference-transaction post-index-change pre-push pre-auto-gc post-checkout post-merge pre-merge-commit "
    "pre-commit prepare-commit-msg commit-msg post-commit pre-rebase post-rewrite"
)
# The path stops the hooks that are files, and the switches stop those that git's config defines.
_NO_HOOKS = (f"core.hooksPath={os.devnull}", *(f"hook.{event}.enabled=false" for event in _HOOK_EVENTS.split()))
# Git 2.54 has no switch for an event, so before these commands each hook is turned off by its name.
_FIRE_HOOKS = {"fetch", "push", "update-ref", "fast-import", "add", "read-tree", "update-index", "worktree"}


class GitError(BdError):
    code = "git_failed"


class UnsafeRepository(GitError):
    """Git will not work in a repository that someone else owns, until `safe.directory` names it."""

    def __init__(self, words: str, root: str) -> None:
        import shlex

        super().__init__(
            f"git refuses this repository: {words}",
            hint=f"If you trust its owner, run `git config --global --add safe.directory {shlex.quote(root)}`.",
        )


class Git:
    """Git commands in one checkout."""

    def __init__(self, directory: str, env: Mapping[str, str]) -> None:
        self.directory = directory
        self._env = env
        self._is_accepted = False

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
        settings = [*_NO_UPKEEP, *(() if hooks else _NO_HOOKS)]
        if not hooks and _FIRE_HOOKS.intersection(args):
            settings += self._hooks_by_name
        if env and "GIT_INDEX_FILE" in env:
            settings.append("core.splitIndex=false")  # or it would add and expire shared files beside the user's index
        variables = {**self._unattended(), **({} if network or hooks else _OFFLINE), **(env or {})}
        result = self._run([*_as_options(settings), *args], variables, timeout, stdin)
        if result.code or "config" in args:  # where it is refused, `git config` just leaves out the repository's file
            self._require_accepted()
        return result

    def _unattended(self) -> dict[str, str]:
        """An empty GIT_ASKPASS also silences core.askPass, and leaves credential helpers to answer.

        BEADS_ASKPASS names a program that answers with no person there, as a build server's does.
        """
        return self.env | _UNATTENDED | {"GIT_ASKPASS": self._env.get("BEADS_ASKPASS", "")}

    def _run(
        self, args: list[str], env: Mapping[str, str], timeout: float = LOCAL_TIMEOUT, stdin: bytes | None = None
    ) -> Finished:
        from bd.git.process import run_bounded

        try:
            return run_bounded(["git", *args], cwd=self.directory, env=env, timeout=timeout, stdin=stdin)
        except OSError as error:
            raise _cannot_run(error.strerror) from None

    @cached_property
    def _hooks_by_name(self) -> list[str]:
        keys = self.attempt("config", "-z", "--name-only", "--get-regexp", r"^hook\.[^=]+\.event$").stdout.split(b"\0")
        return [f"{os.fsdecode(key).removesuffix('.event')}.enabled=false" for key in keys if key]

    def _require_accepted(self) -> None:
        checkout = None if self._is_accepted else enclosing_checkout(self.directory)
        if checkout and _may_be_foreign(checkout, self._env):
            answer = self._run(["rev-parse", "--git-dir"], self._unattended())
            if answer.code and b"safe.directory" in answer.stderr:
                raise UnsafeRepository(complaint(answer).partition("; ")[0], checkout.root)
        self._is_accepted = True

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
                ["git", *_as_options([*_NO_UPKEEP, *_NO_HOOKS]), *args],
                env=self._unattended() | _OFFLINE | self._location,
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
        return [name for name in os.fsdecode(self.output(*args)).split("\0") if name]


def _as_options(settings: list[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _may_be_foreign(checkout: Checkout, env: Mapping[str, str]) -> bool:
    """False when git is sure to accept the owner, which saves asking it."""
    if sys.platform == "win32" or "GIT_TEST_ASSUME_DIFFERENT_OWNER" in env:
        return True
    places = (checkout.root, os.path.join(checkout.root, ".git"), checkout.git_dir)
    return any(os.lstat(place).st_uid != os.geteuid() for place in places if os.path.lexists(place))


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
    from bd.git.complaints import gist

    said = gist(result.stderr)
    if result.timed_out:  # it may have been waiting for the user to open a link
        return f"no answer in time, after: {said}" if said else "no answer in time"
    return said or f"exit {result.code}"
