"""A change as a reviewer reads it: its receipt, and its diff with each doubt at its line."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bd.text.jsonl import Json

if TYPE_CHECKING:
    from bd.api.dossier import Change
    from bd.model.doubt import Doubt
    from bd.model.receipt import Receipt

_MOST_LINES = 4000
_LONGEST_LINE = 1000
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_OF_THE_OLD_SIDE = re.compile(r"\b(?:removed|dropped|deleted)\b")
_REMARKABLE = ("new file", "deleted file", "rename from", "old mode", "new mode", "Binary files")


def findings(receipt: Receipt | None, doubts: Sequence[Doubt]) -> Json:
    shown = receipt and receipt._asdict() | {"trials": receipt.trials()}
    return {"receipt": shown, "doubted": [doubt.to_json() for doubt in doubts]}


def change(found: Change) -> Json:
    submission = found.submission
    files = list(_files(submission.diff or ""))
    for doubt in submission.doubts:
        _place(doubt, files)
    room = _MOST_LINES
    for file in files:
        # However long the diff, a doubted line stays in sight.
        kept = [line for position, line in enumerate(file["lines"]) if position < room or "doubts" in line]
        room, file["cut"], file["lines"] = room - len(kept), len(file["lines"]) - len(kept), kept
    shown = {"mark": found.mark, "files": files, "absent": submission.absent, "branch": submission.branch}
    return shown | findings(submission.receipt, submission.doubts)


def _files(diff: str) -> Iterator[Json]:
    for part in re.split(r"^diff --git ", diff, flags=re.MULTILINE)[1:]:
        head, opening, body = part.partition("\n@@ ")
        names, *facts = head.split("\n")
        lines = list(_lines(opening.lstrip() + body))
        renamed = [_unquoted(fact.split(" ", 2)[2]) for fact in facts if fact.startswith(("rename from", "rename to"))]
        # Without a rename the two names are the same, each after a prefix such as a/.
        was, path = renamed or [_unquoted(names[: len(names) // 2]).partition("/")[2]] * 2
        yield {
            "path": path,
            "was": was,
            "remarks": [fact for fact in facts if fact.startswith(_REMARKABLE)],
            "added": sum(line["sign"] == "+" for line in lines),
            "removed": sum(line["sign"] == "-" for line in lines),
            "lines": lines,
            "doubts": [],
        }


def _unquoted(name: str) -> str:
    """Git quotes an unusual name as C does."""
    if not name.startswith('"'):
        return name
    return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")


def _lines(hunks: str) -> Iterator[Json]:
    old = new = 0
    for line in filter(None, hunks.split("\n")):
        sign, text = line[0], line[1:].removesuffix("\r")
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            yield {"sign": "@", "text": line[:_LONGEST_LINE]}
        elif sign in "+- ":
            more = f" … ({len(text) - _LONGEST_LINE:,} more characters)" if len(text) > _LONGEST_LINE else ""
            numbers = {"old": old if sign != "+" else None, "new": new if sign != "-" else None}
            yield {"sign": sign, "text": text[:_LONGEST_LINE] + more, **numbers}
            old, new = old + (sign != "+"), new + (sign != "-")


def _place(doubt: Doubt, files: list[Json]) -> None:
    """At its line, or at the head of its file if the diff does not show that line."""
    for file in files:
        if named := re.match(rf"(?:{re.escape(file['path'])}|{re.escape(file['was'])})(?::(\d+))?[: ]", doubt.detail):
            side = "old" if _OF_THE_OLD_SIDE.search(doubt.detail, named.end()) else "new"
            at_line = (line for line in file["lines"] if named[1] and line.get(side) == int(named[1]))
            next(at_line, file).setdefault("doubts", []).append(doubt.to_json())
            return
