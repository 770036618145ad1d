"""One folder of a project, and its build files however they were saved."""

from __future__ import annotations

import configparser
import glob
import json
import os
import posixpath
import re
import tomllib
from typing import Any, NamedTuple

from bd.errors import InvalidFile
from bd.text.files import decode_leniently, read_bytes

_JSON_STRING = r'("(?:\\.|[^"\\\n])*+")'


class Detected(NamedTuple):
    command: str
    source: str


class Folder:
    """`path` is relative to the project's root, with `/` between its parts, and is "." for the root."""

    def __init__(self, root: str, path: str = ".", known: dict[str, Folder] | None = None) -> None:
        self.root = root
        self.path = path
        self._known = {path: self} if known is None else known
        self._tables: dict[str, Any] = {}
        self._found: dict[str, list[str]] = {}

    def at(self, relative: str) -> Folder:
        path = self.named(relative)
        return self._known.setdefault(path, Folder(self.root, path, self._known))

    def named(self, name: str) -> str:
        """A file of this folder, as seen from the root."""
        return posixpath.normpath(posixpath.join(self.path, name))

    def lineage(self) -> list[Folder]:
        """This folder, then each one above it up to the root."""
        is_top = self.path == "." or self.path.startswith(("..", "/"))
        return [self] if is_top else [self, *self.at("..").lineage()]

    def holds(self, other: Folder) -> bool:
        return self in other.lineage()

    def find(self, *patterns: str) -> list[str]:
        for pattern in set(patterns) - self._found.keys():
            names = glob.glob(pattern, root_dir=os.path.join(self.root, self.path))
            self._found[pattern] = sorted(name.replace(os.sep, "/") for name in names)
        return [name for pattern in patterns for name in self._found[pattern]]

    def first(self, *patterns: str) -> str:
        return next((found[0] for pattern in patterns if (found := self.find(pattern))), "")

    def file(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.root, self.path, name))

    def text(self, name: str) -> str:
        # The names that we look for are ASCII, in a legacy code page too.
        text = decode_leniently(read_bytes(self.file(name))) if os.path.isfile(self.file(name)) else ""
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def mentions(self, pattern: str, *files: str) -> str:
        """The first of the files that has a match outside its comments."""
        mention = re.compile(rf"^(?![ \t]*//)[^#\n]*?(?:{pattern})", re.MULTILINE)
        return next((name for name in self.find(*files) if mention.search(self.text(name))), "")

    def value(self, name: str, *keys: str) -> Any:
        """What a JSON, TOML, YAML or INI file holds under `keys`; None where it has nothing."""
        if name not in self._tables:
            self._tables[name] = self._parse(name)
        value = self._tables[name]
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def table(self, name: str, *keys: str) -> dict[str, Any]:
        value = self.value(name, *keys)
        return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}

    def _parse(self, name: str) -> Any:
        text = self.text(name)
        if not text.strip():
            return None
        try:
            if name.endswith((".yml", ".yaml")):
                from bd.text.documents import parse_yaml

                return parse_yaml(text, self.file(name))
            if name.endswith((".ini", ".cfg")):
                parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
                parser.read_string(text, name)
                return {section: dict(parser[section]) for section in parser.sections()}
            return tomllib.loads(text) if name.endswith(".toml") else json.loads(_plain_json(text))
        except (ValueError, AttributeError, RecursionError, configparser.Error) as error:
            raise InvalidFile(self.file(name), f"cannot be parsed: {' '.join(str(error).split())}") from None


def _plain_json(text: str) -> str:
    """TypeScript and Deno allow comments and trailing commas. Line numbers are kept for the parser's message."""
    text = re.sub(rf"{_JSON_STRING}|//[^\n]*|/\*.*?\*/", lambda m: m[1] or "\n" * m[0].count("\n"), text, flags=re.S)
    return re.sub(rf"{_JSON_STRING}|,(?=\s*[}}\]])", lambda m: m[1] or "", text)


def strings(value: object) -> list[str]:
    """A setting that may be one text or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
