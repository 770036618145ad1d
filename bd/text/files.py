"""Reads text however it was saved, and writes files whole or not at all."""

from __future__ import annotations

import codecs
import contextlib
import json
import os
import re
import stat
import sys
import time
from collections.abc import Callable
from typing import BinaryIO, TypeVar

from bd.errors import InvalidFile
from bd.text import limits

T = TypeVar("T")

BYTE_ORDER_MARK = "\ufeff"

# Without a mark, the first character tells the encoding. These openings would tell it wrong.
_STRAY_ZEROS = rb"[^\0]?\0++(?!\xfe\xff)(?=[^\0]{32}|[^\0]+\Z)"  # as a crash leaves them in UTF-8
_SYMBOLS_IN_UTF_16 = rb"(?!\xff\xfe|\xfe\xff)(?:[^\0]{2}){1,15}(?=(?:[^\0]\0){2}|(?:\0[^\0]){2})"
_RETRY_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6)
_CHUNK_BYTES = 1024 * 1024
_WIDEST_ENCODING = 4  # UTF-32 takes four bytes for what UTF-8 holds in one


class FileTooLarge(InvalidFile):
    def __init__(self, source: str, limit: int) -> None:
        super().__init__(
            source, f"is larger than {limit >> 20} MiB", hint="Check that it is the right file, or split it."
        )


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


def read_stream(stream: BinaryIO, source: str, limit: int, *, as_text: bool = False) -> bytes:
    """All of a file or pipe. With `as_text` the limit is on its text, so there is room for any encoding."""
    most = (limit + 1) * _WIDEST_ENCODING if as_text else limit
    try:
        size = os.fstat(stream.fileno()).st_size
    except OSError:  # a stream in memory
        size = 0
    if size > most:
        raise FileTooLarge(source, limit)
    chunks: list[bytes] = []
    total = 0
    try:
        # A pipe or a device has no size, and may have no end.
        while True:
            chunks.append(stream.read(asked := size + 1 if size and not chunks else _CHUNK_BYTES))
            if (total := total + len(chunks[-1])) > most:
                raise FileTooLarge(source, limit)
            if len(chunks[-1]) < asked:
                return b"".join(chunks)
    except MemoryError:
        chunks.clear()
        raise InvalidFile(source, "is too large for the free memory", hint="Split it, or free some memory.") from None


def read_bytes(path: str | os.PathLike[str], limit: int = limits.FILE_BYTES, *, as_text: bool = False) -> bytes:
    def read() -> bytes:
        with open(path, "rb") as file:
            return read_stream(file, os.fspath(path), limit, as_text=as_text)

    try:
        return patiently(read)
    except OSError as error:
        raise InvalidFile(
            os.fspath(path), f"cannot be read ({error.strerror})", hint="Check the path and its permissions."
        ) from None


def read_text(path: str | os.PathLike[str], *, keep_line_ends: bool = False) -> str:
    return decode(read_bytes(path, limits.TEXT_FILE_BYTES), os.fspath(path), keep_line_ends=keep_line_ends)


def patiently(action: Callable[[], T]) -> T:
    """Retry briefly: on Windows a scanner or editor that holds a file open causes a passing PermissionError."""
    for pause in _RETRY_PAUSES:
        try:
            return action()
        except PermissionError:
            time.sleep(pause)
    return action()


def share(path: str) -> None:
    """Let the group write to a file or folder of ours if it may write to the folder above, whatever the umask."""
    if sys.platform == "win32":
        return
    with contextlib.suppress(OSError):  # someone else's, or on a drive without permissions
        above = os.stat(os.path.dirname(path) or ".")
        if not above.st_mode & stat.S_IWGRP or above.st_mode & stat.S_ISVTX:  # the sticky bit marks such as /tmp
            return
        own = os.lstat(path)
        if stat.S_ISLNK(own.st_mode):
            return
        if own.st_gid != above.st_gid:
            os.chown(path, -1, above.st_gid)
        is_folder = stat.S_ISDIR(own.st_mode)
        wanted = stat.S_IRWXG | above.st_mode & stat.S_ISGID if is_folder else stat.S_IRGRP | stat.S_IWGRP
        if wanted & ~own.st_mode:
            os.chmod(path, own.st_mode | wanted)


def shared(path: str, flags: int, mode: int = 0o666) -> int:
    """`os.open`, and then `share`. Made for `open(..., opener=shared)`."""
    descriptor = os.open(path, flags, mode)
    if flags & os.O_CREAT:
        share(path)
    return descriptor


def touch(path: str) -> None:
    """Make a shared, empty file if there is none, for a library that would choose its own permissions."""
    # Never opened if it is there, since closing a file drops the locks that this process holds on it.
    with contextlib.suppress(FileExistsError):
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666))
    share(path)


def make_folders(path: str) -> None:
    """`os.makedirs`, with each new folder shared."""
    if os.path.isdir(path):
        return
    if (parent := os.path.dirname(path)) and not os.path.lexists(parent):
        make_folders(parent)
    os.makedirs(path, exist_ok=True)
    share(path)


def sync(descriptor: int) -> None:
    """Put what was written on the disk itself. On macOS, `fsync` leaves it in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        with contextlib.suppress(OSError):  # network drives refuse it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace a file in one step, keeping its permissions and following a symbolic link."""
    target = os.path.realpath(path)
    make_folders(os.path.dirname(target))
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "wb", opener=shared) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            sync(file.fileno())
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
