"""Takes lines out of a file without discarding a byte of them."""

from __future__ import annotations

from collections.abc import Collection

from bd.ledger.events import digest
from bd.text.files import as_utf8, write_atomically


def separate(data: bytes, numbers: Collection[int]) -> tuple[bytes, bytes]:
    """The content without the numbered lines, and what must be kept of it beside that."""
    text = as_utf8(data)
    end = b"\n" if b"\n" in text or b"\r" not in text else b"\r"
    lines = text.removesuffix(end).split(end)
    kept = b"".join(line + end for number, line in enumerate(lines, 1) if number not in numbers)
    taken = b"".join(line + end for number, line in enumerate(lines, 1) if number in numbers)
    return kept, taken if text == data else data  # decoding may have replaced bytes, so then all of it is kept


def set_aside(path: str, content: bytes) -> str:
    """Keep `content` beside the file. Its name comes from the content, so two branches that do this agree."""
    place = f"{path}.{digest(content)[:12]}.damaged"
    write_atomically(place, content)
    return place
