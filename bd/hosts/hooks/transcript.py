"""What only a session's transcript tells. Hosts promise no format for one, so these only look for telltale text."""

from __future__ import annotations

import contextlib
import os

_TAIL_BYTES = 16 * 1024 * 1024


def tail(path: str) -> tuple[int, bytes]:
    """Where the end of a transcript starts, and its bytes. One that cannot be read is empty."""
    with contextlib.suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES)), file.read()
    return 0, b""


def last_place_of(text: str, path: str) -> int | None:
    """Where the text last stands: -1 for nowhere, and None if there is no transcript."""
    start, end = tail(path)
    if (place := end.rfind(text.encode())) >= 0:
        return start + place
    return -1 if end else None
