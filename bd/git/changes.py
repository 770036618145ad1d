"""The difference between a commit and a later commit or the working tree.

The working tree is first recorded as a git tree, in a scratch index and object store. So uncommitted work is read
exactly as it will be once committed, and nothing is written to the repository.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from bd.git.fingerprint import is_tracker_file
from bd.git.run import Git, GitError
from bd.text.files import decode_leniently

_WITHOUT_TRACKER = [f":(exclude,glob)**/{path}" for path in (".beads", ".beads/**", ".agents/memoria/**")]
# Fixed, so that every clone computes the same diff whatever its configuration.
_DIFF = ("-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false", "diff-tree", "-r", "-M", "-l1000")
# The lines of a patch that a clean rebase can alter. A line of content starts with a space or a sign.
_UNSTABLE = re.compile(rb"^(?:@@ |index |similarity index ).*\n", re.MULTILINE)


class ChangedFile(NamedTuple):
    """`old_path` is None for a new file, and `new_path` for a deleted one. A binary file has no lines."""

    old_path: str | None
    new_path: str | None
    lines_added: int
    lines_removed: int
    mode_changed: bool = False

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""


class Side:
    """The files on one side of a change. Paths start at the top of the repository."""

    def __init__(self, git: Git, tree: str) -> None:
        self._git = git
        self.tree = tree
        self._content: dict[str, bytes | None] = {}

    @cached_property
    def blobs(self) -> dict[str, str]:
        """Each file's object id, by path."""
        rows = (row.partition("\t") for row in self._git.names("ls-tree", "-rz", "--full-tree", self.tree))
        return {path: entry.rpartition(" ")[2] for entry, _, path in rows if " blob " in entry}

    def load(self, paths: Iterable[str]) -> None:
        """Read many files with one run of git, ahead of `read` or `text`."""
        wanted = [path for path in dict.fromkeys(paths) if path in self.blobs and path not in self._content]
        if not wanted:
            return
        asked = "\n".join(self.blobs[path] for path in wanted).encode()
        data, position = self._git.output("cat-file", "--batch", stdin=asked), 0
        for path in wanted:
            start = data.index(b"\n", position) + 1
            size = data[position:start].split()[-1]
            position = start + int(size) + 1 if size.isdigit() else start
            self._content[path] = data[start : position - 1] if size.isdigit() else None

    def read(self, path: str | None) -> bytes | None:
        """A file as git stores it; None if this side has none."""
        if path is None:
            return None
        self.load([path])
        return self._content.get(path)

    def text(self, path: str | None) -> str:
        """A file's text with plain line ends; empty if it is absent or binary."""
        text = decode_leniently(self.read(path) or b"")
        return "" if "\0" in text[:8000] else text.replace("\r\n", "\n").replace("\r", "\n")


class Changes:
    """`files` leaves out the tracker's own, though both sides can read its settings."""

    def __init__(self, git: Git, old_tree: str, new_tree: str, edited_submodules: Iterable[str] = ()) -> None:
        self._git = git
        self._edited_submodules = list(edited_submodules)
        self.before = Side(git, old_tree)
        self.after = Side(git, new_tree)

    def _diff(self, *options: str) -> bytes:
        trees = (self.before.tree, self.after.tree)
        return self._git.output(*_DIFF, *options, *trees, "--", *_WITHOUT_TRACKER)

    @cached_property
    def files(self) -> list[ChangedFile]:
        fields = iter(map(os.fsdecode, self._diff("-z", "--raw", "--numstat").split(b"\0")[:-1]))
        entries: list[tuple[str | None, str | None, bool]] = []
        counts: list[tuple[int, int]] = []
        for field in fields:
            if field.startswith(":"):
                old_mode, new_mode, _, _, status = field[1:].split()
                old_path = next(fields)
                new_path = next(fields) if status.startswith("R") else old_path
                mode_changed = old_mode != new_mode and status not in ("A", "D")
                entries.append((None if status == "A" else old_path, None if status == "D" else new_path, mode_changed))
                continue
            added, removed, path = field.split("\t", 2)
            if not path:  # a rename, whose two names follow
                next(fields), next(fields)
            counts.append((0, 0) if added == "-" else (int(added), int(removed)))
        files = [ChangedFile(old, new, *count, mode) for (old, new, mode), count in zip(entries, counts, strict=True)]
        listed = {file.path for file in files}
        return files + [ChangedFile(path, path, 0, 0) for path in self._edited_submodules if path not in listed]

    @property
    def paths(self) -> list[str]:
        """Every path touched, with both names of a renamed file."""
        return sorted({path for file in self.files for path in (file.old_path, file.new_path) if path})

    @cached_property
    def digest(self) -> str:
        """An id of the change that outlasts a commit, a clean rebase and a clean merge.

        One line of context tells where each edit is. Git reports a conflict when the other side edits that line.
        """
        patch = self._diff("-p", "-U1", "--text", "--no-indent-heuristic", "--diff-algorithm=myers")
        digest = hashlib.sha256(_UNSTABLE.sub(b"", patch))
        for path in self._edited_submodules:
            inner = changes_between(Git(os.path.join(self._git.directory, path), self._git.env), "HEAD")
            digest.update(os.fsencode(path) + inner.digest.encode())
        return digest.hexdigest()[:32]

    def diff_text(self) -> str:
        return self._diff("-p").decode(errors="replace")


def changes_between(git: Git, base: str | None, target: str | None = None) -> Changes:
    """What differs between `base`, or nothing, and `target`, or the working tree with its untracked files.

    `git` is at the top of the checkout.
    """
    old_tree = _tree(git, base) if base else git.output("hash-object", "-t", "tree", "--stdin", stdin=b"").decode()
    if target:
        return Changes(git, old_tree.strip(), _tree(git, target))
    # Unlike `git diff`, `git status` can be told not to refresh the index.
    entries = git.names("status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all")
    unstaged = [path for path in map(_unstaged_path, entries) if path and _is_recorded(git, path)]
    edited_submodules = [entry.split(" ", 8)[8] for entry in entries if re.match(r"1 .. S.(M.|.U)", entry)]
    scratch = _ScratchGit(git)
    settings = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false")
    names = b"".join(os.fsencode(path) + b"\0" for path in unstaged)
    scratch.output(*settings, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names)
    new_tree = scratch.output(*settings, "write-tree", "--missing-ok").decode()
    return Changes(scratch, old_tree.strip(), new_tree.strip(), edited_submodules)


def _tree(git: Git, commit: str) -> str:
    if tree := git.line("rev-parse", "-q", "--verify", "--end-of-options", f"{commit}^{{tree}}"):
        return tree
    raise GitError(f"this clone does not have the commit {commit}", hint="Run `git fetch`.")


def _unstaged_path(entry: str) -> str | None:
    if entry.startswith("? "):
        return None if entry.endswith("/") else entry[2:]  # a nested repository or worktree is someone else's work
    if entry.startswith("u "):
        return entry.split(" ", 10)[10]
    return entry.split(" ", 8)[8] if entry.startswith("1 ") and entry[3] != "." else None


def _is_recorded(git: Git, path: str) -> bool:
    """Of the tracker's files only the settings matter. Sandboxes make files such as .env unreadable."""
    if is_tracker_file(path) and not path.endswith((".yaml", ".md")):
        return False
    full = os.path.join(git.directory, path)
    return os.path.islink(full) or os.path.isdir(full) or not os.path.exists(full) or _is_readable_file(full)


def _is_readable_file(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)


class _ScratchGit(Git):
    """Git with a copy of the index, and a store for new objects that lasts as long as this does."""

    def __init__(self, git: Git) -> None:
        super().__init__(git.directory, git.env)
        places = os.fsdecode(git.output("rev-parse", "--git-path", "index", "--git-path", "objects")).splitlines()
        index, objects = (os.path.abspath(os.path.join(git.directory, place)) for place in places)
        self._folder = tempfile.mkdtemp(prefix="bd-change-")
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        os.makedirs(os.path.join(self._folder, "objects", "info"))
        with open(os.path.join(self._folder, "objects", "info", "alternates"), "wb") as alternates:
            alternates.write(os.fsencode(objects) + b"\n")
        with contextlib.suppress(FileNotFoundError):  # nothing was ever staged
            shutil.copy2(index, os.path.join(self._folder, "index"))

    @property
    def env(self) -> dict[str, str]:
        return super().env | {
            "GIT_INDEX_FILE": os.path.join(self._folder, "index"),
            "GIT_OBJECT_DIRECTORY": os.path.join(self._folder, "objects"),
        }
