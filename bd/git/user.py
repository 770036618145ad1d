"""Who the user is, by git's configuration."""

from __future__ import annotations

import os
from collections.abc import Mapping

from bd.git.layout import Checkout
from bd.git.run import Git, GitError
from bd.text.jsonl import Json

_IDENTITY_VARIABLES = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME")


def config_sources(checkout: Checkout | None, env: Mapping[str, str]) -> tuple[list[str], str]:
    """The files and variables that decide git's configuration, short of included files."""
    home = env.get("HOME") or env.get("USERPROFILE") or ""
    paths = [
        env.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        env.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
        os.path.join(env.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git", "config"),
    ]
    if checkout:
        paths.append(os.path.join(checkout.common_dir, "config"))
        # Worktrees without one have the same sources, and so share what is cached.
        paths += filter(os.path.exists, [os.path.join(checkout.git_dir, "config.worktree")])
    variables = sorted(
        (name, env[name]) for name in env if name in _IDENTITY_VARIABLES or name.startswith("GIT_CONFIG")
    )
    return paths, repr(variables)


def read_user(git: Git) -> Json:
    """`user.name` as "name", `user.email` as "email", and "beads.role", where they are set."""
    try:
        rows = git.attempt("config", "-z", "--get-regexp", r"^(user\.(name|email)|beads\.role)$").stdout.decode(
            errors="replace"
        )
    except GitError:
        return {}
    return {
        key.removeprefix("user."): value for key, _, value in (row.partition("\n") for row in rows.split("\0")) if value
    }
