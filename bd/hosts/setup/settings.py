"""What bd keeps in one of a host's JSON files: hooks, permissions and its MCP server."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import NamedTuple

from bd.hosts.setup.hook_files import Hooks
from bd.hosts.setup.jsonc import Document, Node
from bd.hosts.table import HOOKS, HOSTS

_SCHEMAS = {host.mcp.schema for host in HOSTS.values() if host.mcp and host.mcp.schema}
_VERSIONS = {support.dialect.format_version for support in HOOKS.values()} - {None}
_SAYS_NOTHING = {"{}", *(f'{{"version":{one}}}' for one in _VERSIONS), *(f'{{"$schema":"{one}"}}' for one in _SCHEMAS)}


class Entry(NamedTuple):
    """A text in the list that `keys` lead to, or any other value as the last key's. It is added only if `is_wanted`."""

    keys: tuple[str, ...]
    value: object
    is_wanted: bool = True

    def chain(self, document: Document) -> list[Node]:
        """From the root down to it, or empty. A value that the user has changed under bd's key still counts."""
        chain = [document.root]
        for key in self.keys:
            if (node := chain[-1].get(key)) is None:
                return []
            chain.append(node)
        if not isinstance(self.value, str):
            return chain
        return next(([*chain, item] for item in chain[-1].items if item.scalar == self.value), [])

    def add(self, document: Document) -> None:
        if isinstance(self.value, str):
            document.add(self.keys, self.value)
        else:
            document.add(self.keys[:-1], self.value, self.keys[-1])


@dataclass(frozen=True)
class Settings:
    """`schema` opens a new file."""

    path: str
    hooks: Hooks | None = None
    entries: tuple[Entry, ...] = ()
    schema: str = ""

    @property
    def leftovers_only(self) -> bool:
        return not (any(entry.is_wanted for entry in self.entries) or (self.hooks and not self.hooks.leftovers_only))

    def is_present(self, text: str, source: str) -> bool:
        if self.hooks and self.hooks.is_present(text, source):
            return True
        # A file that does not name bd is not parsed, so however broken it is, it stops no removal.
        if not any(json.dumps(one.value if isinstance(one.value, str) else "bd") in text for one in self.entries):
            return False
        document = Document(text, source)
        return any(entry.chain(document) for entry in self.entries)

    def install(self, text: str | None, source: str) -> str | None:
        if self.leftovers_only:
            return Settings(self.path, self.hooks).remove(text, source)
        if not (text and text.strip()):
            text = f'{{\n  "$schema": "{self.schema}"\n}}\n' if self.schema else "{}\n"
        document = Document(text, source)
        if document.root.kind != "{":
            raise document.fault(document.root.start, "the settings must be a JSON object")
        with document.keeping_layout():
            if self.hooks:
                self.hooks.put_in(document)
            for entry in self.entries:
                if entry.is_wanted and not entry.chain(document):
                    entry.add(document)
        return document.text

    def remove(self, text: str | None, source: str) -> str | None:
        if not text or not self.is_present(text, source):
            return text
        document = Document(text, source)
        with document.keeping_layout():
            for entry in reversed(self.entries):
                while chain := entry.chain(document):
                    document.prune(chain)
            if self.hooks:
                self.hooks.take_out(document)
        return None if "".join(document.text.split()) in _SAYS_NOTHING else document.text

    def remarks(self, text: str, source: str) -> list[str]:
        if self.leftovers_only or not self.hooks or HOOKS[self.hooks.host].dialect.allows_comments:
            return []
        if Document(text, source).strict:
            return []
        return [f"{source} has comments or trailing commas. They are kept, but the host may not accept them"]
