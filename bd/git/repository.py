"""Questions about the user's repository, and the one edit that bd makes to it."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping

from bd.git.layout import Checkout
from bd.git.run import Git, GitError
from bd.text.files import write_atomically


def staged_size(git: Git, checkout: Checkout, path: str) -> int | None:
    """The size of a file in git's index, once a git that is at work there has finished."""
    for _ in range(40):
        if not os.path.exists(os.path.join(checkout.git_dir, "index.lock")):
            break
        time.sleep(0.025)
    size = git.line("cat-file", "-s", ":" + os.path.relpath(path, checkout.root).replace(os.sep, "/"))
    return int(size) if size else None


def is_new_to_git(git: Git, path: str) -> bool:
    """True if git has never stored this file as it now is. Unlike the index, its objects outlast a `git reset`."""
    try:
        blob = git.line("hash-object", "--", path)
        return bool(blob) and git.attempt("cat-file", "-e", str(blob)).code == 1
    except GitError:
        return False


def committed_under(git: Git, folder: str, since_seconds: int) -> set[str]:
    """Names, relative to `folder`, of the files that a commit on some branch added there and none removed."""
    relative = git.relative(folder) + "/"
    walk = (
        "--branches",
        "--remotes",
        "--ignore-missing",
        "HEAD",
        f"--max-age={max(since_seconds, 0)}",
        "--full-history",
    )
    listing = (
        "--format=",
        "--name-status",
        "-z",
        "--no-renames",
        "--no-show-signature",
        "--root",
        f"--relative={relative}",
    )
    try:
        words = git.names("log", *listing, *walk, "--", f":(literal){relative}")
    except GitError:
        return set()
    changes = list(zip(words[0::2], words[1::2], strict=False))
    return {name for _, name in changes} - {name for status, name in changes if status == "D"}


def left_out_of_checkout(checkout: Checkout, env: Mapping[str, str], folder: str) -> bool:
    """Whether git has files in this top-level folder that a sparse checkout leaves out."""
    if not os.path.exists(os.path.join(checkout.git_dir, "info", "sparse-checkout")):
        return False
    rows = Git(checkout.root, env).line("ls-files", "-t", "--", folder) or ""
    return any(row.startswith("S ") for row in rows.splitlines())


def exclude_locally(checkout: Checkout, pattern: str) -> None:
    """Hide a path through `info/exclude`, which no one else sees."""
    path = os.path.join(checkout.common_dir, "info", "exclude")
    add_lines(path, [pattern])


def stop_excluding(checkout: Checkout, pattern: str) -> None:
    path = os.path.join(checkout.common_dir, "info", "exclude")
    if os.path.exists(path):
        with open(path, "rb") as file:
            lines = file.readlines()
        if len(kept := [line for line in lines if line.strip() != os.fsencode(pattern)]) < len(lines):
            write_atomically(path, b"".join(kept))


def add_lines(path: str, lines: list[str]) -> None:
    """Append to one of git's pattern files the lines that it lacks."""
    try:
        with open(path, "rb") as file:
            content = file.read()
    except FileNotFoundError:
        content = b""
    present = {line.strip() for line in content.splitlines()}
    if missing := [line.encode() for line in lines if line.encode() not in present]:
        separator = b"" if content.endswith(b"\n") or not content else b"\n"
        write_atomically(path, content + separator + b"\n".join(missing) + b"\n")
