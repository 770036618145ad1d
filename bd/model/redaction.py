"""A text that is to be taken out of every clone, described so that any clone can find it and none can read it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable

from bd.errors import InvalidInput
from bd.ledger.events import Event, digest, make_event
from bd.model.masking import rewritten
from bd.text.jsonl import Json
from bd.text.secrets import REDACTED

SPACE = "redaction"
SHORTEST = 6

# Case and punctuation do not count, since a text also turns up in keys and search words that were made from it.
_FOLD = bytes(byte if byte > 127 else ord(chr(byte).lower() if chr(byte).isalnum() else "-") for byte in range(256))
_ESCAPE = re.compile(rb"\\(?:u[0-9a-fA-F]{4}|.)")


class Redaction:
    """Its length and outer bytes pick the few places worth hashing. A short text can be guessed from them."""

    def __init__(self, key: str, fields: Json) -> None:
        """ValueError, TypeError or KeyError if the fields are not those of a redaction."""
        self.key = key
        self.fields = fields
        self._salt, self._length = bytes.fromhex(fields["salt"]), int(fields["length"])
        first, last = (re.escape(bytes([byte])) for byte in bytes.fromhex(fields["ends"]))
        if not SHORTEST <= self._length < 2**24:
            raise ValueError("the length is out of range")
        self._candidates = re.compile(b"%s(?=.{%d}%s)" % (first, self._length - 2, last), re.DOTALL)

    @classmethod
    def of(cls, text: str) -> Redaction:
        folded = text.strip().encode().translate(_FOLD)
        if len(folded.strip(b"-")) < SHORTEST or folded in REDACTED.encode().translate(_FOLD):
            hint = f"Give at least {SHORTEST} characters, so that other text is not caught with it."
            raise InvalidInput("that text is too short or too common to redact", hint=hint)
        salt = os.urandom(8)
        fields = {"salt": salt.hex(), "length": len(folded), "ends": (folded[:1] + folded[-1:]).hex()}
        return cls(digest(salt + folded), fields)

    def places(self, data: bytes) -> list[int]:
        folded = data.translate(_FOLD)
        starts = (match.start() for match in self._candidates.finditer(folded))
        return [start for start in starts if digest(self._salt + folded[start : start + self._length]) == self.key]

    def taken_out_of(self, data: bytes) -> bytes:
        pieces, position = [], 0
        for start in self.places(data):
            if start >= position:
                pieces += [data[position:start], REDACTED.encode()]
                position = start + self._length
        return b"".join(pieces) + data[position:]


class Redactions:
    """Every clone turns an event into the same redacted one, so it does not matter which of the two arrives."""

    def __init__(self, stored: Iterable[tuple[str, Json]] = ()) -> None:
        self.all: list[Redaction] = []
        for key, fields in stored:
            self.add(key, fields)

    def add(self, key: str, fields: Json) -> bool:
        """False for one that is known, or that cannot be read."""
        try:
            if any(known.key == key for known in self.all):
                return False
            self.all.append(Redaction(key, fields))
        except (KeyError, TypeError, ValueError):
            return False
        self.all.sort(key=lambda one: (-one.fields["length"], one.key))  # where two overlap, all clones must agree
        return True

    def stored(self) -> list[tuple[str, Json]]:
        return [(one.key, one.fields) for one in self.all]

    def occur_in(self, data: bytes) -> bool:
        """As plain text, or within JSON strings."""
        forms = (data, _ESCAPE.sub(_unescaped, data)) if b"\\" in data else (data,)
        return any(one.places(form) for one in self.all for form in forms)

    def taken_out_of(self, data: bytes) -> bytes:
        for one in self.all:
            data = one.taken_out_of(data)
        return data

    def text(self, text: str) -> str:
        return self.taken_out_of(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def op(self, op: Json) -> Json:
        return op if op.get("space") == SPACE else rewritten(op, self.text)

    def event(self, event: Event) -> Event:
        if not (event.ops and self.occur_in(event.line)):
            return event
        ops = [self.op(op) for op in event.ops]
        actor = event.actor if event.actor == "import" else self.text(event.actor)
        if (ops, actor) == (event.ops, event.actor):
            return event
        return make_event(ops, stamp=event.stamp, time=event.time, actor=actor)


def _unescaped(match: re.Match[bytes]) -> bytes:
    is_code = len(match[0]) > 2
    return str(json.loads(b'"%s"' % match[0])).encode(errors="replace") if is_code else b"-"
