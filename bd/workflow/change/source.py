"""A file's text in forms that patterns can search safely. An offset means the same place in all of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from bd.workflow.change.syntax import PYTHON, Syntax, syntax_of

_BRACKET = re.compile(r"[(\[{}\])]")
_TOWARDS_BLOCK = re.compile(r"(?:interface|struct) ?\{|[(\[{}]|;(?![^\n]*\{[ \t]*\n)|\n[ \t]*\n")
_TOWARDS_COMMA = re.compile(r"[(\[{,]")
_TOKEN = re.compile(r'"_*"|\w+|[=!]==?|[<>]=|&&|\|\||\S')
# Comments that a compiler or a checker obeys.
_DIRECTIVE = re.compile(
    r"^#!|//go:\w|// \+build|///? *<reference|\b(?:noqa|nolint|type: *ignore|eslint-\w+|@?ts-(?:ignore|nocheck|expect))"
)


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


@cache
def _scanner(syntax: Syntax) -> re.Pattern[str]:
    return re.compile(f"(?=[{re.escape(syntax.openers)}])(?:(?P<comment>{syntax.comment})|{syntax.string})")


class Source:
    def __init__(self, path: str, text: str, syntax: Syntax | None = None) -> None:
        self.path = path
        self.text = text
        self.syntax = syntax or syntax_of(path)

    @cached_property
    def _literals(self) -> list[re.Match[str]]:
        return list(_scanner(self.syntax).finditer(self.text))

    @property
    def comments(self) -> Iterator[re.Match[str]]:
        return (found for found in self._literals if found["comment"])

    def _blanked(self, *, strings: bool) -> str:
        parts, position = [], 0
        for found in self._literals:
            start, end = found.span()
            if found["comment"]:
                parts += [self.text[position:start], "\n".join(" " * len(line) for line in found[0].split("\n"))]
            elif strings:
                parts += [self.text[position:start], '"' + "_" * (end - start - 2) + '"']
            else:
                continue
            position = end
        return "".join(parts) + self.text[position:]

    @cached_property
    def code(self) -> str:
        """With spaces for comments."""
        return self._blanked(strings=False)

    @cached_property
    def shape(self) -> str:
        """As `code`, with each string as `"___"` on one line."""
        return self._blanked(strings=True)

    @cached_property
    def closers(self) -> dict[int, int]:
        """For each opening bracket, the offset after its partner."""
        pairs, opened = {}, []
        for found in _BRACKET.finditer(self.shape):
            if found[0] in "([{":
                opened.append(found.start())
            elif opened:
                pairs[opened.pop()] = found.end()
        return pairs

    def after_bracket(self, offset: int) -> int:
        """Where the bracket that opens at `offset` has closed. One that never does takes the rest of its line."""
        return self.closers.get(offset) or self.line_end(offset)

    def line_end(self, offset: int) -> int:
        end = self.shape.find("\n", offset)
        return len(self.text) if end < 0 else end

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def place(self, offset: int) -> str:
        return f"{self.path}:{self.line(offset)}"

    def tokens(self, start: int, end: int) -> list[str]:
        """The words, signs and strings of a stretch."""
        return [self.text[found.start() : found.end()] for found in _TOKEN.finditer(self.shape, start, end)]

    def substance(self) -> list[str]:
        """What is left without comments and layout. Indentation counts, by depth, where it has meaning."""
        directives = [found[0].strip() for found in self.comments if _DIRECTIVE.search(found[0])]
        if not self.syntax.indented:
            return self.tokens(0, len(self.text)) + directives
        words: list[str] = []
        widths, position = [0], 0
        while position < len(self.text):
            end = self.statement_end(position) if self.syntax is PYTHON else self.line_end(position)
            line = self.shape[position:end]
            is_docstring = self.syntax is PYTHON and re.fullmatch(r'\s*r?"_*"\s*', line)
            if line.strip() and not is_docstring:
                width = len(line) - len(line.lstrip())
                widths = [outer for outer in widths if outer < width] + [width]
                words += [f"\n{len(widths)}", *self.tokens(position, end)]
            position = end + 1
        return words + directives

    def statement_end(self, offset: int) -> int:
        """The end of the line, or of a later one while a bracket is open or a backslash continues it."""
        while True:
            end = self.line_end(offset)
            bracket = _BRACKET.search(self.shape, offset, end)
            if bracket:
                offset = self.closers.get(bracket.start(), bracket.end())
            elif self.shape[end - 1 : end] == "\\" and end < len(self.shape):
                offset = end + 1
            else:
                return end

    def block_end(self, header: int) -> int:
        """Where the block ends that the statement at `header` opens, by indentation or by braces."""
        if self.syntax.indented:
            indent = header - self.shape.rfind("\n", 0, header) - 1
            dedent = re.compile(rf"\n[ \t]{{0,{indent}}}[^\s)\]}}]").search(self.shape, self.statement_end(header))
            return dedent.start() if dedent else len(self.shape)
        brace = self.opening_brace(header)
        return self.statement_end(header) if brace is None else self.after_bracket(brace)

    def opening_brace(self, header: int) -> int | None:
        """The brace that opens the block of a statement; None if it has no block."""
        while found := _TOWARDS_BLOCK.search(self.shape, header):
            if found[0] == "{":
                return found.start()
            if found[0][-1] not in "([{":
                return None
            header = self.after_bracket(found.end() - 1)
        return None

    def items(self, opening: int) -> list[Span]:
        """What the commas separate inside the bracket at `opening`."""
        items, start, end = [], opening + 1, self.after_bracket(opening) - 1
        position = start
        while found := _TOWARDS_COMMA.search(self.shape, position, end):
            position = self.closers.get(found.start(), found.end())
            if found[0] == ",":
                items.append(Span(start, found.start()))
                start = position
        trimmed = (Span(end - len(self.shape[start:end].lstrip()), end) for start, end in [*items, (start, end)])
        return [item for item in trimmed if item.start < item.end]
