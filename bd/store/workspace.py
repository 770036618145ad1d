"""Finds the tracker that a directory belongs to, and the places where its files live."""

from __future__ import annotations

import os
import stat
from collections.abc import Mapping
from functools import cached_property

from bd.errors import NoWorkspace
from bd.git.layout import Checkout, ancestors, checkout_at, enclosing_checkout, worktree_roots
from bd.text.files import make_folders, read_text, share, shared

FOLDER = ".beads"
_MARKERS = ("config.yaml", "metadata.json", "log", "issues.jsonl", "beads.jsonl", "bd.jsonl", "redirect")


class NotCheckedOut(NoWorkspace):
    """Without its config the tracker would skip the gates, and a log file there would make `git add -A` fail."""

    def __init__(self) -> None:
        super().__init__(f"this sparse checkout leaves out {FOLDER}", f"Run `git sparse-checkout add {FOLDER}`.")


class Workspace:
    """A checkout's `.beads` folder, which need not exist yet, and the clone that it is part of."""

    def __init__(self, beads_dir: str, *, redirected_from: str | None = None, work_root: str | None = None) -> None:
        self.beads_dir = os.path.realpath(beads_dir)
        self.redirected_from = redirected_from
        self.root = os.path.dirname(self.beads_dir)
        # Where the agent's code is, which differs when a redirect or a variable leads to a tracker elsewhere.
        self.work_root = work_root or self.root
        self.checkout: Checkout | None = enclosing_checkout(self.root)
        self.log_dir = os.path.join(self.beads_dir, "log")
        self.local_dir = os.path.join(self.beads_dir, "local")
        self._relative = self.beads_dir[len(self.checkout.root) :].strip(os.sep) if self.checkout else FOLDER
        # A second tracker in one repository, as in a monorepo, gets a home and a branch of its own.
        nested = self._relative.removesuffix(os.sep + FOLDER) if self._relative != FOLDER else ""
        suffix = nested and "-" + "".join(c if c.isalnum() else "-" if c == os.sep else f"_{ord(c):x}" for c in nested)
        self.branch = f"beads-log{suffix}"
        self.own_refs = f"refs/beads{suffix}"
        self.usual_home = os.path.join(self.checkout.common_dir, f"beads{suffix}") if self.checkout else None

    @cached_property
    def home(self) -> str | None:
        """Where the journal, index and lock live: in git's directory if we may write there, else in `local/`."""
        if self.usual_home and _writable(self.usual_home):
            return self.usual_home
        try:
            return self.scratch() if _writable(self.scratch()) else None
        except OSError:
            return None

    def scratch(self) -> str:
        """`.beads/local/`, which ignores itself, so that it needs no tracked file's help."""
        ignore = os.path.join(self.local_dir, ".gitignore")
        if not os.path.exists(ignore) or not os.path.getsize(ignore):
            make_folders(self.local_dir)
            with open(ignore, "wb", opener=shared) as file:
                file.write(b"*\n")
        return self.local_dir

    def sibling_dirs(self) -> list[str]:
        """This tracker's folder in every worktree of the clone."""
        if not self.checkout:
            return [self.beads_dir]
        return [os.path.join(root, self._relative) for root in worktree_roots(self.checkout)]

    @property
    def config_path(self) -> str:
        """The checkout's config. A worktree that has none, because it is not committed, borrows a sibling's."""
        own = os.path.join(self.beads_dir, "config.yaml")
        if os.path.exists(own):
            return own
        return next(filter(os.path.exists, (os.path.join(d, "config.yaml") for d in self.sibling_dirs())), own)

    def display(self, path: str) -> str:
        """A path as the user would type it from the project's root."""
        return path.removeprefix(self.root + os.sep).replace(os.sep, "/")


def _writable(folder: str) -> bool:
    """Try it: permission bits say nothing about a sandbox."""
    probe = os.path.join(folder, "probe")
    try:
        make_folders(folder)
        _share_again(folder)
        os.close(shared(probe, os.O_WRONLY | os.O_CREAT))
    except OSError:
        return False
    return True


def _share_again(home: str) -> None:
    """Open to the group a home that an earlier release made by the umask alone."""
    if os.stat(os.path.dirname(home)).st_mode & ~os.stat(home).st_mode & stat.S_IWGRP:
        share(home)
        for folder, folders, files in os.walk(home):
            for name in (*folders, *files):
                share(os.path.join(folder, name))


def named_folder(env: Mapping[str, str], store: str | None, start: str) -> str | None:
    """The folder that `--db` or a variable names. They may name a file in it, such as a leftover database."""
    if database := store or env.get("BEADS_DB") or env.get("BD_DB"):
        path = os.path.join(start, database)
        return path if os.path.isdir(path) or os.path.basename(path) == FOLDER else os.path.dirname(path)
    return os.path.join(start, env["BEADS_DIR"]) if env.get("BEADS_DIR") else None


def find_workspace(start: str, env: Mapping[str, str], store: str | None = None) -> Workspace:
    """The nearest tracker at or above `start`, never looking past the top of the enclosing repository."""
    start = os.path.realpath(start)
    if not os.path.isdir(start):
        raise NoWorkspace(f"{start} is not a directory", "Check the path.")
    if named := named_folder(env, store, start):
        if not os.path.isdir(named):
            raise NoWorkspace(f"{named} does not exist", "Correct --db, BEADS_DB or BEADS_DIR, or run `bd init`.")
        inner = os.path.join(named, FOLDER)
        workspace = _follow(inner if os.path.isdir(inner) else named)
        if (here := enclosing_checkout(start)) and here != workspace.checkout:
            workspace.work_root = here.root
        return workspace
    for directory in ancestors(start):
        folder = os.path.join(directory, FOLDER)
        checkout = checkout_at(directory)
        configured = os.path.exists(os.path.join(folder, "config.yaml"))
        if checkout and not configured:
            from bd.git.repository import left_out_of_checkout

            if left_out_of_checkout(checkout, env, FOLDER):
                raise NotCheckedOut
        if os.path.isdir(folder) and (checkout or any(os.path.exists(os.path.join(folder, m)) for m in _MARKERS)):
            return _follow(folder)
        if checkout:
            # A worktree or an old branch may lack the folder while the clone has the tracker.
            workspace = Workspace(folder)
            if os.path.exists(os.path.join(workspace.usual_home or "", "journal")) or any(
                map(os.path.isdir, workspace.sibling_dirs())
            ):
                return workspace
            break
    raise NoWorkspace(f"no tracker found in {start} or above it")


def _follow(folder: str) -> Workspace:
    is_link = os.path.basename(folder) == FOLDER and os.path.islink(folder)
    holder = os.path.realpath(os.path.dirname(folder)) if is_link else None  # a link leads to the tracker, not the code
    redirect = os.path.join(folder, "redirect")
    if not os.path.isfile(redirect):
        return Workspace(folder, work_root=holder)
    lines = (line.strip() for line in read_text(redirect).splitlines())
    if (target := next((line for line in lines if line and not line.startswith("#")), None)) is None:
        return Workspace(folder, work_root=holder)
    path = os.path.join(os.path.dirname(folder), target)
    if not os.path.isdir(path):
        raise NoWorkspace(f"{redirect} points to {target}, which does not exist", "Correct or remove that file.")
    return Workspace(path, redirected_from=folder, work_root=os.path.dirname(folder))
