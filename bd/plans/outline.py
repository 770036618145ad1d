"""Finds the headings and check boxes of a Markdown plan, and the text that belongs to each.

Lists are followed by their indentation, more loosely than CommonMark does, since the tools that read such files go by
the line too. markdown-it says what is code or a comment.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from bd.errors import InvalidFile
from bd.text import limits, markdown

CRITERIA = (
    r"(?:(?:acceptance|success|exit|completion|done|validation|verification) criteria|acceptance|criteria"
    r"|definition of done|done when|dod|crit[eé]rios de (?:aceita[cç][aã]o|aceite|aceptaci[oó]n)"
    r"|\w{0,4}(?:验收标准|驗收標準|完成标准|受け?入れ?(?:基準|条件)|完了条件)|(?:성공|완료|인수) (?:기준|조건))"
)
PHASE = r"(?:phase|stage|step|milestone|sprint|wave|week|day|part|iteration|fase|etapa|阶段|フェーズ)\s*"
PHASE += r"(?:\d+(?:\.\d+)*[a-z]?|[a-z]|[ivx]+|[一二三四五六七八九十])(?![a-z])"

_BULLET = r"(?:[-*+•]|\d{1,9}[.)])"
_MARK = r"\\?\[(?P<mark> ?[xX] ?|\s{0,2}|[-~/>!?✓✔✅]\ufe0f?)\\?\](?![(\[:])(?P<star>\\?\*(?=\s))?"
_BOX = re.compile(rf"\s*+(?:(?P<bullet>{_BULLET})\s*+(?:\d+(?:\.\d+)*\.?\s++)??)?{_MARK}\s*+(?P<text>.*)")
_HEADING_BOX = re.compile(rf"\s*+#++\s++(?:-\s++)?{_MARK}\s*+(?P<text>.*)")
_ITEM = re.compile(rf"\s*+(?P<bullet>{_BULLET})\s++(?P<text>.*)")
_CRITERIA_LABEL = re.compile(rf"(?i)\W*+(?:{CRITERIA}\W*+$|checkpoint[*_]*+:)")
_BOLD_PHASE = re.compile(rf"(?i)\*\*(?=\W*+{PHASE})([^*]++)\*\*:?\s*$")
_NEW_THOUGHT = re.compile(rf"{_BULLET}\s|[>|]|(?:\*\*|_)?[A-Z][\w ]{{1,24}}(?:\*\*)?:|_[A-Z]")
_FRONT_MATTER = re.compile(r"\A\s*+---[ \t]*+\n(?=\s*+[\w-]++:).*?^---[ \t]*+$", re.DOTALL | re.MULTILINE)
_ID_FIRST = re.compile(r"\W*+(?:T\d|\d+\.\d)")
_BELOW_HEADINGS = 7


@dataclass(eq=False)
class Node:
    """A heading or a list item. `depth` is the level of the one and the indentation of the other.

    `mark` is what stands in its box, or None without one, and `span` the columns of that. `criteria` are the lines
    under a label such as `Acceptance criteria:`, and `body` is the rest of its text, both by line number.
    """

    kind: Literal["heading", "item"]
    text: str
    line: int
    depth: int
    mark: str | None = None
    span: tuple[int, int] = (0, 0)
    is_starred: bool = False
    is_numbered: bool = False
    body: dict[int, str] = field(default_factory=dict)
    criteria: dict[int, str] = field(default_factory=dict)
    children: list[Node] = field(default_factory=list)

    def walk(self) -> Iterator[Node]:
        """All that lies under it, in the file's order."""
        for child in self.children:
            yield child
            yield from child.walk()

    def boxes(self) -> list[Node]:
        return [node for node in self.walk() if node.mark is not None]


def box_in(line: str) -> re.Match[str] | None:
    """A box needs a bullet before it, unless it is plainly one."""
    box = _BOX.match(line)
    return box if box and (box["bullet"] or (box["mark"] in (" ", "x", "X") and box["text"])) else None


def as_text(lines: dict[int, str]) -> str:
    return textwrap.dedent("\n".join(lines[number].rstrip() for number in sorted(lines))).strip("\n")


def outline(text: str, source: str) -> Node:
    lines = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text.replace("\xa0", " ")).split("\n")
    blocks = list(markdown.blocks(lines))
    for block in blocks:
        if block.lacks and any(box_in(lines[number]) for number in block.lines):
            raise InvalidFile(source, f"this block is never closed with {block.lacks}", line=block.lines.start + 1)
    covering = {number: block for block in blocks for number in block.lines}
    tree = _Tree()
    for number, line in enumerate(lines):
        within = covering.get(number)
        if within is None and (level := _underlined(lines, number)):
            tree.heading(line.strip(), number + 1, level, line)
        elif within is None and (bold := _BOLD_PHASE.match(line)):
            tree.heading(bold[1], number + 1, _BELOW_HEADINGS, line)
        elif within is None:
            tree.read(line, number + 1)
        elif within.kind == "heading":
            tree.heading(within.title, number + 1, within.level, line)
        elif within.kind == "fence":
            tree.code(line, number + 1, _indentation(lines[within.lines.start]))
        if len(tree.open) > limits.NESTING:
            raise InvalidFile(source, f"nests deeper than {limits.NESTING} levels", line=number + 1)
    _dissolve_plain_items(tree.open[0], lines)
    return tree.open[0]


def _underlined(lines: list[str], number: int) -> int:
    """The level of a heading that is underlined. A sentence above `---` is only a sentence above a rule."""
    line, below = lines[number].rstrip(), "".join(lines[number + 1 : number + 2]).strip()
    stands_alone = line[:1].isalnum() and not _ITEM.match(line) and not (number and lines[number - 1].strip())
    if not stands_alone or line.endswith(".") or not re.fullmatch("={3,}|-{3,}", below):
        return 0
    return 1 if below[0] == "=" else 2


def _indentation(line: str) -> int:
    wide = line.expandtabs(4)
    return len(wide) - len(wide.lstrip())


class _Tree:
    def __init__(self) -> None:
        self.open = [Node("heading", "", 0, 0)]
        self._follows_text = False
        self._criteria_from: int | None = None  # the least indentation of the criteria that a label announced

    def heading(self, text: str, number: int, level: int, line: str) -> None:
        while self.open[-1].kind == "item" or self.open[-1].depth >= level:
            self.open.pop()
        node = Node("heading", text, number, level)
        if box := _HEADING_BOX.match(line):
            node.text, node.mark, node.span = box["text"], box["mark"], box.span("mark")
        self._enter(node)

    def code(self, line: str, number: int, indentation: int) -> None:
        if not self._follows_text:
            self._leave_items(indentation + 1)
        self.open[-1].body[number] = line
        self._follows_text = False

    def read(self, line: str, number: int) -> None:
        if not line.strip() or re.fullmatch(r"={3,}\s*", line):
            (self.open[-1].body if self._criteria_from is None else self.open[-1].criteria)[number] = ""
            self._follows_text = False
            return
        indentation, box, item = _indentation(line), box_in(line), _ITEM.match(line)
        if self._is_criterion(indentation, box, item):
            self.open[-1].criteria[number] = line
            return
        self._criteria_from = None
        if box or item:
            self._leave_items(indentation - 1)  # one stray space nests nothing
        elif not self._follows_text:
            self._leave_items(indentation)
        owner = self.open[-1]
        if not box and _CRITERIA_LABEL.match(line):
            self._criteria_from = indentation + 1 if item else indentation
            if "checkpoint" in line.lower():
                owner.body[number] = line
        elif found := box or (item if owner.mark is None or owner.kind == "heading" else None):
            node = Node("item", found["text"], number, indentation, is_numbered=(found["bullet"] or "")[:1].isdigit())
            if box:
                lead = line[max(box.end("bullet"), 0) : box.start("mark")].strip("[\\ \t")  # `- 1.2 [ ] Text`
                node.text = f"{lead} {node.text}".strip()
                node.mark, node.span, node.is_starred = box["mark"], box.span("mark"), bool(box["star"])
            self._enter(node)
        elif owner.kind == "item" and not owner.body and not _NEW_THOUGHT.match(line.strip()):
            owner.text += f" {line.strip()}"  # a long line, wrapped
        else:
            owner.body[number] = line
        self._follows_text = True

    def _is_criterion(self, indentation: int, box: re.Match[str] | None, item: re.Match[str] | None) -> bool:
        if self._criteria_from is None or indentation < self._criteria_from or (box and _ID_FIRST.match(box["text"])):
            return False
        owner = self.open[-1]
        if owner.kind == "item" and indentation <= owner.depth:
            return False
        return bool(box or item) or indentation > self._criteria_from

    def _leave_items(self, indentation: int) -> None:
        while self.open[-1].kind == "item" and self.open[-1].depth >= indentation:
            self.open.pop()

    def _enter(self, node: Node) -> None:
        self.open[-1].children.append(node)
        self.open.append(node)
        self._criteria_from = None
        self._follows_text = False


def _dissolve_plain_items(node: Node, lines: list[str]) -> None:
    """An item with no box in it or under it is only text."""
    kept = []
    for child in node.children:
        _dissolve_plain_items(child, lines)
        if child.kind == "heading" or child.mark is not None or child.children:
            kept.append(child)
        else:
            bullet = _ITEM.sub(lambda item: item[0][: item.start("text")], lines[child.line - 1])
            node.body |= {child.line: bullet + child.text, **child.body}
            node.criteria |= child.criteria
    node.children = kept
