"""The git work around an attempt, which an agent in a sandbox cannot do, and signs that it left its worktree."""

from __future__ import annotations

import contextlib
import os

from bd.delivery.target import Target
from bd.errors import Refused
from bd.git.branch import RemoteError
from bd.git.layout import enclosing_checkout
from bd.git.repository import exclude_locally
from bd.git.run import Git, complaint
from bd.git.worktrees import commit_of, draft_commit, is_ancestor, unsaved_paths

_REFLOG = 50
_HOOK_OUTPUT = 3000


def catch_up(git: Git, target: Target, title: str) -> list[str]:
    """Merge the target into a worktree that is older than it. Returns the files that are left in conflict."""
    tip = target.newest()
    if not is_merging(git) and not is_ancestor(git, tip, "HEAD"):
        merge = ("merge", "--no-edit", "--no-autostash", "--ff", "--quiet", "-m", f"Merge {target.name}", tip)
        if git.attempt(*merge).code and not is_merging(git):  # uncommitted files are in its way
            commit_all(git, title, hooks=False)
            if (result := git.attempt(*merge)).code and not is_merging(git):
                raise Refused(f"git cannot merge {target.name} into its branch: {complaint(result)}")
    return git.names("diff", "--name-only", "-z", "--diff-filter=U") if is_merging(git) else []


def ignore_bytecode(git: Git) -> None:
    """In this clone. It would else be committed with an agent's files, and every later gate would rewrite it."""
    if git.attempt("check-ignore", "-q", "__pycache__/any.pyc").code and (
        checkout := enclosing_checkout(git.directory)
    ):
        exclude_locally(checkout, "__pycache__/")


def is_merging(git: Git) -> bool:
    return commit_of(git, "MERGE_HEAD") is not None


def with_markers(git: Git, paths: list[str]) -> list[str]:
    found = []
    for path in paths:
        with contextlib.suppress(OSError), open(os.path.join(git.directory, path), "rb") as file:
            found += [path] if any(line.startswith(b"<<<<<<< ") for line in file) else []
    return found


def commit_all(git: Git, message: str, *, hooks: bool = True) -> bool:
    """Commit the files as they are, which also concludes a merge. True for a commit that `uncommit` can take back."""
    if was_merging := is_merging(git):
        git.output("add", "--update")
    elif not unsaved_paths(git):
        return False
    for _ in range(2):  # a hook that formats the files fails the first time
        git.output("read-tree", "--reset", draft_commit(git, message, 0))
        text = message.encode(errors="replace")
        result = git.attempt("commit", "--quiet", "--allow-empty", "--file=-", stdin=text, hooks=hooks)
        if not result.code:
            return not was_merging
    said = (result.stdout + result.stderr).decode(errors="replace").strip()[-_HOOK_OUTPUT:]
    raise Refused(f"git refused to commit the work:\n{said}", hint="Mend that, or commit it yourself.")


def uncommit(git: Git) -> None:
    """So that what lands has no commit for each failed attempt. The files stay."""
    git.output("reset", "--quiet", "--soft", "HEAD^")


def commits_made(git: Git) -> set[str]:
    """The latest that were made in this checkout, as opposed to pulled or merged into it."""
    rows = (git.line("log", "--walk-reflogs", f"-{_REFLOG}", "--format=%H %gs", "HEAD", "--") or "").splitlines()
    return {row.split()[0] for row in rows if row.partition(" ")[2].startswith(("commit", "rebase (pick)"))}


def went_to_target(target: Target, commits: set[str]) -> bool:
    """Whether any of these is on the target."""
    if not commits:
        return False
    with contextlib.suppress(RemoteError):  # a push to an address does not move this clone's copy of the branch
        target.fetch(target.name)
    tips = {tip for tip in (target.tracked(target.name), target.local_tip()) if tip}
    beyond = target.git.output("rev-list", *commits, "--not", *tips, "--").decode().split()
    return not commits <= set(beyond)


def edits(git: Git) -> set[tuple[str, int]]:
    """What has been done in a checkout: its uncommitted files with their times, and its commits."""
    found = {(f"commit {commit[:10]}", 0) for commit in commits_made(git)}
    for path in unsaved_paths(git):
        try:
            found.add((path, os.lstat(os.path.join(git.directory, path)).st_mtime_ns))
        except OSError:
            found.add((path, 0))
    return found
