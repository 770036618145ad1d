"""The file or folder that a plan is read from, parsed once for all the readers that look at it."""

from __future__ import annotations

import json
import os
import re
from bisect import bisect_right
from functools import cached_property
from typing import Any, Literal

from bd.errors import InvalidFile
from bd.plans.outline import Node, outline
from bd.plans.tasks import Tick
from bd.text import limits
from bd.text.files import decode, read_bytes, read_text
from bd.text.jsonl import depth
from bd.tracker.context import Context

Syntax = Literal["markdown", "json", "yaml", "folder"]
Place = tuple[object, ...]  # the keys and positions that lead to a value

_SYNTAXES: dict[str, Syntax] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".json": "json",
    ".yaml": "yaml",
    ".yml": "yaml",
}
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\[\],:]|[^\s{}\[\],:]+')


class Source:
    """`path` is what messages call it. Text that was handed over, and not read from that path, is not `on_disk`.

    `ctx` is for the formats that can name existing beads.
    """

    def __init__(self, ctx: Context, path: str, text: str = "", *, on_disk: bool = False) -> None:
        if len(text) > limits.YAML_BYTES:
            raise InvalidFile(path, f"is larger than {limits.YAML_BYTES >> 20} MiB", hint="Split the plan.")
        self.ctx = ctx
        self.path = path
        self.on_disk = on_disk
        self.texts = {path: text}  # each file as it was read
        self.text = _unfenced(text.replace("\r\n", "\n"))

    @classmethod
    def at(cls, ctx: Context, path: str) -> Source:
        if os.path.isdir(path):
            return cls(ctx, path, on_disk=True)
        text = decode(read_bytes(path, limits.YAML_BYTES, as_text=True), path)
        return cls(ctx, path, text, on_disk=os.path.isfile(path))  # a pipe has a path too

    def read(self, path: str) -> str:
        """A file of the folder."""
        self.texts[path] = read_text(path)
        return self.texts[path]

    def is_under(self, folder: str) -> bool:
        return folder in (os.path.abspath(self.path) if self.on_disk else self.path).replace(os.sep, "/").split("/")

    @cached_property
    def syntax(self) -> Syntax:
        if self.on_disk and os.path.isdir(self.path):
            return "folder"
        if known := _SYNTAXES.get(os.path.splitext(self.path)[1].lower()):
            return known
        if re.match(r"\s*+(?!\[[ xX]\] )[{\[]", self.text):
            return "json"
        if re.search(r"(?im)^(?:(?:beads|issues|tasks):(?!\s*+[-*+] \[[ xX]\])| *+- title:)", self.text):
            return "yaml"
        return "markdown" if re.search(r"(?m)^## |^\s?[-*+\d.) ]*+\[[ xX]\]\*? ", self.text) else "yaml"

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def outline(self) -> Node:
        """Empty unless it is Markdown."""
        return outline(self.text if self.syntax == "markdown" else "", self.path)

    @cached_property
    def json(self) -> Any:
        """None unless it is JSON. Numbers stay as they were typed, so that the key 1.10 is not the key 1.1."""
        if self.syntax != "json":
            return None
        too_deep = InvalidFile(self.path, f"nests deeper than {limits.NESTING} levels")
        try:
            data = json.loads(self.text, object_pairs_hook=self._without_repeats, parse_float=str, parse_int=str)
        except json.JSONDecodeError as error:
            raise InvalidFile(self.path, f"invalid JSON: {error.msg}", line=error.lineno) from None
        except RecursionError:
            raise too_deep from None
        if depth(data) > limits.NESTING:
            raise too_deep
        return data

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                cause = f"{key!r} is given twice in the object that starts with {pairs[0][1]!r:.60}"
                raise InvalidFile(self.path, cause)
            found[key] = value
        return found

    def line_at(self, place: Place) -> int | None:
        """The line on which a JSON value starts, or failing that the one that would hold it."""
        while place and place not in self._spans:
            place = place[:-1]
        return bisect_right(self._line_starts, self._spans[place][0]) if place else None

    def replacement(self, place: Place, text: str) -> list[Tick]:
        """What puts `text` in place of a plain JSON value. Empty if there is none."""
        if place not in self._spans or self.text[self._spans[place][0]] in "{[":
            return []
        start, end = self._spans[place]
        line = bisect_right(self._line_starts, start)
        return [Tick(self.path, line, start - self._line_starts[line - 1], end - self._line_starts[line - 1], text)]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    @cached_property
    def _spans(self) -> dict[Place, tuple[int, int]]:
        """The first token of each value, which the json module does not tell. The text is known to be valid."""
        spans: dict[Place, tuple[int, int]] = {}
        place: list[int | str | None] = []  # None where an object's next key is due
        for token in _JSON_TOKEN.finditer(self.text):
            if token[0] in ("}", "]"):
                place.pop()
            elif token[0] == ",":
                place[-1] = place[-1] + 1 if isinstance(place[-1], int) else None
            elif place and place[-1] is None:
                place[-1] = json.loads(token[0])
            elif token[0] != ":":
                spans[tuple(place)] = token.span()
                if token[0] in ("{", "["):
                    place.append(0 if token[0] == "[" else None)
        return spans


def _unfenced(text: str) -> str:
    """A plan copied from a chat often keeps its code fence. Blank lines take its place, so line numbers hold."""
    opening, body = re.match(r"\s*+(`{3,}+)\w*+[ \t]*+(?=\n)", text), text.rstrip()
    if not opening or not body.endswith(f"\n{opening[1]}"):
        return text
    return "\n" * opening[0].count("\n") + body[opening.end() : -len(opening[1])]
