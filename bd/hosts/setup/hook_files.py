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
_END_SECONDS = 3  # the most that Codex allows


class Hook(NamedTuple):
    """`event` is the host's name for it."""

    event: str
    matcher: str
    handler: Json


def hooks_for(host: str, flags: str = "") -> Iterator[Hook]:
    support = HOOKS[host]
    matched = {"edit": support.edit_tools, "resume": support.resume_tools, "subagent": support.subagent_tools}
    if support.compaction_sign:  # or the hook would run before every request to the model
        matched["compact"] = ("manual",)
    for event, name in support.events.items():
        matcher = "|".join(matched.get(event, ()))
        command = f"bd host-hook {host} {event}{flags}{_FAIL_OPEN}"
        seconds = {"start": _START_SECONDS, "end": _END_SECONDS}.get(event, _OTHER_SECONDS)
        handler = support.dialect.handler(f"bd-{event}", command, seconds)
        if matcher and not support.dialect.groups_handlers:
            handler["matcher"] = matcher
        yield Hook(name, matcher, handler)


def entry(host: str, hook: Hook) -> Json:
    """What goes in the event's list."""
    if not HOOKS[host].dialect.groups_handlers:
        return hook.handler
    return ({"matcher": hook.matcher} if hook.matcher else {}) | {"hooks": [hook.handler]}


def is_stealthy(text: str) -> bool:
    """A choice of stealth holds until --remove, so a later run without the flag does not start advising a push."""
    return bool(re.search(r"""(?:bd\S* +(?:prime|\w+-hook)[ \w-]* |FLAGS = \[["'])--stealth""", text))


class _Found(NamedTuple):
    """`chain` runs from the root down to the handler."""

    event: str
    matcher: str
    command: str
    chain: list[Node]


@dataclass(frozen=True)
class Hooks:
    """With `leftovers_only`, nothing is added, and only upstream's hooks are taken out."""

    host: str
    stealth: bool = False
    leftovers_only: bool = False

    def is_present(self, text: str, source: str) -> bool:
        # A file without such a command is not parsed, so however broken it is, it stops no removal.
        return bool(re.search(r"bd\S* +(?:prime|\w+-hook)", text) and self._find(Document(text, source)))

    def put_in(self, document: Document) -> None:
        wanted = list(hooks_for(self.host, " --stealth" if self.stealth else ""))
        version = HOOKS[self.host].dialect.format_version
        if version and not document.root.get("version"):
            document.append(document.root, version, "version")
        for hook in wanted:
            self._put(document, hook)
        commands = {(hook.event, hook.handler["command"]) for hook in wanted}
        while surplus := _surplus(self._find(document), commands):
            _take_out(document, surplus)

    def take_out(self, document: Document) -> None:
        while found := self._find(document):
            _take_out(document, found[0])

    def _find(self, document: Document) -> list[_Found]:
        patterns = (_UPSTREAM,) if self.leftovers_only else (_OURS, _UPSTREAM)
        return [one for one in _handlers(document.root) if any(pattern.fullmatch(one.command) for pattern in patterns)]

    def _put(self, document: Document, hook: Hook) -> None:
        there = [found for found in self._find(document) if found.event == hook.event]
        if any(found.command == hook.handler["command"] for found in there):
            return None  # with whatever timeout or matcher the user has given it since
        if older := next((found for found in there if found.matcher == hook.matcher), None):
            return document.replace(older.chain[-2], older.chain[-1], hook.handler)
        return document.add(("hooks", hook.event), entry(self.host, hook))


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
    *above, handlers, handler = found.chain
    is_last_of_group = handlers.key == "hooks" and len(above) > 2 and document.is_bare(handlers, but_for=handler)
    document.prune(above if is_last_of_group else found.chain)  # a group goes with its handlers, matcher and all
