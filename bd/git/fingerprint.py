"""A fingerprint of a working tree's content: the path, mode and bytes of every tracked or unignored file.

Git only lists the names. The bytes are read here, so staging, committing, filters and `assume-unchanged` make no
difference, and nothing is written to the repository.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from bd.errors import StorageError
from bd.git.layout import checkout_at
from bd.git.run import Git
from bd.text.files import signature, write_atomically

# With no git to say what is ignored, these are taken for tools' output.
_TOOL_FOLDERS = frozenset(
    (".git", ".hg", ".svn", "node_modules", "__pycache__", ".hypothesis", ".tox", ".gradle", ".next")
)
_TOOL_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg")
# A tracker has thousands of files, and git passes over them faster than we can.
_LISTING = ("--no-literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":!.beads")
# A file can change twice within one tick of a coarse clock, so the digest of a newer one is not remembered.
_SETTLED_NS = 2_000_000_000


class Content(NamedTuple):
    """`marks` change whenever a file is written, even with the same bytes."""

    digest: str
    files: dict[str, str]
    marks: Mapping[str, str] = {}

    @classmethod
    def of(cls, files: dict[str, str]) -> Content:
        listing = "".join([f"{path}\0{files[path]}\0" for path in sorted(files)])
        return cls(hashlib.sha256(os.fsencode(listing)).hexdigest()[:32], files)

    def rewritten_since(self, earlier: Content) -> set[str]:
        """The files that were written, yet are as they were. In between they may have held anything."""
        if self.marks == earlier.marks:
            return set()
        same = (path for path, _ in self.files.items() & earlier.files.items())
        return {path for path in same if self.marks.get(path) != earlier.marks.get(path)}

    def changed_from(self, earlier: Content) -> list[str]:
        if self.digest == earlier.digest:
            return []
        return sorted({path for path, _ in self.files.items() ^ earlier.files.items()})


def is_tracker_file(path: str) -> bool:
    """Whether `bd` itself writes this path, which has `/` between its parts."""
    return "/.beads/" in f"/{path}/" or "/.agents/memoria/" in f"/{path}/"


def fingerprint(git: Git, cache_dir: str | None = None, leave_out: Callable[[str], bool] = is_tracker_file) -> Content:
    """The content under `git.directory`. Digests kept in `cache_dir` spare reading files that have not changed."""
    root = git.directory
    cache_name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16] + ".json"
    cache = os.path.join(cache_dir, cache_name) if cache_dir else None
    known = _recall(cache, signature(cache)) if cache else {}
    settled_before = time.time_ns() - _SETTLED_NS
    files: dict[str, str] = {}
    settled: dict[str, list[str]] = {}
    marks: dict[str, str] = {}
    for path, status in source_files(git, leave_out):
        mark = f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}:{status.st_mode}"
        remembered = known.get(path)
        if remembered and remembered[0] == mark:
            files[path], marks[path], settled[path] = remembered[1], mark, remembered
        elif digest := _digest(os.path.join(root, path), status):
            files[path], marks[path] = digest, mark
            if max(status.st_mtime_ns, status.st_ctime_ns) < settled_before:
                settled[path] = [mark, digest]
    if cache and settled != known:
        with contextlib.suppress(OSError):  # only a cache
            write_atomically(cache, json.dumps(settled))
    return Content.of(files)._replace(marks=marks)


def blob_digest(git_mode: str, data: bytes) -> str:
    """What `Content.files` would hold for a file that git has with this mode and these bytes."""
    kind = {"120000": "l", "100755": "f" if sys.platform == "win32" else "x"}.get(git_mode, "f")
    return kind + hashlib.sha256(data).hexdigest()[:32]


def source_files(git: Git, leave_out: Callable[[str], bool] = is_tracker_file) -> Iterator[tuple[str, os.stat_result]]:
    """Each file and link that makes up the content, those of submodules and nested repositories included."""
    checkout = checkout_at(git.directory)
    names = git.names(*_LISTING) if checkout else _walk(git)
    root = os.path.join(git.directory, "")
    for name in dict.fromkeys([name.rstrip("/") for name in names]):
        if leave_out(name):
            continue
        path = root + name
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            continue  # deleted, which is the same content whether or not git has been told
        except OSError as error:
            raise _unreadable(path, error) from None
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            yield name, status
        # A worktree of this clone holds another agent's work, which is no part of ours.
        elif (inner := checkout_at(path)) and not (checkout and inner.common_dir == checkout.common_dir):
            yield from ((f"{name}/{child}", found) for child, found in source_files(Git(path, git.env)))


def _walk(git: Git) -> Iterator[str]:
    for folder, folders, names in os.walk(git.directory):
        if folder != git.directory and any(marker in names for marker in _TOOL_MARKERS):
            folders.clear()
            continue
        folders[:] = [name for name in folders if name not in _TOOL_FOLDERS]
        if folder == git.directory and ".beads" in folders:
            folders.remove(".beads")
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        for name in names + links:
            yield git.relative(os.path.join(folder, name))


def _digest(path: str, status: os.stat_result) -> str | None:
    try:
        if stat.S_ISLNK(status.st_mode):
            return "l" + hashlib.sha256(os.fsencode(os.readlink(path))).hexdigest()[:32]
        with open(path, "rb") as file:
            mode = "x" if status.st_mode & stat.S_IXUSR and sys.platform != "win32" else "f"
            return mode + hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except FileNotFoundError:
        return None
    except PermissionError:
        # Sandboxes hide files such as .env. Size and time still tell when one changes.
        return f"?{status.st_size}:{status.st_mtime_ns}"
    except OSError as error:
        raise _unreadable(path, error) from None


def _unreadable(path: str, error: OSError) -> StorageError:
    return StorageError(f"{path} cannot be read ({error.strerror})", hint="Make it readable, or have git ignore it.")


@lru_cache(maxsize=1)  # a close takes a fingerprint before and after each gate
def _recall(cache: str, _signature: str) -> dict[str, list[str]]:
    try:
        with open(cache, "rb") as file:
            return {path: [mark, digest] for path, (mark, digest) in json.load(file).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
