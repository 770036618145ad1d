"""A scope is a file or a folder, written from the repository's root so that it means the same in every checkout."""

from __future__ import annotations

import os
import posixpath

from bd.errors import InvalidInput
from bd.git.layout import ancestors, enclosing_checkout, worktree_roots
from bd.store.workspace import Workspace

EVERYTHING = "."


def within_repository(workspace: Workspace, path: str) -> str | None:
    """A path that is absolute or counts from the root, as a scope. None if it lies outside the repository."""
    if os.path.isabs(path):
        checkout = enclosing_checkout(workspace.work_root)
        roots = worktree_roots(checkout) if checkout else [workspace.work_root]
        # Links are followed only as far as the root: inside, a path is what git calls it.
        whole = os.path.normpath(path)
        places = {os.path.normcase(root) for root in roots}
        root = next((above for above in ancestors(whole) if os.path.normcase(os.path.realpath(above)) in places), None)
        if root is None:
            return None
        path = os.path.relpath(whole, root)
    scope = posixpath.normpath(path.replace("\\", "/"))
    return None if scope.partition("/")[0] in ("..", "") else scope


def parse_scope(workspace: Workspace, given: str, directory: str | None = None) -> str:
    """What a user typed. As in git's revisions, only a leading `./` or `../` counts from `directory`."""
    text = given.strip().replace("\\", "/")
    if not text or "\0" in text:
        raise InvalidInput("the scope is empty", code="INVALID_ARGS", hint="Name a file or folder, as in src/api.")
    path = text.removesuffix("*") if text != "**" and not text.endswith("/**") else text[:-2]
    if directory and path.partition("/")[0] in (".", ".."):
        path = os.path.join(directory, path)
    if (scope := within_repository(workspace, path)) is None:
        raise InvalidInput(
            f"{given} is outside the repository", code="INVALID_ARGS", hint="Write it from the root, as in src/api."
        )
    return scope


def _comparable(scope: str) -> str:
    """macOS and Windows see one file where Linux sees two, and every clone must judge alike."""
    if not scope.isascii():
        from unicodedata import normalize

        scope = normalize("NFD", scope)
    return "" if scope == EVERYTHING else scope.casefold() + "/"


def same(one: str, other: str) -> bool:
    return _comparable(one) == _comparable(other)


def covers(scope: str, path: str) -> bool:
    return _comparable(path).startswith(_comparable(scope))


def overlap(one: str, other: str) -> bool:
    return covers(one, other) or covers(other, one)
