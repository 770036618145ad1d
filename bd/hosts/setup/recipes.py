"""Turns a host's row into the parts that bd puts in its files."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bd.errors import InvalidInput
from bd.git.layout import enclosing_checkout
from bd.hosts.instructions import INSTRUCTIONS
from bd.hosts.setup.hook_files import Hooks, is_stealthy
from bd.hosts.setup.jsonc import Document
from bd.hosts.setup.permissions import permissions
from bd.hosts.setup.saved import Saved
from bd.hosts.setup.sections import Section, own_text
from bd.hosts.setup.settings import Entry, Settings
from bd.hosts.setup.toml_table import TomlTable
from bd.hosts.table import HOOKS, HOSTS, HookSupport, Host, McpSupport
from bd.shipped import shipped_dir
from bd.text.files import read_text

Part = Section | Settings | TomlTable

SKILL = "bd-loop"
_HOSTS_BY_FOLDER = {support.folder: support for support in HOOKS.values()}
_COMMENT = "# {} BEADS INTEGRATION"
_IMPORTS_AGENTS = re.compile(r"(?:^|\s)@(?:\./)?AGENTS\.md(?!\S*\w)")


class Scope(NamedTuple):
    """`root` is the project's top level, or the user's home if `is_global`. `layer` asks for a host's `layer_file`."""

    root: str
    env: Mapping[str, str]
    is_global: bool = False
    stealth: bool = False
    layer: bool = False
    mcp: bool = False

    def path(self, relative: str) -> str:
        folder, _, rest = relative.partition("/")
        if self.is_global and folder in _HOSTS_BY_FOLDER:
            return os.path.join(_HOSTS_BY_FOLDER[folder].home_folder(self.env, self.root), *rest.split("/"))
        return os.path.join(self.root, *relative.split("/"))

    def display(self, path: str) -> str:
        if not path.startswith(self.root + os.sep):
            return path
        relative = path.removeprefix(self.root + os.sep).replace(os.sep, "/")
        return f"~/{relative}" if self.is_global else relative

    def own_text(self, relative: str) -> str:
        return own_text(Saved.read(self.path(relative), relative).text or "", relative)


class Recipe(NamedTuple):
    """`advice` is what the user has still to do. `personal` parts are not committed, so a fresh clone lacks them."""

    parts: list[Part]
    advice: tuple[str, ...] = ()
    personal: tuple[Part, ...] = ()


def recipe(name: str, scope: Scope) -> Recipe:
    if name not in HOSTS:
        raise InvalidInput(f"there is no recipe {name!r}", hint=f"Use one of {', '.join(HOSTS)}; or -o FILE.")
    host = HOSTS[name]
    if scope.is_global and not host.has_global_setup:
        raise InvalidInput(f"{name} has no global set-up", hint="Leave out --global, or name its file with -o FILE.")
    if scope.mcp and not host.mcp:
        hint = "Leave out --mcp, and give the host a stdio server whose command is `bd mcp`."
        raise InvalidInput(f"bd does not know where {host.title} keeps its MCP servers", hint=hint)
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
    if not host.hooks:
        return Recipe(parts, advice)
    hooks = _hooks(name, host.hooks, scope)
    if host.mcp and scope.is_global and host.mcp.global_command:
        advice += (f"Add the MCP server with `{host.mcp.global_command}`",) if scope.mcp else ()
    elif host.mcp and host.mcp.file != host.hooks.file:
        parts.append(_server(host.mcp, host.hooks, scope))
    parts.append(hooks)
    if isinstance(hooks, Settings) and host.hooks.local_file and not scope.is_global:
        if personal := _copy_for_subfolders(hooks, host.hooks.local_file, scope):
            return Recipe(parts, advice, personal)
        parts.append(Settings(scope.path(host.hooks.local_file), Hooks(name, leftovers_only=True)))
    return Recipe(parts, advice)


def _hooks(name: str, support: HookSupport, scope: Scope) -> Section | Settings:
    path, host = scope.path(support.file), HOSTS[name]
    stealth = scope.stealth or is_stealthy(Saved.read(path, scope.display(path)).text or "")
    if support.script:
        code = read_text(os.path.join(os.path.dirname(os.path.dirname(__file__)), support.script)).strip()
        code = code.replace("FLAGS = []", 'FLAGS = ["--stealth"]') if stealth else code
        return Section(path, code, marker="// {} BEADS INTEGRATION")
    entries = tuple(permissions(host, with_mcp=scope.mcp))
    if host.mcp and host.mcp.file == support.file:
        entries += (Entry((host.mcp.key, "bd"), host.mcp.entry, scope.mcp),)
    return Settings(path, Hooks(name, stealth), entries)


def _server(mcp: McpSupport, support: HookSupport, scope: Scope) -> Settings | TomlTable:
    """Without `scope.mcp` it adds nothing, and serves to take the server out."""
    path = scope.path(mcp.file)
    if scope.is_global:
        path = os.path.join(support.home_folder(scope.env, scope.root), os.path.basename(mcp.file))
    if path.endswith(".toml"):
        return TomlTable(path, mcp.key, mcp.entry, leftovers_only=not scope.mcp)
    if mcp.schema and os.path.exists(f"{path}c"):  # the same file, with comments
        path += "c"
    return Settings(path, entries=(Entry((mcp.key, "bd"), mcp.entry, scope.mcp),), schema=mcp.schema)


def _copy_for_subfolders(shared: Settings, local_file: str, scope: Scope) -> tuple[Part, ...]:
    """Started in a subfolder, the host reads only the main checkout's local file. It runs a repeated hook once."""
    checkout = enclosing_checkout(scope.root)
    if not checkout or checkout.root != scope.root or checkout.git_dir != checkout.common_dir:
        return ()
    ignored = Section(os.path.join(checkout.common_dir, "info", "exclude"), f"/{local_file}", marker=_COMMENT)
    return dataclasses.replace(shared, path=scope.path(local_file)), ignored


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
    section = Section(scope.path(host.listed_in), body, leftovers_only=taken, marker=_COMMENT)
    if taken and host.instructions not in settings:
        return Recipe([section], (f"Add {host.instructions} to `read` in {host.listed_in}",))
    return Recipe([section])
