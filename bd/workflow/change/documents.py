"""Reads a settings file of any common format as one flat table. A file that cannot be parsed has no settings."""

from __future__ import annotations

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from bd.errors import InvalidFile
from bd.workflow.change.source import Source, Span
from bd.workflow.change.syntax import JAVASCRIPT

Key = tuple[str, ...]


class Value(NamedTuple):
    text: str
    path: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


# The items of a list share their key.
Settings = dict[Key, list[Value]]


def read_settings(path: str, text: str) -> Settings:
    settings: Settings = {}
    try:
        for key, value in _entries(path, text):
            settings.setdefault(key, []).extend([] if value is None else [Value(value, path, _line(text, key, value))])
    except (ValueError, SyntaxError, RecursionError, configparser.Error, InvalidFile):
        return {}
    return settings


def _entries(path: str, text: str) -> Iterator[tuple[Key, str | None]]:
    name = posixpath.basename(path)
    if name.endswith((".json", ".jsonc", "js", "ts")) or text.lstrip().startswith("{"):
        source = Source(path, text, JAVASCRIPT)
        return _literal(source, (), Span(0, len(text)), is_value=False)
    if name.endswith(".toml"):
        return _flatten((), tomllib.loads(text))
    if name.endswith((".yaml", ".yml", ".md")):
        from bd.text.documents import parse_yaml, split_front_matter

        return _flatten((), parse_yaml(split_front_matter(text, path)[0] if name.endswith(".md") else text, path))
    if name.endswith(".xml"):
        from xml.etree import ElementTree

        return _elements((), ElementTree.fromstring(text.lstrip())) if text.strip() else iter(())
    if name.endswith("ignore"):
        return ((("ignore",), line.strip()) for line in text.splitlines() if line.strip()[:1] not in ("", "#", "!"))
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    parser.read_string(text.replace("\\\n", " "))
    pairs = (((section, key), value) for section in parser.sections() for key, value in parser[section].items())
    return ((key, line) for key, value in pairs for line in value.split("\n") if line)


def _flatten(key: Key, value: Any) -> Iterator[tuple[Key, str | None]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flatten((*key, str(name)), inner)
    elif isinstance(value, list):
        yield key, None
        for item in value:
            is_command = key[-1:] == ("commands",) and isinstance(item, list)
            yield from _flatten(key, " ".join(word for word in item if isinstance(word, str)) if is_command else item)
    elif value is not None and key:
        yield key, str(value).lower() if isinstance(value, bool) else str(value)


def _elements(key: Key, element: Any) -> Iterator[tuple[Key, str | None]]:
    key = (*key, element.findtext("{*}artifactId") or element.tag.rpartition("}")[2]) if key else ("project",)
    if len(element):
        for child in element:
            yield from _elements(key, child)
    elif element.text and element.text.strip():
        yield key, element.text.strip()


def _literal(source: Source, key: Key, span: Span, *, is_value: bool = True) -> Iterator[tuple[Key, str | None]]:
    """JSON with comments, or the objects written in a script. What the script computes is kept as text."""
    brackets = re.compile(r"[\[{]|\bglobalIgnores(?=\()")
    found = brackets.search(source.shape, *span)
    if not found and is_value and key:
        text = source.code[slice(*span)].strip()
        yield key, re.sub(r"\\([\"\\])", r"\1", text[1:-1]) if source.shape[slice(*span)].strip()[:1] == '"' else text
    while found:
        opening = found.start() if len(found[0]) == 1 else found.end()
        inner_key = key if len(found[0]) == 1 else (*key, found[0])
        if key and found[0] == "[":
            yield key, None
        for item in source.items(opening):
            named = re.compile(r'("_*"|[\w$]+)\s*:').match(source.shape, *item) if found[0] == "{" else None
            if named:
                name = source.text[slice(*named.span(1))].strip("\"'")
                yield from _literal(source, (*key, name), Span(named.end(), item.end))
            else:
                yield from _literal(source, inner_key, item, is_value=found[0] != "{")
        found = brackets.search(source.shape, max(source.after_bracket(opening), opening + 1), span.end)


def _line(text: str, key: Key, value: str) -> int:
    """Most parsers keep no positions, so each part of the key is looked for after the one before."""
    position = 0
    for part in (*key, value[:30]):
        position = max(text.find(part, position), position)
    return text.count("\n", 0, position) + 1
