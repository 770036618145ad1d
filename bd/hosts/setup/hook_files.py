"""bd's hooks in a host's JSON settings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bd.hosts.setup.jsonc import Document, Node
from bd.hosts.table import HOOKS
from bd.text.jsonl import Json

# Gemini CLI blocks on the status of a missing program. `||` would do too, but Windows PowerShell lacks it.
_FAIL_OPEN = " ; exit 0"
_PROGRAM = r"""(?:(?:[^\s"']*[/\\])?bd(?:\.exe)?|"[^"]*[/\\]bd(?:\.exe)?")"""
_FLAGS = r"(?: +--[\w-]+)*"
# Whole commands only: one that a user has built around bd is theirs.
_OURS = re.compile(rf"{_PROGRAM} +host-hook +\w+ +\w+{_FLAGS}(?: *; *exit 0)?")
_UPSTREAM = re.compile(rf"{_PROGRAM} +(?:prime|(?:codex|cursor)-hook +\w+){_FLAGS}")
_START_SECONDS = 60  # the first read in a fresh clone builds the index
_OTHER_SECONDS = 15
_VERSIONS = {support.dialect.format_version for support in HOOKS.values()}
_EMPTY_SETTINGS = {"{}", *(f'{{"version":{version}}}' for version in _VERSIONS if version)}


class Hook(NamedTuple):
    """`event` is the host's name for it."""

    event: str
    matcher: str
    handler: Json


def hooks_for(host: str, flags: str = "") -> Iterator[Hook]:
    support = HOOKS[host]
    tools = {"edit": support.edit_tools, "resume": support.resume_tools}
    for event, name in support.events.items():
        matcher = "|".join(tools.get(event, ()))
        command = f"bd host-hook {host} {event}{flags}{_FAIL_OPEN}"
        seconds = _START_SECONDS if event == "start" else _OTHER_SECONDS
        handler = support.dialect.handler(f"bd-{event}", command, seconds)
        if matcher and not support.dialect.groups_handlers:
            handler["matcher"] = matcher
        yield Hook(name, matcher, handler)


def entry(host: str, hook: Hook) -> Json:
    """What goes in the event's list."""
    if not HOOKS[host].dialect.groups_handlers:
        return hook.handler
    return ({"matcher": hook.matcher} if hook.matcher else {}) | {"hooks": [hook.handler]}


class _Found(NamedTuple):
    """`chain` runs from the root down to the handler."""

    event: str
    matcher: str
    command: str
    chain: list[Node]


@dataclass(frozen=True)
class Hooks:
    """With `leftovers_only`, nothing is added, and only upstream's hooks are taken out."""

    path: str
    host: str
    stealth: bool = False
    leftovers_only: bool = False

    def is_present(self, text: str, source: str) -> bool:
        # A file without such a command is not parsed, so however broken it is, it stops no removal.
        return bool(re.search(r"bd\S* +(?:prime|\w+-hook)", text) and self._find(Document(text, source)))

    def install(self, text: str | None, source: str) -> str | None:
        if self.leftovers_only:
            return self.remove(text, source)
        document = self._document(text, source)
        # A choice of stealth holds until --remove, so a later run without the flag does not start advising a push.
        stealth = self.stealth or any("--stealth" in found.command for found in self._find(document))
        wanted = list(hooks_for(self.host, " --stealth" if stealth else ""))
        version = HOOKS[self.host].dialect.format_version
        if version and not document.root.get("version"):
            document.append(document.root, version, "version")
        for hook in wanted:
            self._put(document, hook)
        commands = {(hook.event, hook.handler["command"]) for hook in wanted}
        while surplus := _surplus(self._find(document), commands):
            _take_out(document, surplus)
        return document.text

    def remove(self, text: str | None, source: str) -> str | None:
        if not text or not self.is_present(text, source):
            return text
        document = Document(text, source)
        while found := self._find(document):
            _take_out(document, found[0])
        rest = "".join(document.text.split())
        return None if rest in _EMPTY_SETTINGS else document.text

    def remarks(self, text: str, source: str) -> list[str]:
        if self.leftovers_only:
            return []
        document, remarks = Document(text, source), []
        if not document.strict and not HOOKS[self.host].dialect.allows_comments:
            remarks.append(f"{source} has comments or trailing commas. They are kept, but the host may not accept them")
        if (switch := document.root.get("disableAllHooks")) and switch.scalar is True:
            remarks.append(f"{source} sets disableAllHooks, so no hook will run")
        return remarks

    @staticmethod
    def _document(text: str | None, source: str) -> Document:
        document = Document(text if text and text.strip() else "{}\n", source)
        if document.root.kind != "{":
            raise document.fault(document.root.start, "the settings must be a JSON object")
        return document

    def _find(self, document: Document) -> list[_Found]:
        patterns = (_UPSTREAM,) if self.leftovers_only else (_OURS, _UPSTREAM)
        return [one for one in _handlers(document.root) if any(pattern.fullmatch(one.command) for pattern in patterns)]

    def _put(self, document: Document, hook: Hook) -> None:
        there = [found for found in self._find(document) if found.event == hook.event]
        if any(found.command == hook.handler["command"] for found in there):
            return None  # with whatever timeout or matcher the user has given it since
        if older := next((found for found in there if found.matcher == hook.matcher), None):
            return document.replace(older.chain[-2], older.chain[-1], hook.handler)
        parent = document.root
        addition: Json = {"hooks": {hook.event: [entry(self.host, hook)]}}
        for key, kind in (("hooks", "{"), (hook.event, "[")):
            node, addition = parent.get(key), addition[key]
            if node is None:
                return document.append(parent, addition, key)
            if not node.kind and node.scalar is None:
                return document.replace(parent, node, addition)
            if node.kind != kind:
                raise document.fault(node.start, f'"{key}" must be {"an object" if kind == "{" else "a list"}')
            parent = node
        return document.append(parent, entry(self.host, hook))


def _handlers(root: Node) -> Iterator[_Found]:
    """Every hook in the file, whether it stands in a group or, as in Cursor, directly in its event's list."""
    if (hooks := root.get("hooks")) is None:
        return
    for name, event in {item.key: item for item in hooks.items if item.key}.items():
        for group in event.items:
            inner, matcher = group.get("hooks"), group.text_of("matcher").strip("*")
            for tail in [[group, inner, handler] for handler in inner.items] if inner else [[group]]:
                yield _Found(name, matcher, tail[-1].text_of("command").strip(), [root, hooks, event, *tail])


def _surplus(found: list[_Found], wanted: set[tuple[str, str]]) -> _Found | None:
    """The first hook that is not wanted, or that repeats an earlier one."""
    left = set(wanted)
    for one in found:
        if (one.event, one.command) not in left:
            return one
        left.remove((one.event, one.command))
    return None


def _take_out(document: Document, found: _Found) -> None:
    """Remove the handler, then each list, group and object that is left with nothing of the user's in it."""
    route = [parent.items.index(child) for parent, child in zip(found.chain, found.chain[1:], strict=False)]
    is_handler = True
    while route:
        parent = document.root
        for position in route[:-1]:
            parent = parent.items[position]
        node = parent.items[route.pop()]
        if not (is_handler or document.is_bare(node)):
            return
        if len(route) == 3:  # a group's list of handlers: the group goes with it, matcher and all
            event = document.root.items[route[0]].items[route[1]]
            route.pop()
            parent, node = event, parent
        document.remove(parent, node)
        is_handler = False
