"""A text file together with the way it was saved, so that it is written back the same way."""

from __future__ import annotations

import os
from typing import NamedTuple

from bd.errors import InvalidFile
from bd.text.files import BYTE_ORDER_MARK, encoding_of, read_bytes


class Saved(NamedTuple):
    """`data` and `text` are None for a file that is absent."""

    data: bytes | None = None
    text: str | None = None
    mark: str = ""
    encoding: str = "utf-8"

    @classmethod
    def read(cls, path: str, source: str) -> Saved:
        if not os.path.exists(path):
            return cls()
        data = read_bytes(path)
        encoding = encoding_of(data)
        try:
            text = data.decode(encoding, _errors(encoding))
        except UnicodeDecodeError:
            text = None
        if text is None or "\0" in text:
            raise InvalidFile(source, "it is not a text file", hint="Save it as UTF-8. Nothing was changed.")
        mark = BYTE_ORDER_MARK if text.startswith(BYTE_ORDER_MARK) else ""
        return cls(data, text.removeprefix(mark), mark, encoding)

    def encode(self, text: str | None) -> bytes | None:
        return None if text is None else (self.mark + text).encode(self.encoding, _errors(self.encoding))


def _errors(encoding: str) -> str:
    """All that bd adds is ASCII, so the bytes of a legacy code page can pass through unread."""
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"
