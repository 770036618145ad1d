"""Finds the checkout that holds a bead's work, when the caller stands in another."""

import contextlib
import copy
import os
from collections.abc import Iterator
from typing import NamedTuple

from bd.errors import BdError
from bd.git.layout import enclosing_checkout, worktree_roots
from bd.git.run import Git
from bd.model import facts
from bd.model.bead import Bead
from bd.model.facts import Baseline
from bd.store.workspace import Workspace, find_workspace
from bd.tracker.context import Context
from bd.tracker.identity import checkout_id
from bd.workflow.checkout import WorkingCopy
from bd.workflow.work import Work


class Whereabouts(NamedTuple):
    """`ctx` is the same agent and store, with the files and the config of that checkout."""

    ctx: Context
    notices: list[str]


def where_work_is(ctx: Context, bead: Bead) -> Whereabouts:
    """The worktree in which the bead was claimed, unless the work has plainly gone on here instead."""
    claimed_in = bead.claim.holder.checkout if bead.claim else ""
    if claimed_in in ("", ctx.checkout.id):
        return Whereabouts(ctx, [])
    if (there := in_checkout(ctx, claimed_in)) is None:
        return Whereabouts(ctx, [f"{bead.id} was claimed in a checkout that is not here, so this one was checked"])
    name = os.path.basename(WorkingCopy(there).git.directory)
    if there.workspace.work_root != ctx.workspace.work_root and _has_moved_here(ctx, there, bead):
        return Whereabouts(ctx, [f"{bead.id} was claimed in the worktree {name}, but the work here was checked"])
    return Whereabouts(there, [f"checked the worktree {name}, where {bead.id} was claimed"])


def in_checkout(ctx: Context, checkout: str) -> Context | None:
    """This agent, at the worktree that events call `checkout`. None if the clone has no such worktree."""
    return next((_moved(ctx, other) for other in _worktrees(ctx) if checkout_id(other).id == checkout), None)


def _worktrees(ctx: Context) -> Iterator[Workspace]:
    """The project's folder in each worktree, with its own tracker and with ours, which a variable may have named."""
    here = enclosing_checkout(ctx.workspace.work_root)
    if here is None:
        return
    for root in worktree_roots(here):
        folder = root + ctx.workspace.work_root[len(here.root) :]
        if os.path.isdir(folder):
            with contextlib.suppress(BdError):
                yield find_workspace(folder, {})
            yield Workspace(ctx.workspace.beads_dir, work_root=folder)


def _moved(ctx: Context, workspace: Workspace) -> Context:
    agent, checkout = ctx.agent, ctx.checkout
    there = copy.copy(ctx)
    there.agent, there.checkout, there.workspace = agent, checkout, workspace
    there.git = Git(workspace.checkout.root if workspace.checkout else workspace.root, ctx.env)
    return there


def _has_moved_here(here: Context, there: Context, bead: Bead) -> bool:
    """An agent often claims in the main checkout and then makes a worktree, while others go on changing main."""
    if not Work(WorkingCopy(here), bead).paths:
        return False
    if _is_linked(here) and not _is_linked(there):
        return True
    baselines = facts.fresh(bead, Baseline)
    return bool(baselines) and not Work(WorkingCopy(there), bead).paths


def _is_linked(ctx: Context) -> bool:
    checkout = enclosing_checkout(ctx.workspace.work_root)
    return checkout is not None and checkout.git_dir != checkout.common_dir
