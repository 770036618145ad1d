"""The branch that work lands on: where it is, what it asks of a change, and moving it."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bd.errors import BdError, NotFound, Refused
from bd.git.branch import RemoteError
from bd.git.provenance import team_branches
from bd.git.remotes import Remotes
from bd.git.run import Git, complaint
from bd.git.worktrees import commit_of, is_ancestor, list_worktrees
from bd.model.config import Config
from bd.text.files import decode
from bd.tracker import consent
from bd.tracker.context import Context
from bd.workflow.checkout import WorkingCopy

if TYPE_CHECKING:
    from bd.git.process import Finished

_FETCH = ("fetch", "--quiet", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "--no-prune")
_TIMEOUT = 120  # code can be far larger than events
_LOCKED_TRIES = 5


class PushRefused(Refused):
    code = "push_refused"


class Target:
    """`remote` is the one that holds the code, which need not be the one that holds the beads. None keeps all local."""

    def __init__(self, ctx: Context) -> None:
        self.copy = WorkingCopy(ctx)
        if not self.copy.in_git:
            raise Refused("this needs a git repository", code="no_git", hint="Run `git init` in the project.")
        self._ctx = ctx
        self.git = self.copy.git
        remotes = Remotes(self.git)
        named = remotes.named
        name = ctx.config.text("land.target").removeprefix("refs/heads/")
        usual = named.get("origin") or (next(iter(named.values())) if len(named) == 1 else None)
        first, _, rest = name.partition("/")
        if first in named and rest:
            self.name, remote = rest, named.get(first)
        else:
            self.name = (
                name or team_branches(self.git, usual, remotes.first_branch).default_name or self._first_branch()
            )
            remote = named.get(remotes.followed.get(self.name, "")) or named.get("origin")
        self.remote = None if consent.why_local(ctx) else remote
        self.may_push = self.remote is not None and not ctx.sharing.config.flag("no_push")

    def _first_branch(self) -> str:
        return next((tree.branch for tree in list_worktrees(self.git) if tree.is_main and tree.branch), "")

    def __str__(self) -> str:
        return f"{self.remote.name}/{self.name}" if self.remote and self.may_push else f"the local {self.name}"

    def local_tip(self) -> str | None:
        return commit_of(self.git, f"refs/heads/{self.name}")

    def tracked(self, branch: str) -> str | None:
        """The remote's tip of a branch, as of the last fetch."""
        return commit_of(self.git, f"refs/remotes/{self.remote.name}/{branch}") if self.remote else None

    def fetch(self, branch: str) -> str | None:
        """The remote's tip of a branch, now; None if it has none. RemoteError if it does not answer."""
        if self.remote is None:
            return None
        ref = f"refs/remotes/{self.remote.name}/{branch}"
        for _ in range(_LOCKED_TRIES):  # another fetch may be moving the same ref
            result = self._network(*_FETCH, "--refmap=", "--", self.remote.name, f"+refs/heads/{branch}:{ref}")
            if not (result.code and b"lock" in result.stderr):
                break
            time.sleep(0.2)
        if result.code and b"couldn't find remote ref" in result.stderr:
            return None
        if result.code:
            hint = "Check the remote, and run the command again."
            raise RemoteError(f"cannot fetch {branch} from {self.remote.name}: {complaint(result)}", hint=hint)
        return commit_of(self.git, ref)

    def newest(self) -> str:
        """The tip that a landing must build on."""
        tip = self.fetch(self.name) if self.may_push else self.local_tip()
        if tip is None:
            raise self.missing()
        return tip

    def missing(self) -> BdError:
        place = f"on {self.remote.name}" if self.remote and self.may_push else "here"
        return NotFound(
            f"there is no branch {self.name or 'to land on'} {place}",
            code="no_target",
            hint="Create and push it, or name another with `bd config set land.target BRANCH`.",
        )

    def config_at(self, commit: str) -> Config | None:
        """The project's config in a commit; None if git has none there."""
        from bd.tracker.config_file import parse_config

        path = self.git.relative(os.path.join(self._ctx.workspace.beads_dir, "config.yaml"))
        found = self.git.attempt("cat-file", "blob", f"{commit}:{path}")
        source = f"{commit[:10]}:{path}"
        return None if found.code else Config(parse_config(decode(found.stdout, source), source), self._ctx.env)

    def rules_at(self, tip: str) -> Config:
        """The target's own, so that no branch sets the terms of its landing. A hidden tracker has only one config."""
        return self.config_at(tip) or self._ctx.config

    def advance(self, tip: str, commit: str) -> bool:
        """Move the target from `tip` to `commit`, never by force. False if someone else moved it first."""
        if not self.may_push:
            return self._advance_here(tip, commit)
        assert self.remote
        result = self.push(commit, self.name)
        if result.code or self.remote.may_push_elsewhere:  # it may have landed, if only the answer was lost
            now = self.newest()
            if not is_ancestor(self.git, commit, now):
                if now != tip or b"cannot lock ref" in result.stderr:
                    return False
                said = complaint(result) if result.code else "it pushes to another repository than it fetches from"
                hint = "Nothing was changed. Where the host protects the branch, `land.via: pr` opens a pull request."
                raise PushRefused(f"{self.remote.name} did not accept the push to {self.name}: {said}", hint=hint)
        if not any(tree.branch == self.name for tree in list_worktrees(self.git)) and self.local_tip():
            self._move_branch(commit)
        return True

    def push(self, commit: str, branch: str) -> Finished:
        """As the user's own push would go, with their hooks."""
        assert self.remote
        flags = ("--no-follow-tags", "--quiet")
        return self._network("push", *flags, "--", self.remote.name, f"{commit}:refs/heads/{branch}", hooks=True)

    def delete_pushed(self, branch: str, commit: str) -> None:
        """Only while it is at `commit`, so that nothing which was added since is lost."""
        if self.remote and self.may_push and self.tracked(branch) == commit:
            lease = f"--force-with-lease=refs/heads/{branch}:{commit}"
            self._network("push", "--quiet", lease, "--", self.remote.name, f":refs/heads/{branch}")

    def _network(self, *words: str, hooks: bool = False) -> Finished:
        timeout = 5 * _TIMEOUT if hooks else self._ctx.config.number("sync.timeout", _TIMEOUT)
        return self.git.attempt(*words, timeout=timeout, network=True, hooks=hooks)

    def _advance_here(self, tip: str, commit: str) -> bool:
        """A branch that is checked out moves only with its files, as `git merge --ff-only` allows."""
        tree = next((tree for tree in list_worktrees(self.git) if tree.branch == self.name and tree.exists), None)
        if self.local_tip() != tip:
            return False
        if tree and tree.under_way:
            raise PushRefused(f"a {tree.under_way} of {self.name} is under way in {tree.path}", hint="Finish it first.")
        if tree:
            forward = ("merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--quiet", commit)
            result = Git(tree.path, self.git.env).attempt(*forward, hooks=True)
        else:
            result = self._move_branch(commit)
        if result.code and self.local_tip() == tip:
            hint = "Nothing was changed. Commit or move those files, then run `bd land` again."
            raise PushRefused(f"git will not move {self.name}: {complaint(result)}", hint=hint)
        return is_ancestor(self.git, commit, self.local_tip() or tip)

    def _move_branch(self, commit: str) -> Finished:
        """A fetch from the clone itself moves a branch only forward, and never one that is checked out."""
        fetch = (*_FETCH, ".", f"{commit}:refs/heads/{self.name}")
        return self.git.attempt("-c", "protocol.file.allow=always", *fetch, network=True)


@contextlib.contextmanager
def one_at_a_time(ctx: Context, job: str) -> Iterator[None]:
    """In this clone. It is not the write lock, so the tracker can be used meanwhile, and it ends with its process."""
    from bd.ledger.lock import long_lock

    with long_lock(os.path.join(require_own_clone(ctx), f"{job}.lock")):
        yield


def require_own_clone(ctx: Context) -> str:
    """Returns the clone's home, which a sandbox may have shut."""
    ctx.require_writable()
    if ctx.home is None or ctx.home != ctx.workspace.usual_home:
        raise Refused("git's directory is read-only here", code="read_only", hint="Run this outside the sandbox.")
    return ctx.home
