"""The event: one JSON line that starts with a hash of the rest of itself."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from bd.errors import InvalidInput, LimitExceeded
from bd.text import limits
from bd.text.jsonl import Json, compact, is_conflict_marker, numbered_lines, parse_json
from bd.text.times import format_time, parse_time

try:
    from _blake2 import blake2b  # hashlib would load OpenSSL, only to hand back this same function
except ImportError:
    from hashlib import blake2b

FORMAT_VERSION = 1

_OPENING = b'{"id":"'
_ID_END = len(_OPENING) + 32
_BODY_START = _ID_END + len(b'",')


class Event(NamedTuple):
    """`stamp` orders events; `time` is what the writer's clock showed. `line` has no line end."""

    id: str
    version: int
    stamp: int
    time: int
    actor: str
    ops: list[Json]
    line: bytes


class Damage(NamedTuple):
    """A line that was left out, and why."""

    source: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.cause}"


def digest(data: bytes) -> str:
    """BLAKE2b with a 16-byte result, in hexadecimal."""
    return blake2b(data, digest_size=16).hexdigest()


def make_event(ops: list[Json], *, stamp: int, time: int, actor: str) -> Event:
    fields: Json = {"v": FORMAT_VERSION, "at": format_time(stamp)}
    if time != stamp:
        fields["time"] = format_time(time)
    try:
        body = compact(fields | {"actor": actor, "ops": ops}).encode()[1:]
    except UnicodeEncodeError:
        raise InvalidInput("the text is not valid Unicode", hint="Pass it as UTF-8.") from None
    if len(body) + _BODY_START > limits.LINE_BYTES:
        raise LimitExceeded(f"one change may hold at most {limits.LINE_BYTES >> 20} MiB", hint="Split it up.")
    event_id = digest(body)
    return Event(event_id, FORMAT_VERSION, stamp, time, actor, ops, _OPENING + event_id.encode() + b'",' + body)


def claimed_id(line: bytes) -> str:
    """The id that a line starts with, unchecked."""
    return line.lstrip()[len(_OPENING) : _ID_END].decode("ascii", "replace")


def own_digest(line: bytes) -> str:
    """The id that a line should start with."""
    return digest(line[_BODY_START:])


def is_intact(line: bytes) -> bool:
    return line.startswith(_OPENING) and line[_ID_END:_BODY_START] == b'",' and own_digest(line) == claimed_id(line)


def parse_event(line: bytes) -> Event:
    """Read a line, or raise ValueError. An event in a later format has no ops here, but is kept and passed on."""
    if is_conflict_marker(line):
        raise ValueError("a merge conflict marker")
    line = line.removesuffix(b"\r")
    fields = parse_json(line)
    if not is_intact(line):
        raise ValueError("does not match its hash, so it was damaged or edited by hand")
    version, at, actor, ops = map(fields.get, ("v", "at", "actor", "ops"))
    if not isinstance(version, int) or not 0 < version < 2**31:
        raise ValueError("has no format version")
    if version > FORMAT_VERSION:
        return Event(claimed_id(line), version, 0, 0, "", [], line)
    time = fields.get("time", at)
    if not (isinstance(at, str) and isinstance(time, str) and isinstance(actor, str) and isinstance(ops, list)):
        raise ValueError("lacks `at`, `actor` or `ops`")
    for op in ops:
        if not isinstance(op, dict):
            raise ValueError("has an op that is not an object")
    stamp = parse_time(at)
    return Event(claimed_id(line), version, stamp, stamp if time is at else parse_time(time), actor, ops, line)


def require_readable(lines: Iterable[bytes]) -> None:
    """Refuse to store what would be left out as damage, such as a NaN."""
    try:
        for line in lines:
            parse_event(line)
    except ValueError as error:
        raise InvalidInput(f"the change cannot be stored: {error}", hint="Pass plain JSON values.") from None


def read_events(data: bytes, source: str, report: Callable[[Damage], None]) -> Iterator[Event]:
    """Yield the sound events of a file's content, and report each other line."""
    for number, line in numbered_lines(data):
        try:
            yield parse_event(line)
        except ValueError as error:
            report(Damage(source, number, str(error)))
