"""The worktrees of a clone, and what each holds that exists nowhere else."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from typing import NamedTuple

from bd.git.authorship import Authorship
from bd.git.layout import checkout_at
from bd.git.run import Git

_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
# The journal has all that these hold, and logs it again where it is missed.
_NOT_WORK = [f":(exclude,glob)**/{path}" for path in (".beads/log/**", ".beads/*.jsonl", ".agents/memoria/**")]


class Worktree(NamedTuple):
    """`branch` is None on a detached HEAD, unless that is a rebase of a branch. `under_way` is such an operation."""

    path: str
    head: str | None
    branch: str | None
    is_main: bool
    is_locked: bool
    under_way: str

    @property
    def exists(self) -> bool:
        return checkout_at(self.path) is not None


def list_worktrees(git: Git) -> list[Worktree]:
    """The main one first, unless the clone is bare. One whose folder was deleted is among them."""
    found = []
    for place, block in enumerate(os.fsdecode(git.output("worktree", "list", "--porcelain")).strip().split("\n\n")):
        fields = dict(line.partition(" ")[::2] for line in block.splitlines())
        if "bare" in fields:
            continue
        path = os.path.realpath(fields["worktree"])
        under_way, rebased = _under_way(path)
        branch = fields.get("branch", rebased).removeprefix("refs/heads/") or None
        head = fields["HEAD"] if fields.get("HEAD", "").strip("0") else None
        found.append(Worktree(path, head, branch, place == 0, "locked" in fields, under_way))
    return found


def _under_way(path: str) -> tuple[str, str]:
    if checkout := checkout_at(path):
        for name, operation in _UNDER_WAY.items():
            if os.path.exists(place := os.path.join(checkout.git_dir, name)):
                with contextlib.suppress(OSError), open(os.path.join(place, "head-name"), "rb") as file:
                    return operation, os.fsdecode(file.read().strip()).removeprefix("detached HEAD")
                return operation, ""
    return "", ""


def commit_of(git: Git, name: str) -> str | None:
    return git.line("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")


def is_ancestor(git: Git, commit: str, of: str) -> bool:
    return commit == of or git.line("merge-base", "--is-ancestor", commit, of) is not None


def unsaved_paths(git: Git) -> list[str]:
    """Edited and untracked files, and submodules with commits that no remote has."""
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
    paths = [entry[3:] for entry in git.names(*status, "--", ".", *_NOT_WORK)]
    if os.path.exists(os.path.join(git.directory, ".gitmodules")):
        unpushed = 'test -z "$(git rev-list -1 HEAD --branches --not --remotes)" || echo "$displaypath"'
        paths += (git.line("submodule", "--quiet", "foreach", "--recursive", unpushed) or "").splitlines()
    return list(dict.fromkeys(paths))


def draft_commit(git: Git, message: str, seconds: int) -> str:
    """A commit of the working tree as it is, on top of HEAD. No branch, index or file changes."""
    index = os.path.join(git.directory, git.line("rev-parse", "--git-path", "index") or "")
    with tempfile.TemporaryDirectory(prefix="bd-draft-") as folder:
        env = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        with contextlib.suppress(FileNotFoundError):  # for its record of which files are unchanged
            shutil.copy2(index, env["GIT_INDEX_FILE"])
        # A nested repository is someone else's work, and a sandbox may make a file such as .env unreadable.
        listed = git.names("ls-files", "-z", "--modified", "--others", "--exclude-standard", "--", ".", *_NOT_WORK)
        paths = [path for path in listed if not path.endswith("/") and _can_add(os.path.join(git.directory, path))]
        adding = ("-c", "core.splitIndex=false", "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        git.output(*adding, stdin=b"".join(os.fsencode(path) + b"\0" for path in paths), env=env)
        tree = git.output("write-tree", env=env).decode().strip()
    return commit_with(git, tree, commit_of(git, "HEAD"), message, seconds)


def _can_add(path: str) -> bool:
    return os.access(path, os.R_OK) or not os.path.exists(path)


def commit_with(git: Git, tree: str, parent: str | None, message: str, seconds: int = 0) -> str:
    """An unsigned commit by nobody, which only carries a tree."""
    command = ("commit-tree", "--no-gpg-sign", *(("-p", parent) if parent else ()), tree)
    return git.output(*command, stdin=message.encode(), env=Authorship().variables(seconds)).decode().strip()
