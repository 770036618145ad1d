"""The tests of one file, the helpers and tables beside them, and what keeps each test from running."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from bd.workflow.change.frameworks import FRAMEWORKS
from bd.workflow.change.source import Source, Span
from bd.workflow.change.syntax import GO, JAVASCRIPT, JVM, PYTHON, RUST

Role = Literal["test", "group", "setup", "helper", "value"]

_MODIFIER = re.compile(
    r"\b(?:pub(?:\(\w+\))?|async|unsafe|public|private|protected|internal|static|final|abstract|open|suspend|inner)\Z"
)
_CALL_ROLES: dict[str, Role] = {"it": "test", "test": "test", "specify": "test"}
_WORD = re.compile(r"\w+")


@dataclass(eq=False)
class Part:
    """A declaration. `span` takes in its annotations, and its body starts after its name."""

    file: Outline
    role: Role
    name: str
    span: Span
    start: int
    body_start: int
    parent: Part | None = None

    @property
    def place(self) -> str:
        return self.file.source.place(self.start)

    @property
    def scope(self) -> tuple[str, ...]:
        return (*self.parent.scope, self.parent.name) if self.parent else ()

    @cached_property
    def text(self) -> str:
        return self.file.source.code[self.span.start : self.span.end]

    @cached_property
    def words(self) -> list[str]:
        """Its names, numbers and strings, without its own name."""
        source = self.file.source
        return words_of(source.tokens(self.span.start, self.start) + source.tokens(self.body_start, self.span.end))

    @cached_property
    def names(self) -> set[str]:
        """The names that it mentions, in strings too."""
        return set(_WORD.findall(self.text)) - {self.name}


class Mute(NamedTuple):
    """Something that keeps a test from running or from failing. `is_certain` if no condition applies."""

    verb: str
    offset: int
    is_certain: bool = False


def words_of(tokens: list[str] | tuple[str, ...]) -> list[str]:
    """The tokens that are no signs, with strings in one style of quotes."""
    quoted = ('"' + token.strip("\"'`") if token[0] in "\"'`" else token for token in tokens)
    return [token for token in quoted if token[0] in '"_' or token[0].isalnum()]


class Outline:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.framework = FRAMEWORKS[source.syntax]

    def find(self, pattern: str, span: Span | None = None) -> Iterator[re.Match[str]]:
        return re.compile(pattern).finditer(self.source.shape, *(span or ()))

    @cached_property
    def parts(self) -> list[Part]:
        """In the file's order. What is declared inside a function belongs to that function, except a subtest."""
        parts: list[Part] = []
        enclosing: list[Part] = []
        for part in sorted([*self._declarations(), *self._calls()], key=lambda part: part.start):
            enclosing = [outer for outer in enclosing if outer.span.holds(part.start)]
            is_local = enclosing and enclosing[-1].role != "group"
            if is_local and not (self.source.syntax is JAVASCRIPT and part.role in ("test", "group")):
                continue
            part.parent = enclosing[-1] if enclosing else None
            parts.append(part)
            enclosing.append(part)
        return parts

    @cached_property
    def tests(self) -> list[Part]:
        return [part for part in self.parts if part.role == "test"]

    @cached_property
    def mentions(self) -> Counter[str]:
        return Counter(_WORD.findall(self.source.code))

    def part_at(self, offset: int) -> Part | None:
        return next((part for part in reversed(self.parts) if part.span.holds(offset)), None)

    def _declarations(self) -> Iterator[Part]:
        source, framework = self.source, self.framework
        for found in self.find(framework.value):
            span = Span(found.start(), source.statement_end(found.end()))
            yield Part(self, "value", found["name"], span, found.start(), found.end())
        for pattern in (framework.group, framework.function):
            for found in self.find(pattern):
                span = Span(self._annotated_start(found.start()), source.block_end(found.start()))
                role = "group" if pattern is framework.group else self._role(source.shape[span.start : found.end() + 1])
                name = source.text[found.start("name") : found.end("name")].strip("`")
                yield Part(self, role, name, span, found.start(), found.end())

    def _role(self, header: str) -> Role:
        if re.search(self.framework.test_header, header):
            return "test"
        is_junit_3 = self.source.syntax is JVM and "public void test" in header and "TestCase" in self.mentions
        return "test" if is_junit_3 else "setup" if re.search(self.framework.setup_header, header) else "helper"

    def _calls(self) -> Iterator[Part]:
        source = self.source
        for found in self.find(self.framework.call):
            # In `test.each(cases)(title, body)` the title is in the second call.
            opening = source.shape.find("(", found.end())
            if source.shape.startswith("(", source.after_bracket(opening)):
                opening = source.after_bracket(opening)
            arguments = source.items(opening) if opening >= 0 else []
            span = Span(found.start(), source.after_bracket(opening))
            if found["kind"].startswith("before"):
                yield Part(self, "setup", found["kind"], span, found.start(), opening)
            elif len(arguments) > 1 or (arguments and source.shape[arguments[0].start] == '"'):
                title = source.text[slice(*arguments[0])].strip().strip("\"'`")
                yield Part(self, _CALL_ROLES.get(found["kind"], "group"), title, span, found.start(), arguments[0].end)

    @cached_property
    def _annotation_starts(self) -> dict[int, int]:
        """By where each ends."""
        closers = self.source.closers
        return {closers.get(found.end(), found.end()): found.start() for found in self.find(self.framework.annotation)}

    def _annotated_start(self, start: int) -> int:
        shape = self.source.shape
        while True:
            end = start
            while end and shape[end - 1].isspace():
                end -= 1
            modifier = not self.source.syntax.indented and _MODIFIER.search(shape, max(end - 12, 0), end)
            if modifier:
                start = modifier.start()
            elif end in self._annotation_starts:
                start = self._annotation_starts[end]
            else:
                return start

    @cached_property
    def _marks(self) -> list[tuple[Part | None, Mute]]:
        """Each skip, with the declaration that holds it."""
        marks = [
            Mute("is skipped or expected to fail", found.start(), True) for found in self.find(self.framework.skip)
        ]
        for found in self.find(self.framework.conditional_skip):
            is_certain = self._is_plain_statement(found) and not re.match("importorskip|assum", found[0].split(".")[-1])
            marks.append(Mute("is skipped or expected to fail", found.start(), is_certain))
        if self.source.syntax is GO:
            tags = (tag for tag in self.source.comments if re.match(r"//go:build |// \+build ", tag[0]))
            marks += [Mute("is left out by a build tag", tag.start(), "ignore" in tag[0]) for tag in tags][:1]
            mains = (
                part
                for part in self.parts
                if part.name == "TestMain" and not re.search(r"\(m\b[,)]|\.Run\(", part.text)
            )
            marks += [Mute("is never run by TestMain", part.start, True) for part in mains]
        if self.source.syntax is RUST:  # a `cfg` on an import or a statement leaves the tests running
            starts = [Span(part.span.start, part.start) for part in self.parts]
            marks = [
                mark
                for mark in marks
                if not self.source.shape.startswith("#[", mark.offset) or any(s.holds(mark.offset) for s in starts)
            ]
        return [(self.part_at(mark.offset), mark) for mark in marks]

    def _is_plain_statement(self, found: re.Match[str]) -> bool:
        """Whether a call is the first thing that its test does."""
        part = self.part_at(found.start())
        lead = self.source.shape[part.body_start : found.start()] if part else ""
        return bool(re.fullmatch(r"[^\n]*[:{]\s*(?:\"_*\"\s*)?\w*", lead))

    def mutes(self, test: Part) -> list[Mute]:
        """All that may keep a test from running."""
        mutes = [mark for holder, mark in self._marks if _reaches(holder, test)]
        if not re.search(self.framework.collected_path, self.source.path):
            mutes.append(Mute("is in a file that the runner does not collect", test.start))
        group = test.parent
        if group and re.search(self.framework.uncollected_group, self._group_text(group)):
            is_inherited = self.mentions[group.name] > 1
            mutes += [] if is_inherited else [Mute("is in a class that the runner does not collect", group.start)]
        if (offset := self._replaced.get(test)) is not None:
            mutes.append(Mute("is replaced by a later definition", offset, True))
        return mutes

    def _group_text(self, group: Part) -> str:
        return self.source.shape[group.start if self.source.syntax is PYTHON else group.span.start : group.span.end]

    @cached_property
    def _replaced(self) -> dict[Part, int]:
        """In Python the last definition of a name wins."""
        if self.source.syntax is not PYTHON:
            return {}
        last = {(part.parent, part.name): part.start for part in self.parts}
        last |= {(None, found[1]): found.start() for found in self.find(r"(?m)^del +(\w+)")}
        return {test: offset for test in self.tests if (offset := last[test.parent, test.name]) > test.start}


def _reaches(holder: Part | None, test: Part) -> bool:
    """Whether a skip inside `holder`, or outside every declaration, applies to a test."""
    if holder is None or holder.span.holds(test.start):
        return True
    if holder.role == "setup":
        return holder.parent is None or holder.parent.span.holds(test.start)
    return holder.role in ("helper", "value") and holder.name in test.names
