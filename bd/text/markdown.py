"""Finds the structure of Markdown by line, and leaves its text as it was written.

Importing markdown-it would add two thirds to an everyday command, so none of them loads this.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block


class Block(NamedTuple):
    """`lines` counts from 0. A heading has a `level` and a `title`; a block that is left open `lacks` its last mark."""

    kind: Literal["heading", "rule", "fence", "comment"]
    lines: range
    level: int = 0
    title: str = ""
    lacks: str = ""


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Any other HTML is text, or a line such as `</details>` would hide the heading under it."""
    return state.src.startswith("<!--", state.bMarks[start]) and html_block(state, start, end, silent)


# Underlined headings stay off, since people put `---` straight under a paragraph to part it from the next.
_BLOCKS = MarkdownIt("zero", {"html": True}).enable(["heading", "hr", "fence"]).disable(["normalize", "inline"])
_BLOCKS.block.ruler.before("paragraph", "comment", _comment, {"alt": ["paragraph"]})
_LISTS = MarkdownIt("zero").enable("list").disable("inline")


def blocks(lines: Sequence[str]) -> Iterator[Block]:
    """The headings, rules, code fences and comments, in order. A fence or comment counts at any indentation."""
    # Text pasted from a web page may have a no-break space after a heading's marks.
    tokens = _BLOCKS.parse("".join(line.strip().replace("#\xa0", "# ", 1) + "\n" for line in lines))
    for position, token in enumerate(tokens):
        if token.map is None:
            continue
        span = range(*token.map)
        is_indented = lines[span.start].startswith(("    ", "\t"))
        if token.type == "heading_open" and not is_indented:
            yield Block("heading", span, level=len(token.markup), title=tokens[position + 1].content)
        elif token.type == "hr" and not is_indented:
            yield Block("rule", span)
        elif token.type == "fence":
            is_closed = token.content.count("\n") == len(span) - 2
            yield Block("fence", span, lacks="" if is_closed else token.markup)
        elif token.type == "html_block":
            yield Block("comment", span, lacks="" if "-->" in token.content else "-->")


def without_bullet(line: str) -> str:
    """A line's text, less the bullet or number that makes it a list item."""
    text = line.strip()
    if len(text.split(maxsplit=1)) < 2:  # `1.` and `-` are values, not empty items
        return text
    item = next((token for token in _LISTS.parse(text) if token.type == "list_item_open"), None)
    return text.removeprefix(item.info + item.markup).strip() if item else text
