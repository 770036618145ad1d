"""Reads a Markdown plan: each `##` heading is a bead, and its `###` sections are the fields."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bd.errors import InvalidFile
from bd.text import markdown

_PROSE = ("description", "design", "acceptance_criteria", "notes")


class Entry(NamedTuple):
    """A bead's fields as text, and the line of each; that of `title` is the bead's own."""

    fields: dict[str, str]
    lines: dict[str, int]


class _Section(NamedTuple):
    level: int
    heading: str
    line: int
    body: str


def read_markdown(text: str, source: str, field_named: Callable[[str], str | None]) -> list[Entry]:
    """`field_named` gives the field that a heading stands for. Other sections stay in the description."""
    entries: list[Entry] = []
    for section in _sections(text.split("\n"), source):
        field = field_named(section.heading.strip("*_: "))
        if section.level == 2:
            entries.append(Entry({"title": section.heading, "description": section.body}, {"title": section.line}))
        elif not entries:
            if section.level == 3 and field:
                cause = f"section {section.heading!r} comes before any `## Title`"
                raise InvalidFile(source, cause, line=section.line)
        elif section.level == 3 and field and field != "title":
            _set(entries[-1], field, section.body, section, source)
        elif section.level == 3 and (field := field_named(section.heading.partition(":")[0].strip("*_ "))) != "title":
            if field:  # `### Priority: 1`
                value = f"{section.heading.partition(':')[2].strip()}\n{section.body}".strip()
                _set(entries[-1], field, value, section, source)
            else:
                _describe(entries[-1], f"### {section.heading}\n{section.body}")
        elif section.body:
            _describe(entries[-1], f"{'#' * section.level} {section.heading}\n{section.body}")
    return entries


def _describe(entry: Entry, text: str) -> None:
    entry.fields["description"] = f"{entry.fields['description']}\n\n{text}".strip("\n")


def _set(entry: Entry, field: str, body: str, section: _Section, source: str) -> None:
    if field in entry.lines:
        raise InvalidFile(source, f"{entry.fields['title']!r} has two {section.heading} sections", line=section.line)
    entry.lines[field] = section.line
    if field == "description":
        _describe(entry, body)
    else:
        entry.fields[field] = body if field in _PROSE else _plain(body)


def _plain(body: str) -> str:
    """A value or a list without the marks round it. It is not rendered, which would alter a name like `__init__`."""
    kept = (line for line in body.split("\n") if not (line.startswith("<!--") and line.endswith("-->")))
    lines = (markdown.without_bullet(line).replace("`", "").strip().strip("*") for line in kept)
    return "\n".join(line for line in lines if line)


def _sections(lines: list[str], source: str) -> Iterator[_Section]:
    """Each heading down to `###`, with the text under it."""
    headings: list[markdown.Block] = []
    rules: set[int] = set()
    commented_out: set[int] = set()
    for block in markdown.blocks(lines):
        if block.lacks:
            raise InvalidFile(source, f"this block is never closed with {block.lacks}", line=block.lines.start + 1)
        if block.kind == "heading" and block.level <= 3 and (block.title or block.level == 2):
            headings.append(block)
        elif block.kind == "rule":
            rules.add(block.lines.start)
        elif block.kind == "comment" and len(block.lines) > 1:
            commented_out.update(block.lines)
    ends = [*(heading.lines.start for heading in headings), len(lines)][1:]
    for heading, end in zip(headings, ends, strict=True):
        numbers = [number for number in range(heading.lines.stop, end) if number not in commented_out]
        last = next((number for number in reversed(numbers) if lines[number].strip()), None)
        if last in rules:  # it only parts this bead from the next
            numbers.remove(last)
        body = "\n".join(lines[number] for number in numbers).rstrip().lstrip("\n")
        yield _Section(heading.level, heading.title, heading.lines.start + 1, body)
