"""The clone's private record of routing decisions: one JSON line each, appended without a lock."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterable, Sequence

from bd.routing.classifier.labels import UNKNOWN
from bd.routing.classifier.tokens import excerpt
from bd.text.files import make_folders, shared
from bd.text.jsonl import Json
from bd.text.secrets import redact

FILE = "routing.jsonl"
OLDER_FILE = "routing.1.jsonl"
ROTATE_BYTES = 2 * 1024 * 1024
UNSURE_FOLDER = "routing-unsure"
RECENT = 5

_MOST_KEPT_WHOLE = 20
_TAIL_BYTES = 256 * 1024
_LONGEST_SECRET = 8 * 1024  # more than an 8,192-bit private key


def loggable(text: str) -> str:
    """The two ends of a request, without secrets. Redaction comes first, since half a secret is not recognised."""
    if len(text) > 2 * _LONGEST_SECRET:
        text = text.strip()
    if len(text) > 2 * _LONGEST_SECRET:
        text = f"{text[:_LONGEST_SECRET]}\n{text[-_LONGEST_SECRET:]}"
    return excerpt(redact(text)).strip()


class RoutingLog:
    """A decision is a line with an `id`. What becomes of it (a bead, a correction) is a later line with the same id."""

    def __init__(self, home: str | None) -> None:
        self._home = home

    def add(self, **fields: object) -> str:
        decision = os.urandom(6).hex()
        self.amend(decision, **fields)
        return decision

    def amend(self, decision: str, **fields: object) -> None:
        if self._home is None:
            return
        # The line end goes first, so that a line torn by a crash cannot swallow this one.
        line = ("\n" + json.dumps({"id": decision, **fields}, separators=(",", ":"))).encode()
        path = os.path.join(self._home, FILE)
        with contextlib.suppress(OSError):  # a full disk is no reason to withhold the answer
            with open(path, "ab", buffering=0, opener=shared) as file:
                file.write(line)
                end = file.tell()
            # Only one writer's line crosses the mark, so a second cannot put a new file in place of the full one.
            if end // ROTATE_BYTES > (end - len(line)) // ROTATE_BYTES:
                os.replace(path, os.path.join(self._home, OLDER_FILE))

    def keep_whole(self, decision: str, text: str) -> None:
        """The log has only the ends of a long request, and a bead made on its confirmation needs all of it."""
        if self._home is None:
            return
        folder = os.path.join(self._home, UNSURE_FOLDER)
        with contextlib.suppress(OSError):
            make_folders(folder)
            for old in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime)[_MOST_KEPT_WHOLE - 1 :]:
                os.unlink(old.path)
            with open(os.path.join(folder, decision), "wb", opener=shared) as file:
                file.write(redact(text).encode(errors="replace"))

    def whole(self, decision: str) -> str | None:
        with contextlib.suppress(OSError), open(os.path.join(self._home or "", UNSURE_FOLDER, decision), "rb") as file:
            return file.read().decode(errors="replace")
        return None

    def recent(self, agent: str) -> list[Json]:
        """An agent's last decisions, newest first. Only the end of the file is read."""
        mark = f'"agent":{json.dumps(agent)}'.encode()
        lines: list[bytes] = []
        count = 0
        for line in reversed(self._read(_TAIL_BYTES).split(b"\n")):
            if mark in line:
                count += 1
            elif b'"agent":' in line:
                continue
            lines.append(line)
            if count == RECENT:
                break
        return _fold(reversed(lines))[::-1]

    def all(self) -> list[Json]:
        return _fold(self._read(2 * ROTATE_BYTES + _TAIL_BYTES).split(b"\n"))

    def _read(self, last: int) -> bytes:
        """The last bytes of the two files, read as one."""
        data = b""
        for name in (FILE, OLDER_FILE):
            if self._home and (wanted := last - len(data)) > 0:
                with contextlib.suppress(OSError), open(os.path.join(self._home, name), "rb") as file:
                    file.seek(max(0, os.fstat(file.fileno()).st_size - wanted))
                    data = file.read() + data
        return data


def _fold(lines: Iterable[bytes]) -> list[Json]:
    decisions: dict[str, Json] = {}
    for line in lines:
        with contextlib.suppress(ValueError, KeyError, TypeError):  # torn, or the sequel to a decision not in view
            entry = json.loads(line)
            if "agent" in entry:
                decisions[entry["id"]] = entry
            else:
                decisions[entry["id"]].update(entry)
    return list(decisions.values())


def settled(decision: Json) -> Json:
    """A logged decision as it stands after any correction."""
    return {**decision, **decision.get("correction", {})}


def earlier_tries(request: str, recent: Sequence[Json]) -> list[Json]:
    """Decisions on this request, or on a vague one that it spells out, newest first."""
    return [
        row
        for row in recent
        if row["request"] == request or (row["category"] == UNKNOWN and f" {row['request']} " in f" {request} ")
    ]
