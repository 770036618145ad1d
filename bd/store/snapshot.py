"""Turns upstream's `issues.jsonl` and `deletions.jsonl` into events that every clone derives identically."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from bd.errors import LimitExceeded
from bd.ledger.events import Damage, Event, digest, make_event, parse_event, read_events
from bd.model import stand_ins
from bd.model.masking import Masking, may_hold_secret
from bd.model.origin import split_origin, stamped
from bd.model.upstream import DERIVED, fold_names, normalise
from bd.text import limits
from bd.text.files import as_utf8
from bd.text.jsonl import Json, canonical, depth, is_conflict_marker, numbered_lines, parse_json
from bd.text.times import parse_time

SNAPSHOT_FILES = ("issues.jsonl", "beads.jsonl", "bd.jsonl")
DELETIONS_FILE = "deletions.jsonl"
MEMORY_SPACE = "memory"
FOREIGN_SPACE = "foreign"  # lines of a `_type` that this release does not know

Report = Callable[[Damage], None]
Lines = list[tuple[str | None, bytes]]  # event lines, each with the id of its bead, if it is about one


class Repeated(Damage):
    """A line that reads well, but that a later one with the same id and time overrules."""


def event_line(op: Json, stamp: int, time: int | None = None) -> bytes:
    """ValueError if the event, which adds to a record's size and depth, could not be read back."""
    time = stamp if time is None else time
    try:
        line = make_event([op], stamp=stamp, time=time, actor="import").line
        if may_hold_secret(line):
            line = make_event([Masking(only_sure=True).op(op)], stamp=stamp, time=time, actor="import").line
    except LimitExceeded:
        raise ValueError(f"longer than {limits.LINE_BYTES >> 20} MiB") from None
    if line.count(b"{") + line.count(b"[") > limits.NESTING and depth([[op]]) > limits.NESTING:
        raise ValueError(f"nested deeper than {limits.NESTING - 3} levels")
    return line


def version_line(raw: Json) -> tuple[str, int, bytes]:
    """The bead's id, the stamp and the event for one issue record; ValueError if it cannot be read."""
    content = {name: raw[name] for name in sorted(raw) if name not in DERIVED}
    record = normalise(content)
    stamp = parse_time(record["updated_at"])
    return record["id"], stamp, event_line({"do": "version", "bead": record["id"], "record": content}, stamp)


def objects(data: bytes, source: str, report: Report) -> Iterator[tuple[int, Json]]:
    """Each JSON object of a file with its line number, reporting the lines that hold none."""
    for number, line in numbered_lines(data):
        try:
            if is_conflict_marker(line):
                raise ValueError("a merge conflict marker")
            if not isinstance(value := parse_json(line), dict):
                raise ValueError("not a JSON object")
        except ValueError as error:
            report(Damage(source, number, str(error)))
        else:
            yield number, fold_names(value)


def events_in(
    data: bytes, source: str, report: Report = lambda _: None, *, every_line: bool = False
) -> Iterator[Event]:
    """The events of any file that carries them, by its name: a snapshot, a list of deletions, or a log file."""
    name = source.rpartition("/")[2]
    if name not in (*SNAPSHOT_FILES, DELETIONS_FILE):
        return read_events(data, source, report)
    read = read_deletions if name == DELETIONS_FILE else partial(read_snapshot, every_line=every_line)
    return (parse_event(line) for _, line in read(data, source, report))


def read_snapshot(data: bytes, source: str, report: Report, *, every_line: bool = False) -> Lines:
    """One event line for each version of a record, each memory and each line of an unknown type.

    Of two lines with one id and time the later counts, unless `every_line` does, as both sides of a conflict do.
    """
    records = under_true_ids(objects(data, source, report), data)
    return read_records(records, source, report, every_line=every_line or has_conflict(data))


def has_conflict(data: bytes) -> bool:
    return b"\n=======" in as_utf8(data)


def under_true_ids(records: Iterable[tuple[int, Json]], data: bytes) -> Iterable[tuple[int, Json]]:
    """Undo the renaming of the beads whose ids upstream would have refused. `data` is where the records come from."""
    if stand_ins.ID.encode() not in as_utf8(data):
        return records
    records = list(records)
    ids = {str(raw.get("id")): true for _, raw in records if (true := stand_ins.aliased_id(raw))}

    def rename(raw: Json) -> Json:
        record, origin = split_origin(raw)
        return stamped(stand_ins.renamed(record, ids), origin) if origin else stand_ins.renamed(raw, ids)

    return [(number, rename(raw)) for number, raw in records]


def _can_both_count(one: bytes, other: bytes) -> bool:
    """True of two versions if one is an export of ours, or if they say the same in two spellings."""
    from bd.model.fold.comparison import changed_fields

    (first, first_origin), (second, second_origin) = (
        split_origin(parse_event(x).ops[0]["record"]) for x in (one, other)
    )
    return bool(first_origin or second_origin) or not changed_fields(normalise(first), normalise(second))


def read_records(
    records: Iterable[tuple[int, Json]], source: str, report: Report, *, every_line: bool = False
) -> Lines:
    lines: dict[tuple[str, str, int], tuple[int, bytes]] = {}
    rivals: Lines = []
    for number, raw in records:
        kind = str(raw.get("_type") or "issue").lower()
        if "_schema" in raw or (kind == "memory" and not (raw.get("key") and raw.get("value"))):
            continue
        try:
            name, stamp, line = version_line(raw) if kind == "issue" else _record_line(kind, raw)
        except (ValueError, OverflowError) as error:
            report(Damage(source, number, str(error)))
            continue
        earlier, rival = lines.get((kind, name, stamp), (0, line))
        if rival != line and kind == "issue" and (every_line or _can_both_count(rival, line)):
            rivals.append((name, rival))
        elif rival != line and kind == "issue":
            report(Repeated(source, earlier, f"{name} is also on line {number} with the same time; that one counts"))
        lines[kind, name, stamp] = number, line
    return rivals + [(name if kind == "issue" else None, line) for (kind, name, _), (_, line) in lines.items()]


def _record_line(kind: str, raw: Json) -> tuple[str, int, bytes]:
    """As `version_line`, for a line that is no issue and has no time."""
    fields: Json
    if kind == "memory":
        space, key, fields = MEMORY_SPACE, str(raw["key"]), {"value": str(raw["value"])}
    else:
        space, key, fields = FOREIGN_SPACE, digest(canonical(raw).encode()), {"line": raw}
    return key, 0, event_line({"do": "put", "space": space, "key": key, "fields": fields}, 0)


def read_deletions(data: bytes, source: str, report: Report) -> Lines:
    lines: Lines = []
    for number, raw in objects(data, source, report):
        raw = {key.lower(): value for key, value in raw.items()}
        bead = raw.get("id") or raw.get("issue_id")
        try:
            if not isinstance(bead, str):
                raise ValueError("has no id")
            if not (time := raw.get("ts") or raw.get("deleted_at")):
                raise ValueError(f"the deletion of {bead} has no time; give it one as `ts`")
            if not isinstance(time, str):
                raise ValueError(f"the time of the deletion of {bead} is not text such as 2026-03-31T14:00:00Z")
            stamp = parse_time(time)
            by, reason = raw.get("by") or raw.get("deleted_by"), raw.get("reason") or raw.get("delete_reason")
            op = {"do": "delete", "bead": bead, "by": str(by or ""), "reason": str(reason or "")}
            lines.append((bead, event_line(op, stamp)))
        except ValueError as error:
            report(Damage(source, number, str(error)))
    return lines
