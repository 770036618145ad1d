from __future__ import annotations

import os
from typing import NotRequired, TypedDict

from bd.api import worktrees
from bd.api.worktrees import Listed, Tidied
from bd.cli.app import App
from bd.cli.declaring import Group, argument, option, switch
from bd.errors import InvalidInput
from bd.views.delivered import tidied_line, worktree_line

command = Group("List and remove worktrees. `bd start ID --worktree` makes one for a bead.")


class Removed(TypedDict):
    removed: str
    saved: NotRequired[str]


class Created(TypedDict):
    path: str
    branch: str


class Info(TypedDict):
    is_worktree: bool
    name: NotRequired[str]
    path: NotRequired[str]
    branch: NotRequired[str | None]
    main_repo: NotRequired[str | None]
    beads_redirected: NotRequired[bool]
    bead: NotRequired[str]
    slot: NotRequired[int]


@command.add("list")
def list_worktrees(app: App) -> list[Listed]:
    """List the clone's worktrees, and what keeps each."""
    found = worktrees.listed(app.ctx)
    app.show(map(worktree_line, found))
    return found


@command.add(
    "remove",
    argument("name", required=False, metavar="[PATH|ID]"),
    switch("-f", "--force", help="Remove it whatever it holds. Uncommitted files are saved under a ref."),
)
def remove(app: App, name: str | None, force: bool) -> Removed | list[Tidied]:
    """Remove a worktree, or each of bd's that has nothing to lose. Branches stay."""
    if name is None:
        if force:
            raise InvalidInput("--force needs the worktree named", code="usage", hint="See `bd worktree list`.")
        tidied = worktrees.tidy(app.ctx)
        app.show([*map(tidied_line, tidied)] or "bd has made no worktree here.")
        return tidied
    _, _, main = worktrees.this_one(app.ctx)
    folder = os.getcwd() + os.sep
    done = worktrees.remove(app.ctx, name, force=force)
    app.show(tidied_line(done))
    if folder.startswith(done.path + os.sep):
        app.warn(f"this worktree is gone; go to {main}")
    app.versioned = False
    return {"removed": done.path, "saved": done.saved} if done.saved else {"removed": done.path}


@command.add("create", argument("path"), option("--branch", help="By default, the last part of the path."))
def create(app: App, path: str, branch: str | None) -> Created:
    """Make a plain worktree, for no bead."""
    path, branch = worktrees.create(app.ctx, path, branch)
    app.confirm(f"✓ Created {path} on branch {branch}")
    app.versioned = False
    return {"path": path, "branch": branch}


@command.add("info")
def info(app: App) -> Info:
    """Say which worktree this is."""
    tree, made, main = worktrees.this_one(app.ctx)
    app.versioned = False
    if tree.is_main:
        app.show("This is the main checkout.")
        return {"is_worktree": False}
    app.show(f"{tree.path} [{tree.branch or 'detached'}]" + (f" {made.bead}, slot {made.slot}" if made else ""))
    found = Info(
        is_worktree=True,
        name=os.path.basename(tree.path),
        path=tree.path,
        branch=tree.branch,
        main_repo=main,
        beads_redirected=False,
    )
    return found | {"bead": made.bead, "slot": made.slot} if made else found
