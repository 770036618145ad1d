"""Reads and appends to `.agents/memoria/`, the Markdown files in which some projects keep their memory."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from bd.errors import InvalidFile
from bd.learning.memory import NOTE, Memory, default_key, digest, without_colours
from bd.text import limits
from bd.text.display import one_line
from bd.text.files import decode, encoding_of, read_bytes, read_text, shared
from bd.text.jsonl import Json

FOLDER = ".agents/memoria"
FILES = {"fix": "erros-corrigidos.md", "decision": "decisoes.md", "convention": "contexto.md", "trap": "learnings.md"}

_BULLET = r"([ \t]*)(?:[-*+•–]|\d{1,3}[.)])(?:\s+|(?=\[))(.*)"
_DATE = (
    r"\**\[?\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})"
    r"(?:[ T][\d:]+Z?(?=\]))?(?: ?\])?(?:\*\*)?(?: ?[:–—-](?= ))?"
)
_COUNT = (
    r"(?:\(?(?:[x×] ?|contagem:? ?|count:? ?)(\d{1,6})\)?|\(?(\d{1,6}) ?(?:[x×]|ª vez|vezes)(?!\w)\)?|\((\d{1,6})\))"
)
_MARK = rf"(?i)\**\[REINCID(?:Ê|E\u0302?)NCIA[ :]*(?:{_COUNT}|(\d{{1,6}}))?\]\**(?: ?{_COUNT})?:?"


class Entry(NamedTuple):
    """`occurrences` is above 1 on a line that marks a recurrence."""

    line: int
    date: str
    text: str
    occurrences: int


def paths(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in FILES.values()]


def parse(text: str) -> list[Entry]:
    """Every list item or dated line. Headings, prose, comments, code and the format's own sample are passed over."""
    entries = []
    for number, item in _items(without_colours(text)):
        dated = re.match(_DATE, item)
        description, occurrences = _without_mark(item[dated.end() :] if dated else item)
        if any(map(str.isalnum, description)) and not re.match(r"(?i)\W*(?:AAAA|YYYY)-MM-DD", item):
            entries.append(Entry(number, dated[1] if dated else "", description, occurrences))
    return entries


def _items(text: str) -> Iterator[tuple[int, str]]:
    """Not by markdown-it, which would add 48% to `bd remember`, and takes `•` or a dated line for no item."""
    start, indent, closer = 0, 0, ""
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], start=1):
        stripped = line.strip()
        if closer:
            closer = "" if closer in stripped else closer
            continue
        if stripped.startswith(("```", "~~~")) and stripped[:3] not in stripped[3:]:
            closer = stripped[:3]
        elif stripped.startswith("<!--") and "-->" not in stripped:
            closer = "-->"
        elif number == 1 and stripped == "---" and re.match(r"---\s*\n\w+:.*?\n---", text, re.DOTALL):
            closer = "---"
        bullet = re.fullmatch(_BULLET, line.replace("\xa0", " "))
        body = bullet[2].strip() if bullet else stripped
        nested = bool(parts and bullet and len(bullet[1].expandtabs(4)) > indent + 1)
        begins = bool((bullet and not nested) or (body.startswith(("[", "**[")) and re.match(_DATE, body)))
        ends = closer or not stripped or stripped.startswith(("# ", "##", "<!--", "---", "|", ">"))
        if parts and (begins or ends):
            yield start, one_line(" ".join(parts))
            parts = []
        if begins:
            start, indent, parts = number, len(bullet[1].expandtabs(4)) if bullet else 0, [body]
        elif parts:
            parts.append(body)


def _without_mark(description: str) -> tuple[str, int]:
    mark = re.search(_MARK, description) if "[reincid" in description.lower() else None
    if not mark:
        return description.strip(), 1
    count = next(filter(None, mark.groups()), None)
    rest = one_line(f"{description[: mark.start()]} {description[mark.end() :]}")
    if count is None and (closing := re.search(rf"(?i)\s{_COUNT}$", rest)):
        count, rest = next(filter(None, closing.groups())), rest[: closing.start()]
    return rest, max(int(count or 2), 2)


def line_digest(text: str) -> str:
    """The digest that `text` has once it has been written as a line and read back."""
    return digest(_without_mark(one_line(without_colours(text)))[0])


def read(folder: str) -> Json:
    """The folder's memories with a word index, as data that can be cached. A file that cannot be read is a problem."""
    from bd.learning.ranking import MEMORY_CHARACTERS
    from bd.learning.vocabulary import concepts
    from bd.text.secrets import redact

    rows: dict[str, Json] = {}
    keys: set[str] = set()
    problems = []
    for kind, name in FILES.items():
        try:
            entries = parse(read_text(path)) if os.path.exists(path := os.path.join(folder, name)) else []
        except InvalidFile as error:
            problems.append(_problem(name, error))
            continue
        for entry in entries:
            value = redact(entry.text)
            mark = digest(value)
            if mark not in rows:
                key = default_key(value)
                keys.add(key := f"{key[:51]}-{mark[:8]}" if key in keys else key)
                source = f"{FOLDER}/{name}:{entry.line}"
                rows[mark] = {"key": key, "value": value, "kind": kind, "source": source, "date": entry.date}
            rows[mark]["recurrences"] = max(rows[mark].get("recurrences", 0), entry.occurrences - 1)
    postings: dict[str, list[int]] = {}
    for position, row in enumerate(rows.values()):
        for concept in set(concepts(row["value"][:MEMORY_CHARACTERS])):
            postings.setdefault(concept, []).append(position)
    return {"rows": list(rows.items()), "postings": postings, "problems": problems}


def _problem(name: str, error: InvalidFile) -> str:
    return f"{FOLDER}/{name}{f':{error.line}' if error.line else ''} is skipped: {error.cause}. {error.hint}"


def append(folder: str, memory: Memory, date: str, *, recurrence: bool = False) -> list[str]:
    """Add the memory's line unless the file has it. Returns what went wrong, if anything; the ledger has it anyway."""
    name = FILES["trap" if recurrence or memory.kind == NOTE else memory.kind]
    path = os.path.join(folder, name)
    occurrences = memory.recurrences + 1 if recurrence else 1
    mark = line_digest(memory.value)
    try:
        data = read_bytes(path, limits.TEXT_FILE_BYTES) if os.path.exists(path) else b""
        text = decode(data, path, keep_line_ends=True)
        entries = parse(text.replace("\r\n", "\n").replace("\r", "\n"))
        if any(entry.occurrences >= occurrences and digest(entry.text) == mark for entry in entries):
            return []
        counted = f"[REINCIDÊNCIA] ({occurrences}x) " if recurrence else ""
        line = f"- [{date}] {counted}{one_line(without_colours(memory.value))}"
        if line in text.splitlines():
            return []
        end = "\r\n" if "\r\n" in text else "\n"
        opening = end if text and not text.endswith(("\n", "\r")) else ""
        _merge_by_union(folder)
        with open(path, "ab", opener=shared) as file:
            file.write(f"{opening}{line}{end}".encode(encoding_of(data), errors="replace"))
    except InvalidFile as error:
        return [_problem(name, error)]
    except OSError as error:
        return [f"{FOLDER}/{name} was not updated: {error.strerror}. Check its permissions."]
    return []


def _merge_by_union(folder: str) -> None:
    """Two branches that each append a line would conflict; git's built-in union merge keeps both."""
    path = os.path.join(folder, ".gitattributes")
    if not os.path.lexists(path):
        with open(path, "w", encoding="ascii", newline="\n", opener=shared) as file:
            file.writelines(f"{name} merge=union\n" for name in FILES.values())
