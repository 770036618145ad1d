"""Edits JSON, with or without comments and trailing commas, by splicing its text, so every other byte stays."""

from __future__ import annotations

import contextlib
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bd.errors import InvalidFile
from bd.hosts.setup.layout import Value, laid_out

_SPACE = " \t\r\n"
_FILLER = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_DEEPEST = 200
_SCALARS = json.JSONDecoder()


@dataclass
class Node:
    """A value and its place. `lead` is where its key starts, and `comma` is where the one after it stands."""

    kind: str  # "{", "[", or "" for a scalar
    start: int
    end: int = 0
    lead: int = 0
    key: str | None = None
    scalar: object = None
    comma: int | None = None
    items: list[Node] = field(default_factory=list)

    def get(self, key: str) -> Node | None:
        """The last of that name, which is the one that hosts read."""
        return next((item for item in reversed(self.items) if item.key == key), None)

    def text_of(self, key: str) -> str:
        found = self.get(key)
        return found.scalar if found and isinstance(found.scalar, str) else ""

    def value(self) -> object:
        if self.kind == "{":
            return {item.key: item.value() for item in self.items}
        return [item.value() for item in self.items] if self.kind else self.scalar


class Document:
    """Every edit parses the text again, which makes earlier nodes stale. `strict` is false if it is not plain JSON."""

    def __init__(self, text: str, source: str) -> None:
        self._source = source
        self._load(text)
        first_end = re.search(r"\r\n?|\n", text)
        self._newline = first_end[0] if first_end else "\n"
        self._step = (self._indent(self.root.items[0].lead) if self.root.items else "") or "  "

    def _load(self, text: str) -> None:
        self.text, self.strict = text, True
        self.root = self._value(self._skip(0), 0)
        if (end := self._skip(self.root.end)) < len(text):
            raise self.fault(end, "there is more after the end of the JSON value")

    def fault(self, position: int, cause: str) -> InvalidFile:
        line = self.text.count("\n", 0, position) + 1
        return InvalidFile(self._source, cause, line=line, hint="Correct it and run this again. Nothing was changed.")

    def _skip(self, position: int) -> int:
        filler = _FILLER.match(self.text, position)
        assert filler
        self.strict &= "/" not in filler[0]
        return filler.end()

    def _value(self, start: int, depth: int) -> Node:
        kind = self.text[start : start + 1]
        if kind not in ("{", "["):
            try:
                scalar, end = _SCALARS.raw_decode(self.text, start)
            except ValueError as error:
                cause = getattr(error, "msg", "the number is too long").removesuffix(" at").removesuffix(" starting")
                raise self.fault(start, f"not valid JSON ({cause.lower()})") from None
            return Node("", start, end, start, scalar=scalar)
        if depth > _DEEPEST:
            raise self.fault(start, "the JSON is nested too deeply")
        node, closer = Node(kind, start, lead=start), "}" if kind == "{" else "]"
        position = self._skip(start + 1)
        while not self.text.startswith(closer, position):
            if node.items and node.items[-1].comma is None:
                raise self.fault(position, f"not valid JSON (expecting ',' or '{closer}')")
            item = self._member(position, depth + 1) if kind == "{" else self._value(position, depth + 1)
            node.items.append(item)
            position = self._skip(item.end)
            if self.text.startswith(",", position):
                item.comma, position = position, self._skip(position + 1)
        self.strict &= not node.items or node.items[-1].comma is None
        node.end = position + 1
        return node

    def _member(self, start: int, depth: int) -> Node:
        if not self.text.startswith('"', start):
            raise self.fault(start, "not valid JSON (expecting a name in double quotes)")
        name = self._value(start, depth)
        if not self.text.startswith(":", colon := self._skip(name.end)):
            raise self.fault(colon, "not valid JSON (expecting ':')")
        item = self._value(self._skip(colon + 1), depth)
        item.key, item.lead = str(name.scalar), start
        return item

    def _indent(self, position: int) -> str:
        line = re.split(r"[\r\n]", self.text[:position])[-1]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _is_one_line(self, node: Node) -> bool:
        return bool(node.items) and not re.search(r"[\r\n]", self.text[node.start : node.end])

    def _render(self, value: object, indent: str | None, beside: int = 0) -> str:
        if indent is None:
            return json.dumps(value)
        fresh = Document(json.dumps(value, indent=1), self._source)
        return laid_out(fresh._as_written(fresh.root), self._step, indent, beside).replace("\n", self._newline)

    def _as_written(self, node: Node) -> Value:
        if not node.kind:
            return Value(self.text[node.start : node.end])
        items = [(self.text[item.lead : item.start], self._as_written(item)) for item in node.items]
        is_spread = node.kind == "{" and bool(items) and "\n" in self.text[node.start : node.items[0].lead]
        return Value(node.kind, items, is_spread)

    def _as_prettier(self) -> str:
        return (laid_out(self._as_written(self.root), self._step) + "\n").replace("\n", self._newline)

    @contextlib.contextmanager
    def keeping_layout(self) -> Iterator[None]:
        """A text that Prettier would leave alone is still so after these edits, as when a list outgrows its line."""
        is_tidy = self.strict and self.text == self._as_prettier()
        yield
        if is_tidy:
            self._load(self._as_prettier())

    def add(self, keys: Sequence[str], value: object, key: str | None = None) -> None:
        """Add to the list that `keys` lead to, or with `key` to that object. What is missing on the way is made."""
        above = parent = self.root
        for depth, name in enumerate(keys, start=1):
            addition: object = [value] if key is None else {key: value}
            for inner in reversed(keys[depth:]):
                addition = {inner: addition}
            if (node := parent.get(name)) is None:
                return self.append(parent, addition, name)
            if not node.kind and node.scalar is None:
                return self.replace(parent, node, addition)
            if node.kind != ("[" if isinstance(addition, list) else "{"):
                raise self.fault(
                    node.start, f'"{name}" must be {"a list" if isinstance(addition, list) else "an object"}'
                )
            above, parent = parent, node
        if isinstance(value, str) and self._is_one_line(parent) and not self._is_one_line(above):
            texts = [item.scalar for item in parent.items]
            if self.text[parent.start : parent.end] == json.dumps(texts):  # so no comment or spelling is lost
                rendered = self._render([*texts, value], self._indent(parent.lead), parent.start - parent.lead + 1)
                return self._load(self.text[: parent.start] + rendered + self.text[parent.end :])
        return self.append(parent, value, key)

    def prune(self, chain: Sequence[Node]) -> None:
        """Remove the last of a chain from the root, then each list or object above it that is left bare."""
        route = [parent.items.index(child) for parent, child in itertools.pairwise(chain)]
        for depth in reversed(range(len(route))):
            parent = self.root
            for position in route[:depth]:
                parent = parent.items[position]
            node = parent.items[route[depth]]
            if depth < len(route) - 1 and not self.is_bare(node):
                return
            self.remove(parent, node)

    def append(self, parent: Node, value: object, key: str | None = None) -> None:
        """Add a last item, laid out like its neighbours."""
        text, last = self.text, parent.items[-1] if parent.items else None
        place = len(text[: parent.end - 1].rstrip(_SPACE))  # after any comment on the last item
        name = "" if key is None else f"{json.dumps(key)}: "
        if self._is_one_line(parent if last else self.root):
            addition = (" " if last else "") + name + self._render(value, None)
        else:
            outer = self._indent(parent.lead)
            indent = max(self._indent(last.lead), outer + self._step, key=len) if last else outer + self._step
            addition = self._newline + indent + name + self._render(value, indent)
            if not last and place == parent.end - 1:
                addition += self._newline + outer
        if last and last.comma is None:
            self._load(f"{text[: last.end]},{text[last.end : place]}{addition}{text[place:]}")
        else:
            self._load(text[:place] + addition + ("," if last else "") + text[place:])

    def replace(self, parent: Node, item: Node, value: object) -> None:
        indent = None if self._is_one_line(item) or self._is_one_line(parent) else self._indent(item.lead)
        self._load(self.text[: item.start] + self._render(value, indent) + self.text[item.end :])

    def remove(self, parent: Node, item: Node) -> None:
        """The reverse of `append`."""
        text, position = self.text, parent.items.index(item)
        before, after = text[: item.lead], text[item.end :]
        if item.comma is not None:
            after = text[item.end : item.comma] + text[item.comma + 1 :]
        elif position and (comma := parent.items[position - 1].comma) is not None:
            before = before[:comma] + before[comma + 1 :]
        # Whatever follows on the item's line must not be pulled up into a `//` comment.
        gap = before[parent.items[position - 1].end if position else parent.start :].rstrip(_SPACE)
        if after.lstrip(" \t")[:1] in "\r\n" or "//" not in re.split(r"[\r\n]", gap)[-1]:
            before = before.rstrip(_SPACE)
        self._load(before + after)

    def is_bare(self, node: Node, but_for: Node | None = None) -> bool:
        """An empty list or object that has no comment in it."""
        inside = self.text[node.start + 1 : node.end - 1]
        if but_for:
            inside = self.text[node.start + 1 : but_for.lead] + self.text[but_for.end : node.end - 1]
        return bool(node.kind) and not inside.strip(_SPACE + ",")
