"""Reads text however it was saved, and writes files whole or not at all."""

from __future__ import annotations

import codecs
import contextlib
import json
import os
import re
import time
from collections.abc import Callable
from typing import TypeVar

from bd.errors import InvalidFile

T = TypeVar("T")

BYTE_ORDER_MARK = "\ufeff"

# Without a mark, the first character tells the encoding. These openings would tell it wrong.
_STRAY_ZEROS = rb"[^\0]?\0++(?!\xfe\xff)(?=[^\0]{32}|[^\0]+\Z)"  # as a crash leaves them in UTF-8
_SYMBOLS_IN_UTF_16 = rb"(?!\xff\xfe|\xfe\xff)(?:[^\0]{2}){1,15}(?=(?:[^\0]\0){2}|(?:\0[^\0]){2})"
_RETRY_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6)


def encoding_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, as a codec that neither adds nor drops a byte-order mark. No code page is guessed."""
    opening = re.match(_STRAY_ZEROS + b"|" + _SYMBOLS_IN_UTF_16, data) if b"\0" in data[:32] else None
    encoding = json.detect_encoding(data[opening.end() :] if opening else data)
    if encoding in ("utf-16", "utf-32"):
        return f"{encoding}-le" if data.startswith(codecs.BOM_LE) else f"{encoding}-be"
    return encoding.removesuffix("-sig")


def decode_leniently(data: bytes) -> str:
    """For text that is only searched: a byte that cannot be read becomes U+FFFD."""
    return data.decode(encoding_of(data), errors="replace").lstrip(BYTE_ORDER_MARK)


def as_utf8(data: bytes) -> bytes:
    """UTF-8 is left as it is, so that a bad byte can be reported by the line that holds it."""
    return data if encoding_of(data) == "utf-8" else decode_leniently(data).encode()


def decode(data: bytes, source: str, *, keep_line_ends: bool = False) -> str:
    """Decode UTF-8, UTF-16 or UTF-32. Legacy code pages cannot be told apart, so they are refused."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding).lstrip(BYTE_ORDER_MARK)
    except UnicodeDecodeError as error:
        raise InvalidFile(
            source,
            f"byte 0x{error.object[error.start]:02x} is not valid {encoding.upper()} text",
            line=error.object.count(b"\n", 0, error.start) + 1,
            hint="Save the file as UTF-8.",
        ) from None
    return text if keep_line_ends else text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    def read() -> bytes:
        with open(path, "rb") as file:
            return file.read()

    try:
        return patiently(read)
    except OSError as error:
        raise InvalidFile(
            os.fspath(path), f"cannot be read ({error.strerror})", hint="Check the path and its permissions."
        ) from None


def read_text(path: str | os.PathLike[str], *, keep_line_ends: bool = False) -> str:
    return decode(read_bytes(path), os.fspath(path), keep_line_ends=keep_line_ends)


def patiently(action: Callable[[], T]) -> T:
    """Retry briefly: on Windows a scanner or editor that holds a file open causes a passing PermissionError."""
    for pause in _RETRY_PAUSES:
        try:
            return action()
        except PermissionError:
            time.sleep(pause)
    return action()


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace a file in one step, keeping its permissions and following a symbolic link."""
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            os.chmod(draft, os.stat(target).st_mode)
        patiently(lambda: os.replace(draft, target))
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise


def signature(path: str) -> str:
    """A cheap mark that changes when a file or folder does; empty when it is absent."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def signed_size(mark: str) -> int:
    """The size that a file had when its `signature` was taken."""
    return int(mark.split(":")[2]) if mark else 0


def settled_signature(path: str) -> str:
    """As `signature`, but one that matches nothing while a further change could fall in the same clock tick."""
    mark = signature(path)
    if mark:
        modified = int(mark.partition(":")[0])
        tick = 20_000_000 if modified % 1_000_000_000 else 2_000_000_000
        if abs(time.time_ns() - modified) < tick:
            return "unsettled"
    return mark
