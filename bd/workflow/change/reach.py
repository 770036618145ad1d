"""Which stretches of a test are sure to run, and where a failure would be lost."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from bd.workflow.change.outline import Part
from bd.workflow.change.source import Span
from bd.workflow.change.syntax import GO, PYTHON

_NEVER_ENTERED = (
    r"\b(?:if|while|for) *\(? *(?:(?:False|false|0|None|not True|!true|(?:typing\.)?TYPE_CHECKING)\b"
    r" *(?:\)|:|\{|and\b|&&))"
    r"|\bfor\b[^\n]* (?:in|of) +(?:\[\]|\(\)|range\(0\))"
)
_RETURN = r"\breturn(?: +(?:None|undefined|true|True|Ok\(\(\)\)))? *(?=[;}\n]|\Z)"
_CATCHES_FAILURES = re.compile(r"except *:|\b(?:AssertionError|AssertionFailedError|Throwable|Error|BaseException)\b")
_FAILS_AGAIN = re.compile(r"\b(?:raise|throw|fail|assert\w*|expect|reject|done\(\w)")


class Flow:
    def __init__(self, part: Part) -> None:
        self._part = part
        self._source = part.file.source
        self._body = Span(part.body_start, part.span.end)

    def _blocks(self, pattern: str) -> list[Span]:
        starts = (found.start() for found in self._part.file.find(pattern, self._body))
        return [Span(start, min(self._source.block_end(start), self._body.end)) for start in starts]

    @cached_property
    def branches(self) -> list[Span]:
        """The block of each `if`, outermost first."""
        if self._source.syntax is not PYTHON:
            return self._blocks(r"\bif\b")
        lines = self._part.file.find(r"\n[ \t]*(?=(?:el)?if\b[^\n]*[:(] *(?:\n|assert|return))", self._body)
        return [Span(line.end(), self._source.block_end(line.end())) for line in lines]

    def conditions(self, offset: int) -> int:
        """How many conditions with no `else` stand over a place."""
        around = (branch for branch in self.branches if branch.start < offset < branch.end)
        return sum(not re.match(r"\s*el(?:se|if)\b", self._source.shape[end : end + 80]) for _, end in around)

    def disabled(self, offset: int) -> str | None:
        return next((reason for span, reason in self._dead if span.holds(offset)), None)

    @cached_property
    def _dead(self) -> list[tuple[Span, str]]:
        lost = [*self._swallowed(), *self._swallowing_blocks()]
        return [
            *((span, "can never run") for span in self._blocks(_NEVER_ENTERED) + self._uncalled()),
            *((span, "has its failure swallowed") for span in lost),
            *((span, "comes after a return") for span in self._after_exits()),
        ]

    def _swallowing_blocks(self) -> Iterator[Span]:
        for found in self._part.file.find(self._part.file.framework.swallowing, self._body):
            yield Span(found.end(), self._source.closers.get(found.end()) or self._source.block_end(found.start()))

    def _swallowed(self) -> Iterator[Span]:
        shape = self._source.shape
        for attempt in self._blocks(r"\btry *[:{]"):
            end = attempt.end
            while handler := re.compile(r"\s*(?=except\b|catch\b)").match(shape, end):
                start, end = handler.end(), max(self._source.block_end(handler.end()), handler.end() + 1)
                header = re.split(r"(?<=:)|\{", shape[start:end], maxsplit=1)[0]
                # Only on the JVM is a failed assertion no Exception.
                is_broad = "Exception" in re.findall(r"\w+", header) and self._source.syntax is PYTHON
                catches = (
                    is_broad
                    or self._source.syntax.name == "javascript"
                    or _CATCHES_FAILURES.search(shape[start:end].split("\n")[0])
                )
                if catches and not _FAILS_AGAIN.search(shape, start + len(header), end):
                    yield attempt

    def _uncalled(self) -> list[Span]:
        """Local functions whose name is used nowhere."""
        declared = self._part.file.find(
            r"(?<=\n)[ \t]+((?:def|function|fn) +|const +(?=\w+ *= *\(\) *=>))(\w+)", self._body
        )
        return [
            Span(found.start(1), self._source.block_end(found.start(1)))
            for found in declared
            if self._part.file.mentions[found[2]] == 1
            and not found[2].startswith("__")
            and not re.search(r"@|\bclass |\bimpl\b", self._source.shape[self._body.start : found.start()])
        ]

    def _after_exits(self) -> Iterator[Span]:
        """From each `return` or `continue` that stands alone to the end of its block."""
        shape = self._source.shape
        for found in self._part.file.find(rf"{_RETURN}|\b(?:continue|break) *(?=[;\n])", self._body):
            line_start = shape.rfind("\n", 0, found.start()) + 1
            if self._source.syntax is PYTHON:
                indent = shape[line_start : found.start()]
                if indent.isspace() and (
                    rest := re.compile(rf"(?:\n{indent}.*|\n[ \t]*(?=\n))+").match(shape, found.end())
                ):
                    yield Span(*rest.span())
            elif shape[self._body.start : found.start()].rstrip().endswith(("{", ";", "}")) or (
                shape[line_start : found.start()].isspace() and not self._is_in_bare_branch(found.start())
            ):
                closers = self._source.closers
                opening = next(
                    (at for at in range(found.start(), self._body.start, -1) if closers.get(at, 0) > found.start()),
                    None,
                )
                end = closers[opening] if opening else found.end()
                label = re.compile(r"\b(?:case|default)\b").search(shape, found.end(), end)
                yield Span(found.end(), label.start() if label else end)

    def _is_in_bare_branch(self, offset: int) -> bool:
        earlier = self._source.shape[self._body.start : offset].rstrip().rpartition("\n")[2]
        return bool(re.match(r"\s*(?:\} *)?(?:if|else)\b", earlier))

    def early_return(self, first_assertion: int) -> int | None:
        """A `return` by which the test can end before it has checked anything."""
        closures = self._blocks(self._part.file.framework.closure)
        for found in self._part.file.find(_RETURN, Span(self._body.start, first_assertion)):
            apart = (span for span in closures if span.holds(found.start()) and not span.holds(first_assertion))
            is_reported = self._source.syntax is GO and "err" in self._source.shape[found.start() - 60 : found.start()]
            if not any(apart) and not is_reported:
                return found.start()
        return None
