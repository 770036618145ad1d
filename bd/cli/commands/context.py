from __future__ import annotations

from typing import Literal, TypedDict

from bd.cli.app import App
from bd.cli.declaring import declare
from bd.version import __version__


class Surroundings(TypedDict):
    """The keys are upstream's. bd has no Dolt and no project id, so those two are empty."""

    beads_dir: str
    repo_root: str
    cwd_repo_root: str
    is_worktree: bool
    is_redirected: bool
    backend: Literal["git"]
    dolt_mode: str
    database: str
    project_id: str
    role: str
    bd_version: str


@declare()
def command(app: App) -> Surroundings:
    """Say which tracker and which checkout are in use."""
    ctx, workspace = app.ctx, app.ctx.workspace
    checkout = workspace.checkout
    found = Surroundings(
        beads_dir=workspace.beads_dir,
        repo_root=checkout.root if checkout else workspace.root,
        cwd_repo_root=workspace.work_root,
        is_worktree=bool(checkout and checkout.git_dir != checkout.common_dir),
        is_redirected=bool(workspace.redirected_from),
        backend="git",
        dolt_mode="",
        database=ctx.prefix,
        project_id="",
        role=ctx.git_user.get("beads.role") or "maintainer",
        bd_version=__version__,
    )
    app.show(f"{name}: {value}" for name, value in found.items() if value != "")
    return found
