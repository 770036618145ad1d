"""What a hook asks before it lets an agent edit a file."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from bd.errors import NoWorkspace
from bd.git.layout import ancestors, enclosing_checkout
from bd.model.claim import Agent
from bd.store.workspace import FOLDER, find_workspace
from bd.tracker.context import Context
from bd.tracker.identity import checkout_id


class Reserved(NamedTuple):
    """`is_near` says that its holder works in this checkout, or in the one that the file is in."""

    holder: Agent
    is_near: bool
    description: str


def is_in_log(path: str, ctx: Context | None = None) -> bool:
    """In any tracker's log, by its name or through a link. Case is ignored, as on macOS and Windows."""
    logs = [f"/{FOLDER}/log/", *([_comparable(ctx.workspace.log_dir)] if ctx else ())]
    return any(log in _comparable(form) for form in (os.path.normpath(path), os.path.realpath(path)) for log in logs)


def _comparable(path: str) -> str:
    return path.replace("\\", "/").casefold() + "/"


def reserved_by_others(ctx: Context, path: str) -> Iterator[Reserved]:
    from bd.agents import reservations

    for one in reservations.reserved_by_others(ctx, path):
        is_near = one.holder.checkout in (ctx.agent.checkout, _checkout_of(ctx, path))
        yield Reserved(one.holder, is_near, reservations.describe(ctx, one))


def _checkout_of(ctx: Context, path: str) -> str | None:
    """The worktree that the file is in, where an agent that was started elsewhere runs its commands."""
    folder = next(filter(os.path.isdir, ancestors(os.path.dirname(path))), path)
    try:
        return checkout_id(find_workspace(folder, ctx.env)).id if enclosing_checkout(folder) else None
    except NoWorkspace:
        return None
