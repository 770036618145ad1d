"""The ways in which text reaches a command: as words, in a file, or on standard input."""

from __future__ import annotations

import sys

from bd.errors import InvalidInput, LimitExceeded
from bd.text import limits
from bd.text.files import FileTooLarge, decode, read_bytes, read_stream


def read_source(path: str, limit: int = limits.FILE_BYTES, *, as_text: bool = False) -> tuple[bytes, str]:
    """The bytes of a file, or of stdin for `-`, and what to call it in messages."""
    if path != "-":
        return read_bytes(path, limit, as_text=as_text), path
    return (read_stream(sys.stdin.buffer, "stdin", limit, as_text=as_text) if sys.stdin else b""), "stdin"


def long_text(name: str, value: str | None, file: str | None = None, *, stdin: bool = False) -> str | None:
    """Text given directly, in a file, or on stdin (which the value `-` also means), exactly as it was written."""
    if (value is not None) + (file is not None) + stdin > 1:
        raise InvalidInput(f"{name} is given in more than one way", hint="Pass it directly, by file or on stdin.")
    if file is None and not stdin and value != "-":
        return value
    try:
        data, source = read_source(file or "-", limits.FIELD_BYTES, as_text=True)
    except FileTooLarge as error:
        raise LimitExceeded(f"{name} {error.cause}", hint="Keep it in a file and refer to that.") from None
    if not (text := decode(data, source, keep_line_ends=True)).strip():
        raise InvalidInput(
            f"{source} is empty, so {name} is left alone", hint='To clear a field, pass "" as its value.'
        )
    return text


def words_or_file(name: str, words: tuple[str, ...], file: str | None, stdin: bool) -> str:
    return long_text(name, " ".join(words) if words else None, file, stdin=stdin) or ""
