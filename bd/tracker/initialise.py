"""Creates the files of `.beads/`, keeping whatever is there."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from bd.errors import InvalidInput, NoWorkspace, Refused
from bd.git import repository
from bd.git.layout import enclosing_checkout
from bd.store.workspace import FOLDER, NotCheckedOut, Workspace, find_workspace, named_folder
from bd.text.files import write_atomically
from bd.text.jsonl import Json
from bd.tracker import ids
from bd.tracker.exporting import adopt_snapshots
from bd.tracker.settings import change_settings

if TYPE_CHECKING:
    from bd.tracker.context import Context

_METADATA = '{\n  "database": "beads.db",\n  "jsonl_export": "issues.jsonl"\n}\n'
# Many projects ignore `log/` everywhere.
_SHARED_LOG = ["!/log/", "!/log/**"]


def workspace_to_create(start: str, env: Mapping[str, str], store: str | None = None) -> Workspace:
    """The tracker that is there already, else a new one at the top of the repository, or in `start` outside git."""
    start = os.path.realpath(start)
    named = named_folder(env, store, start)
    checkout = enclosing_checkout(start)
    if checkout or named:
        try:
            return find_workspace(start, env, store)
        except NoWorkspace as error:
            if isinstance(error, NotCheckedOut) or not os.path.isdir(start):
                raise
    return Workspace(named or os.path.join(checkout.root if checkout else start, FOLDER))


def check_request(prefix: str | None, *, readonly: bool) -> None:
    """Before any folder is made."""
    if readonly:
        raise Refused("the tracker is open read-only", code="read_only", hint="Leave out --readonly to write.")
    if prefix is not None and not any(character.isalnum() for character in prefix):
        raise InvalidInput(f"invalid prefix {prefix!r}", hint="Use letters or digits, as in --prefix web.")


def refuse_changes_from_below(ctx: Context, start: str, prefix: str | None, *, hides: bool) -> None:
    """Whoever gives settings in a subfolder means that folder, and not the tracker of the whole repository."""
    workspace, start = ctx.workspace, os.path.realpath(start)
    is_below = start.startswith(workspace.work_root + os.sep)
    if is_below and (hides or (prefix and ids.tidy_prefix(prefix) != ctx.prefix)):
        raise Refused(
            f"this folder is part of the tracker in {workspace.work_root}, which that would change",
            code="nested_init",
            hint="Run it there to change that tracker, or add `--db .beads` to start a separate one here.",
        )


def initialise(ctx: Context, *, prefix: str | None = None, branch_only: bool = False, stealth: bool = False) -> None:
    """Harmless to repeat. `branch_only` keeps the log off code branches; `stealth` hides all and never pushes."""
    workspace = ctx.workspace
    with ctx.replica.locked():
        if not os.path.exists(workspace.config_path):  # a tracker that starts here has nothing to fetch
            ctx.replica.remember("fetched", True)
        settings: Json = {}
        if prefix or not ctx.config.prefix:
            settings["issue-prefix"] = ids.tidy_prefix(prefix) if prefix else ctx.prefix
        if stealth:
            settings |= {"no-push": True, "sync.remote": "none"}
            if workspace.checkout:
                relative = os.path.relpath(workspace.beads_dir, workspace.checkout.root).replace(os.sep, "/")
                repository.exclude_locally(workspace.checkout, f"/{relative}/")
        if settings:
            change_settings(ctx, settings)
        ignore = os.path.join(workspace.beads_dir, ".gitignore")
        repository.add_lines(ignore, ["/local/", "last-touched", "*.tmp"])
        if not _ignores_log(ignore):
            repository.add_lines(ignore, ["/log/"] if branch_only else _SHARED_LOG)
        repository.add_lines(os.path.join(workspace.beads_dir, ".gitattributes"), ["/log/** -text linguist-generated"])
        if not os.path.exists(metadata := os.path.join(workspace.beads_dir, "metadata.json")):
            write_atomically(metadata, _METADATA)
        adopt_snapshots(ctx)


def _ignores_log(path: str) -> bool:
    with open(path, "rb") as file:
        return b"/log/" in file.read().split()
