"""Markdown as a tree of plain values, from which the script makes elements. Stored text is never parsed as HTML."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from bd.text.jsonl import Json

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

Node = str | list[object]  # text, or a tag with its attributes and children

_LONGEST = 50_000
_MAY_BE_MARKDOWN = re.compile(r"[*_`\[<|~\\#&]|://|^[ \t]*(?:[-+>=]|\d+[.)])|^(?: {4}|\t)", re.MULTILINE)
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_BARE_LINK = re.compile(r"""(https?://[^\s<>"]*[^\s<>"'.,;:!?)\]])""")
_BOX = re.compile(r"\[([ xX]?)\][ \t]+")


def prose(text: str) -> Json:
    """Without a `tree`, it is shown as it is."""
    if len(text) > _LONGEST or not _MAY_BE_MARKDOWN.search(text):
        return {"text": text}
    from markdown_it.tree import SyntaxTreeNode

    return {"text": text, "tree": [*_nodes(SyntaxTreeNode(_parser().parse(text)).children)]}


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _nodes(siblings: Sequence[SyntaxTreeNode], *, starts_line: bool = False, in_link: bool = False) -> Iterator[Node]:
    for node in siblings:
        if node.type == "text":
            yield from _words(node.content, may_have_box=starts_line, in_link=in_link)
        elif node.type in ("fence", "code_block", "code_inline"):
            yield ["code" if node.type == "code_inline" else "pre", {}, node.content]
        elif node.type in ("link", "image"):  # an image is only linked to, since the page loads nothing
            address = str(node.attrs.get("href") or node.attrs.get("src") or "")
            label = [*_nodes(node.children, in_link=True)] or [address]
            if _SAFE_LINK.match(address):
                yield ["a", {"href": address}, *label]
            else:
                yield from (*label, f" ({address})")
        elif node.type == "inline" or node.hidden:
            yield from _nodes(node.children, starts_line=True)
        else:
            start = {"start": node.attrs["start"]} if "start" in node.attrs else {}
            yield ["heading" if node.type == "heading" else node.tag, start, *_nodes(node.children, in_link=in_link)]
        starts_line = node.tag == "br"


def _words(text: str, *, may_have_box: bool, in_link: bool) -> Iterator[Node]:
    if may_have_box and (box := _BOX.match(text)):
        yield ["box", {"met": bool(box[1].strip())}]
        text = text[box.end() :]
    for position, part in enumerate([text] if in_link else _BARE_LINK.split(text)):
        yield ["a", {"href": part}, part] if position % 2 else part
