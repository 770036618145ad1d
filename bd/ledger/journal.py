"""The journal: every event that this clone has seen, in one file that only grows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from bd.text.files import patiently, shared, signature, sync

# Announces that the next N bytes stand or fall together.
BATCH = b'{"batch":'


def sync_folder(path: str) -> None:
    """Make a new name in the folder durable. Windows cannot open a folder, and does not need to."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)


class Journal:
    """Writers hold the clone's lock. A tail that a crash cut short was never acknowledged, so it is dropped."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.mishap_path = f"{path}.mended"

    def size(self) -> int:
        try:
            return os.path.getsize(self.path)
        except OSError:
            return 0

    def mark(self) -> str:
        """It changes with any write, even one that keeps the size."""
        return signature(self.path)

    def bookmark(self, position: int) -> tuple[int, str]:
        """A position and the bytes before it, by which a reader can tell that the file was cut or replaced."""
        if not position or position > self.size():
            return 0, ""
        start = max(position - 64, 0)
        return position, b"".join(self.read([(start, position - start)])).hex()

    def lines(self, start: int = 0) -> Iterator[tuple[int, bytes]]:
        """Yield each whole line from byte `start` on, with its position. Batch headers come as empty lines."""
        size = self.size()
        if start >= size:
            return
        with self._open("rb") as file:
            file.seek(start)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                if line.startswith(BATCH) and (length := line[len(BATCH) :].rstrip(b"}\r\n")).isdigit():
                    if start + len(line) + int(length) > size:
                        return
                    yield start + len(line) - 1, b""
                else:
                    yield start, line[:-1]
                start += len(line)

    def append(self, lines: Sequence[bytes]) -> int:
        """Add lines, whole or not at all, and return the position of the first. Call `flush` to make them durable."""
        header = b"%s%d}\n" % (BATCH, sum(map(len, lines)) + len(lines)) if len(lines) > 1 else b""
        start = self.size()
        try:
            with self._open("ab") as file:
                file.write(header)
                file.writelines(line + b"\n" for line in lines)
        except BaseException:
            self.cut(start)
            raise
        if not start:
            sync_folder(os.path.dirname(self.path))
        return start + len(header)

    def flush(self) -> None:
        with self._open("ab") as file:
            sync(file.fileno())

    def cut(self, size: int) -> None:
        if self.size() > size:
            os.truncate(self.path, size)

    def read(self, places: Iterable[tuple[int, int]]) -> Iterator[bytes]:
        """Yield the lines at these positions and lengths."""
        with self._open("rb") as file:
            for position, length in places:
                file.seek(position)
                yield file.read(length)

    def _open(self, mode: str) -> BinaryIO:
        return patiently(lambda: open(self.path, mode, opener=shared))  # type: ignore[return-value]
