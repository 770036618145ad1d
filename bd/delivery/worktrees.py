"""A bead's own branch and worktree: making them, or taking them up again."""

from __future__ import annotations

import contextlib
import json
import os
import re
from itertools import count
from typing import NamedTuple

from bd.delivery.target import Target
from bd.errors import Refused
from bd.git.branch import RemoteError
from bd.git.layout import children, enclosing_checkout
from bd.git.run import Git, GitError, complaint
from bd.git.worktrees import Worktree, commit_of, is_ancestor, list_worktrees
from bd.model.bead import Bead
from bd.model.delivery import work_branch
from bd.store.workspace import Workspace
from bd.text.files import write_atomically
from bd.tracker.context import Context


class Made(NamedTuple):
    """The clone's note of a worktree that bd made. `slot` is a small number that no other such worktree has."""

    bead: str
    path: str
    branch: str
    checkout: str
    slot: int
    is_set_up: bool = False


class Opened(NamedTuple):
    """`is_new` and `has_new_branch` say what to take back if the start fails."""

    path: str
    branch: str
    is_new: bool
    has_new_branch: bool
    notices: list[str]


def _folder(ctx: Context) -> str:
    return os.path.join(ctx.workspace.usual_home or os.devnull, "worktrees")


def made_here(ctx: Context) -> dict[str, Made]:
    """By path. A note outlasts a worktree that was deleted by hand."""
    found = {}
    for name in children(_folder(ctx)):
        with contextlib.suppress(OSError, ValueError, TypeError), open(os.path.join(_folder(ctx), name), "rb") as file:
            made = Made(**json.load(file))
            found[made.path] = made
    return found


def note_made(ctx: Context, made: Made) -> None:
    write_atomically(os.path.join(_folder(ctx), f"{made.slot}.json"), json.dumps(made._asdict()))


def forget_made(ctx: Context, path: str) -> None:
    if made := made_here(ctx).get(path):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(os.path.join(_folder(ctx), f"{made.slot}.json"))


def free_slot(ctx: Context) -> int:
    taken = {made.slot for made in made_here(ctx).values()}
    return next(slot for slot in count(1) if slot not in taken)


def context_in(ctx: Context, root: str) -> Context:
    """As a command that was run in that worktree would have it. The caller closes it."""
    here, workspace = enclosing_checkout(ctx.workspace.work_root), ctx.workspace
    assert here
    project = root + workspace.work_root[len(here.root) :]
    if workspace.checkout == here:
        there = Workspace(root + workspace.beads_dir[len(here.root) :], work_root=project)
    else:
        there = Workspace(workspace.beads_dir, work_root=project)
    return Context(there, env=ctx.env, actor=ctx.actor if ctx.agent.named else None, clock=ctx.now)


def open_worktree(ctx: Context, target: Target, bead: Bead) -> Opened:
    """The caller holds the clone's lock for worktrees."""
    git = target.git
    notices: list[str] = []
    branch = _earlier_branch(bead, target)
    tip = _take_up(target, branch, notices) if branch else None
    trees = list_worktrees(git)
    if tip and (tree := next((tree for tree in trees if tree.branch == branch), None)):
        if tree.exists and not tree.is_main:
            return Opened(tree.path, branch, is_new=False, has_new_branch=False, notices=notices)
        if tree.exists:
            hint = f"Switch that checkout to another branch, or run `bd start {bead.id}` there."
            raise Refused(f"the branch of {bead.id}, {branch}, is checked out in {tree.path}", hint=hint)
        git.attempt("worktree", "remove", "--force", tree.path)  # only git's note of it is left
    if not tip:
        if branch and not any(fact["outcome"] == "landed" for fact in bead.facts("landing")):
            notices.append(f"its branch {branch} is neither here nor on the remote, so work begins afresh")
        tip, branch = _starting_point(target, notices), free_branch(target, bead.id)
    has_new_branch = commit_of(git, f"refs/heads/{branch}") is None
    opened = Opened(_free_folder(ctx, trees, bead.id), branch, True, has_new_branch, notices)
    # Without an upstream, so that a plain `git push` can never move the target. That also spares git's config.
    how = ("--no-track", "-b", branch, opened.path, tip) if has_new_branch else (opened.path, branch)
    result = git.attempt("worktree", "add", "--quiet", *how, hooks=True)
    if result.code:
        take_back(ctx, git, opened)
        raise GitError(f"git cannot make the worktree: {complaint(result)}", hint="Check the folder and the disk.")
    if os.path.exists(os.path.join(opened.path, ".gitmodules")):
        notices.append("it has submodules; `git submodule update --init` there, or in `setup`, checks them out")
    return opened


def take_back(ctx: Context, git: Git, opened: Opened) -> None:
    """For a start that failed, before anyone has worked there."""
    if opened.is_new:
        git.attempt("worktree", "remove", "--force", opened.path)
        forget_made(ctx, opened.path)
        with contextlib.suppress(OSError):
            os.rmdir(os.path.dirname(opened.path))
    if opened.has_new_branch:
        git.attempt("update-ref", "-d", f"refs/heads/{opened.branch}")


def _earlier_branch(bead: Bead, target: Target) -> str:
    """Its name comes from a bead, which anyone can write, so it must be a plain branch name."""
    earlier = work_branch(bead)
    name = earlier.branch if earlier else ""
    is_plain = (
        bool(name)
        and not name.startswith("-")
        and target.git.line("check-ref-format", f"refs/heads/{name}") is not None
    )
    return name if is_plain and name != target.name else ""


def _take_up(target: Target, branch: str, notices: list[str]) -> str | None:
    """The tip to go on from, with the local branch brought up to what another clone has pushed."""
    git = target.git
    try:
        theirs = target.fetch(branch)
    except RemoteError as error:
        theirs = target.tracked(branch)
        notices.append(f"{branch} may be stale: {error.message}")
    ours = commit_of(git, f"refs/heads/{branch}")
    if not (ours and theirs) or is_ancestor(git, theirs, ours):
        return ours or theirs
    tree = next((tree for tree in list_worktrees(git) if tree.branch == branch and tree.exists), None)
    if is_ancestor(git, ours, theirs):
        if tree is None:
            git.output("update-ref", f"refs/heads/{branch}", theirs, ours)
            return theirs
        if not (
            tree.under_way or Git(tree.path, git.env).attempt("merge", "--ff-only", "--no-autostash", "-q", theirs).code
        ):
            return theirs
    assert target.remote
    notices.append(f"{target.remote.name}/{branch} has commits that the branch here lacks; merge it")
    return ours


def _starting_point(target: Target, notices: list[str]) -> str:
    try:
        tip = target.fetch(target.name)
    except RemoteError as error:
        if tip := target.tracked(target.name) or target.local_tip():
            notices.append(f"it begins at {tip[:10]}, which may be stale: {error.message}")
    local = target.local_tip()
    if local and not (tip and target.may_push) and not (tip and is_ancestor(target.git, local, tip)):
        return local  # landings go there
    if not tip:
        raise target.missing()
    return tip


def _plain(bead_id: str) -> str:
    return re.sub(r"[^\w.-]+|\.\.+|\.lock$", "-", bead_id, flags=re.ASCII).strip(".-")[:80] or "bead"


def free_branch(target: Target, bead_id: str) -> str:
    """Nothing that exists is reused. A ref cannot also be a folder of refs, and case may not count."""
    refs = (target.git.line("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes") or "").lower().split()
    names = {ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs}
    stem = f"bd-{_plain(bead_id)}" if "bd" in names else f"bd/{_plain(bead_id)}"
    choices = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(one for one in choices if not any(f"{name}/".startswith(f"{one.lower()}/") for name in names))


def _free_folder(ctx: Context, trees: list[Worktree], bead_id: str) -> str:
    """Beside the main checkout. Inside it, linters and test runners would read and rewrite the worktree's files."""
    checkout = enclosing_checkout(ctx.workspace.work_root)
    assert checkout
    main = next((tree.path for tree in trees if tree.is_main), checkout.common_dir)
    chosen = os.path.expanduser(ctx.config.text("worktree.folder")) or f"{main}.worktrees"
    stem = os.path.realpath(os.path.join(main, chosen, _plain(bead_id)))
    choices = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(path for path in choices if not os.path.lexists(path) and path not in {tree.path for tree in trees})
