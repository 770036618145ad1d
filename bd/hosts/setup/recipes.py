"""Turns a host's row into the parts that bd puts in its files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bd.errors import InvalidInput
from bd.hosts.instructions import INSTRUCTIONS
from bd.hosts.setup.hook_files import Hooks
from bd.hosts.setup.jsonc import Document
from bd.hosts.setup.saved import Saved
from bd.hosts.setup.sections import Section, own_text
from bd.hosts.table import HOOKS, HOSTS, Host
from bd.shipped import shipped_dir
from bd.text.files import read_text

Part = Section | Hooks

SKILL = "bd-loop"
_FOLDER_VARIABLES = {support.folder: support.folder_variable for support in HOOKS.values() if support.folder_variable}
_IMPORTS_AGENTS = re.compile(r"(?:^|\s)@(?:\./)?AGENTS\.md(?!\S*\w)")


class Scope(NamedTuple):
    """`root` is the project's top level, or the user's home if `is_global`. `layer` asks for a host's `layer_file`."""

    root: str
    env: Mapping[str, str]
    is_global: bool = False
    stealth: bool = False
    layer: bool = False

    def path(self, relative: str) -> str:
        folder, _, rest = relative.partition("/")
        variable = _FOLDER_VARIABLES.get(folder, "")
        if self.is_global and self.env.get(variable):
            return os.path.join(os.path.abspath(self.env[variable]), *rest.split("/"))
        return os.path.join(self.root, *relative.split("/"))

    def display(self, path: str) -> str:
        if not path.startswith(self.root + os.sep):
            return path
        relative = path.removeprefix(self.root + os.sep).replace(os.sep, "/")
        return f"~/{relative}" if self.is_global else relative

    def own_text(self, relative: str) -> str:
        return own_text(Saved.read(self.path(relative), relative).text or "", relative)


class Recipe(NamedTuple):
    """`advice` is what the user has still to do."""

    parts: list[Part]
    advice: tuple[str, ...] = ()


def recipe(name: str, scope: Scope) -> Recipe:
    if name not in HOSTS:
        raise InvalidInput(f"there is no recipe {name!r}", hint=f"Use one of {', '.join(HOSTS)}; or -o FILE.")
    host = HOSTS[name]
    if scope.is_global and not host.has_global_setup:
        raise InvalidInput(f"{name} has no global set-up", hint="Leave out --global, or name its file with -o FILE.")
    parts: list[Part] = []
    advice = host.advice
    # In a home, hooks are enough: they are silent in a project without a tracker, and instructions would not be.
    if not scope.is_global:
        parts += _instruction_parts(host, scope)
    if host.layer_file:
        layer = scope.path(host.layer_file)
        parts.append(instructions(layer) if scope.is_global or scope.layer else _leftover(layer))
    if host.listed_in and not scope.is_global:
        listing = _listing(host, scope)
        parts += listing.parts
        advice += listing.advice
    if host.skills_folder:
        parts += _skill(scope, host.skills_folder)
    if host.hooks:
        parts.append(Hooks(scope.path(host.hooks.file), name, scope.stealth))
        if host.hooks.local_file and not scope.is_global:
            parts.append(Hooks(scope.path(host.hooks.local_file), name, leftovers_only=True))
    return Recipe(parts, advice)


def instructions(path: str) -> Section:
    return Section(path, INSTRUCTIONS)


def _leftover(path: str) -> Section:
    return Section(path, INSTRUCTIONS, leftovers_only=True)


def _instruction_parts(host: Host, scope: Scope) -> list[Section]:
    name = _instructions_file(host, scope)
    path = scope.path(name)
    if host.override_file:
        override = scope.path(host.override_file)
        read, unread = (override, path) if scope.own_text(host.override_file) else (path, override)
        return [Section(read, INSTRUCTIONS, host.front_matter), _leftover(unread)]
    if host.follows_imports and "/" not in name:
        agents, written = scope.path("AGENTS.md"), scope.own_text(name)
        if _IMPORTS_AGENTS.search(written):
            return [instructions(agents), _leftover(path)]
        was_bridged = _IMPORTS_AGENTS.search(Saved.read(path, name).text or "")
        if was_bridged or (host.hides_agents_file and not written and scope.own_text("AGENTS.md")):
            return [instructions(agents), Section(path, "@AGENTS.md")]  # so that the new file does not hide it
    return [Section(path, INSTRUCTIONS, host.front_matter)]


def _instructions_file(host: Host, scope: Scope) -> str:
    if host.renamed_in:
        names = _context_files(scope, host.renamed_in)
        if names and host.instructions not in names:
            return names[0]
    if host.fallback_file and not scope.own_text(host.instructions) and scope.own_text(host.fallback_file):
        return host.fallback_file
    return host.instructions


def _context_files(scope: Scope, source: str) -> list[str]:
    text = Saved.read(scope.path(source), source).text or ""
    context = Document(text, source).root.get("context") if text.strip() else None
    setting = context.get("fileName") if context else None
    given = [node.scalar for node in (setting, *setting.items)] if setting else []
    return [name for name in given if isinstance(name, str) and name.strip(".") and not re.search(r"[/\\\0]", name)]


def _skill(scope: Scope, folder: str) -> Iterator[Section]:
    """A skill of that name which the user has put there themselves is left as it is."""
    path = scope.path(f"{folder}/{SKILL}/SKILL.md")
    front_matter, _, body = read_text(os.path.join(shipped_dir("skills"), SKILL, "SKILL.md")).partition("\n---\n")
    section = Section(path, body.strip(), f"{front_matter}\n---")
    there = Saved.read(path, scope.display(path)).text
    if not there or section.is_present(there, scope.display(path)):
        yield section


def _listing(host: Host, scope: Scope) -> Recipe:
    """The host reads only the files that its `read` setting lists, and YAML has room for one such key."""
    settings = scope.own_text(host.listed_in)
    taken = bool(re.search(r"""^(?:["']?read["']?\s*:|\s*\{|\.\.\.)""", settings, re.MULTILINE))
    body = "" if taken else f"read:\n  - {host.instructions}"
    section = Section(scope.path(host.listed_in), body, leftovers_only=taken, marker="# {} BEADS INTEGRATION")
    if taken and host.instructions not in settings:
        return Recipe([section], (f"Add {host.instructions} to `read` in {host.listed_in}",))
    return Recipe([section])
