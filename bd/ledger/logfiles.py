"""A checkout's `.beads/log/`: files that are never changed once git may have them."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from bd.text.files import make_folders, patiently, shared, signature, signed_size
from bd.text.times import format_time

FILE_BYTES = 1024 * 1024
_SPAN = 64  # git measures likeness in pieces of this many bytes, counted from the start of each line


def new_file_name(now: int) -> str:
    """`<yyyy-mm>/<dd>/<time>-<random>.jsonl`: no two writers ever choose the same one."""
    text = format_time(now)
    return f"{text[:7]}/{text[8:10]}/{text[11:19].replace(':', '')}-{os.urandom(6).hex()}.jsonl"


def in_files(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Join lines into file contents of about FILE_BYTES each."""
    content = bytearray()
    for line in lines:
        content += line + b"\n"
        if len(content) >= FILE_BYTES:
            yield bytes(content)
            content.clear()
    if content:
        yield bytes(content)


def unlike(originals: Iterable[bytes], content: bytes) -> bytes:
    """Indent the lines, so that git finds no likeness to the files that they came from, and so sees no rename."""
    taken = {(len(data) - len(data.lstrip(b" "))) % _SPAN for data in originals}
    widths = [width for width in range(1, _SPAN) if width not in taken] or [1]
    indent = b" " * widths[os.urandom(1)[0] % len(widths)]
    return b"".join(indent + line for line in content.splitlines(keepends=True))


class OpenFile(NamedTuple):
    """The file that we last wrote, with it and git's index as we left them."""

    name: str
    signature: str
    git_index: str


class LogWriter:
    """Appends while git cannot have seen the file; otherwise starts another. The journal gives durability."""

    def __init__(
        self,
        folder: str,
        scratch: Callable[[], str],
        git_dir: str | None,
        staged_size: Callable[[str], int | None],
        is_new_to_git: Callable[[str], bool] = lambda path: False,
    ) -> None:
        self._folder = folder
        self._scratch = scratch
        self._git_index = os.path.join(git_dir, "index") if git_dir else None
        self._staged_size = staged_size
        self._is_new_to_git = is_new_to_git

    def write(self, content: bytes, last: OpenFile | None, now: int) -> OpenFile:
        git_index = self._git_index_signature()
        if last and git_index != "busy" and signature(path := os.path.join(self._folder, last.name)) == last.signature:
            # `git status` too rewrites the index, to refresh it or its untracked cache.
            # Asking takes long enough for a `git add` to come and go, so the index is looked at again.
            is_unseen = git_index == last.git_index or (
                self._is_new_to_git(path) and self._git_index_signature() == git_index
            )
            if is_unseen and signature(path) == last.signature and self._append(path, content, git_index):
                return OpenFile(last.name, signature(path), git_index)
        return self._start(new_file_name(now), content, git_index)

    def write_again(self, content: bytes, lost_from: str, now: int) -> OpenFile:
        """Log events whose file has vanished, so that git does not take the new file for the old one, renamed.

        After a revert, a renamed folder conflicts with a branch that adds to it, and a renamed file with one that
        removes it too. So the new file goes in the old one's folder, `lost_from`, and its lines are indented.
        """
        name = f"{lost_from}/{new_file_name(now).rpartition('/')[2]}"
        return self._start(name, unlike([content], content), self._git_index_signature())

    def _start(self, name: str, content: bytes, git_index: str) -> OpenFile:
        path = os.path.join(self._folder, name)
        # Drafted in an ignored folder, so that `git add` never meets half a file. A sandboxed writer, which has
        # a lock of its own, may be drafting there too.
        draft = os.path.join(self._scratch(), f"draft-{os.urandom(4).hex()}")
        try:
            with patiently(lambda: open(draft, "wb", opener=shared)) as file:
                file.write(content)
            patiently(lambda: self._place(draft, path))
        except BaseException:
            with contextlib.suppress(OSError):
                os.unlink(draft)
            raise
        return OpenFile(name, signature(path), git_index)

    def drop_torn_line(self, last: OpenFile, is_ours: Callable[[bytes], bool]) -> None:
        """Undo an append that a kill cut short, unless git may have the file by now."""
        path = os.path.join(self._folder, last.name)
        if signature(path) == last.signature:
            return
        if last.git_index == "busy" or self._git_index_signature() != last.git_index:
            return
        with contextlib.suppress(OSError), open(path, "r+b") as file:
            content = file.read()
            torn = content.rpartition(b"\n")[2]
            if torn and len(content) - len(torn) >= signed_size(last.signature) and is_ours(torn):
                file.truncate(len(content) - len(torn))

    @staticmethod
    def _place(draft: str, path: str) -> None:
        for attempts_left in (2, 1, 0):  # git removes empty folders as it switches branches
            try:
                make_folders(os.path.dirname(path))
                os.replace(draft, path)
                return
            except FileNotFoundError:
                if not attempts_left:
                    raise

    def _append(self, path: str, content: bytes, git_index: str) -> bool:
        try:
            size = os.path.getsize(path)
            if size + len(content) > FILE_BYTES:
                return False
            # Without O_CREAT: a file that git has just removed must not come back with other content.
            descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))
        except OSError:
            return False
        try:
            whole = False
            with contextlib.suppress(OSError):
                whole = os.write(descriptor, content) == len(content)
            if whole and self._git_index_signature() == git_index:
                return True
            # Git ran meanwhile. Leave the file as git has it, with or without our line, and start another.
            if not whole or self._staged_size(path) != size + len(content):
                os.ftruncate(descriptor, size)
            return False
        finally:
            os.close(descriptor)

    def _git_index_signature(self) -> str:
        if self._git_index is None:
            return ""
        # In this order: git renames the lock over the index, so one of the two looks must see it at work.
        return "busy" if os.path.exists(self._git_index + ".lock") else signature(self._git_index)
