"""A marked section in a text file. The markers are upstream's, so its section is replaced where it stands."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bd.errors import InvalidFile
from bd.text import markdown

_MARKER = re.compile(r"[ \t]*(?:<!--|#|//)\s*(BEGIN|END)\s+BEADS\s+(?:INTEGRATION|CODEX SETUP)\b(?:[^>]*-->)?", re.I)
_LINE = re.compile(r"([^\r\n]+)")
_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(r"---[ \t]*[\r\n].*?[\r\n]---[ \t]*(?=[\r\n]|$)", re.DOTALL)
_LAYOUT = re.compile(r"""[\s"'(),;]|-{3,}|(?<=\| )-(?= \|)""")
_MARKDOWN = "<!-- {} BEADS INTEGRATION -->"


@dataclass(frozen=True)
class Section:
    """`front_matter` opens a file that has none. With `leftovers_only`, a section is renewed but none is added."""

    path: str
    body: str
    front_matter: str = ""
    leftovers_only: bool = False
    marker: str = _MARKDOWN

    def is_present(self, text: str, source: str) -> bool:
        return bool(_spans(text, source))

    def install(self, text: str | None, source: str) -> str | None:
        spans = _spans(text or "", source)
        if self.leftovers_only and not spans:
            return text
        text, newline = text or "", _newline(text or "")
        gap = "\n\n" if self.marker == _MARKDOWN else "\n"  # as Prettier has it
        block = gap.join([self.marker.format("BEGIN"), self.body, self.marker.format("END")]).replace("\n", newline)
        if spans and _is_reformatted(there := text[spans[0][0] : spans[0][1]], block):
            block = there
        for span in reversed(spans[1:]):
            text = _cut(text, span)
        if spans:
            text = text[: spans[0][0]] + block + text[spans[0][1] :]
        elif not text:
            text = block + newline
        elif text.endswith(("\r", "\n")):
            text += newline + block + newline
        else:  # left without a last line end, as it was, which is how `_cut` knows
            text += newline * 2 + block
        if self.front_matter and not _FRONT_MATTER.match(text):
            text = f"{self.front_matter}\n\n".replace("\n", newline) + text
        return text

    def remove(self, text: str | None, source: str) -> str | None:
        if not text or not (spans := _spans(text, source)):
            return text
        if self.front_matter:
            text = text.removeprefix(f"{self.front_matter}\n\n".replace("\n", _newline(text)))
            spans = _spans(text, source)
        for span in reversed(spans):
            text = _cut(text, span)
        # Front matter with nothing under it was written by an earlier release.
        is_empty = not text.strip() or (self.front_matter and _FRONT_MATTER.fullmatch(text.strip()))
        return None if is_empty else text


def own_text(text: str, source: str) -> str:
    """What the user wrote, without any section."""
    return Section(source, "").remove(text, source) or ""


def _is_reformatted(there: str, block: str) -> bool:
    """Whether a formatter with the project's own settings has only changed line breaks, padding or quotes."""
    same_opening = _LINE_END.split(there)[:2] == _LINE_END.split(block)[:2]
    return same_opening and _LAYOUT.sub("", there) == _LAYOUT.sub("", block)


def _newline(text: str) -> str:
    """The one that ends the last line, since that is where a section goes."""
    ends = _LINE_END.findall(text)
    return str(ends[-1]) if ends else "\n"


def _cut(text: str, span: tuple[int, int]) -> str:
    """Take out the section's lines, and the blank line that set it apart."""
    before, after = text[: span[0]], text[span[1] :]
    newline = _newline(before or after)
    if not after:
        return before.removesuffix(newline).removesuffix(newline)
    after = after[end.end() :] if (end := _LINE_END.match(after)) else after
    is_set_apart = _LINE_END.sub("\n", before[-4:]).endswith("\n\n") or before == newline
    return before.removesuffix(newline) + after if is_set_apart and after[:1] in "\r\n" else before + after


def _spans(text: str, source: str) -> list[tuple[int, int]]:
    """Where each section starts and ends. Markers that a code block only quotes are passed over."""
    lines = list(_LINE.finditer(text))
    quoted = _quoted([line[0] for line in lines])
    spans: list[tuple[int, int]] = []
    opened = None
    for number, line in enumerate(lines):
        marker = _MARKER.match(line[0])
        if not marker or (opened is None and number in quoted):
            continue
        if (marker[1].upper() == "BEGIN") != (opened is None):
            raise _unpaired(text, source, line.start() if opened is None else opened)
        if opened is None:
            opened = line.start()
        else:
            spans.append((opened, line.start() + marker.end() if marker[0].endswith("-->") else line.end()))
            opened = None
    if opened is not None:
        raise _unpaired(text, source, opened)
    return spans


def _quoted(lines: list[str]) -> set[int]:
    """The lines of code blocks. A block that is never closed is none, or it would hide a section added after it."""
    while True:
        blocks = list(markdown.blocks(lines))
        if not blocks or not blocks[-1].lacks:
            return {number for block in blocks if block.kind == "fence" for number in block.lines}
        lines[blocks[-1].lines.start] = ""


def _unpaired(text: str, source: str, position: int) -> InvalidFile:
    return InvalidFile(
        source,
        "this BEADS INTEGRATION marker has no partner, so there is no telling which text is yours",
        line=len(_LINE_END.findall(text[:position])) + 1,
        hint="Add the missing BEGIN or END line, or delete this one. Nothing was changed.",
    )
