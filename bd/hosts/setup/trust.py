"""Why a host would pass over hooks that are in place. It says nothing itself, so bd reads its records of trust."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shutil
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from bd.errors import InvalidFile
from bd.git.layout import ancestors, enclosing_checkout
from bd.hosts.setup.jsonc import Document
from bd.hosts.setup.recipes import Scope
from bd.hosts.setup.saved import Saved
from bd.hosts.table import HOOKS, HOSTS

_CODEX_DEFAULT_SECONDS = 600


def obstacles(name: str, scope: Scope) -> list[str]:
    """Each with what the user can do about it. bd grants no trust itself."""
    if name not in HOOKS:
        return []
    found = list(_CHECKS[name](scope)) if name in _CHECKS else []
    if not shutil.which("bd", path=scope.env.get("PATH", "")):
        found.append("`bd` is not on PATH, where the hooks look for it")
    return found


def cautions(name: str, scope: Scope) -> Iterator[str]:
    """For a host that reads a project's settings only from the folder that it starts in, and lets their lists win."""
    host = HOSTS.get(name)
    if scope.is_global or not (host and host.hooks and host.permission and host.reads_only_start_folder):
        return
    users = _read(host.hooks.global_file(scope.env))
    if f"host-hook {name} " not in json.dumps(users):
        yield f"Started in a subfolder, {host.title} misses this set-up. `bd setup {name} --global` covers that"
    keys = host.permission.keys
    projects = _listed(_at(_read(scope.path(host.hooks.file)), *keys))
    if hidden := [str(rule) for rule in _listed(_at(users, *keys)) if rule not in projects]:
        yield f"In this project {'.'.join(keys)} replaces your own list, which also has {', '.join(hidden)}"


def _claude(scope: Scope) -> Iterator[str]:
    support = HOOKS["claude"]
    files = [support.global_file(scope.env)]
    files += [] if scope.is_global else [scope.path(support.file), scope.path(support.local_file)]
    switches = [(path, value) for path in files if (value := _at(_read(path), "disableAllHooks")) is not None]
    if switches and switches[-1][1] is True:
        yield f"{scope.display(switches[-1][0])} sets disableAllHooks, so no hook will run"
    record = os.path.join(scope.env.get(support.folder_variable) or scope.env.get("HOME") or "", ".claude.json")
    projects = _at(_read(record), "projects")
    folders = (folder.replace(os.sep, "/") for folder in (*_up_to_checkout(scope.root), _main_checkout(scope.root)))
    if not (scope.is_global or any(_at(projects, folder, "hasTrustDialogAccepted") for folder in folders)):
        yield (
            "Claude Code does not trust this folder yet. Start `claude` here once, and accept its question."
            " Until then `claude -p` does run them, but ignores the committed permissions"
        )


def _codex(scope: Scope) -> Iterator[str]:
    support, main = HOOKS["codex"], _main_checkout(scope.root)
    settings = _read(os.path.join(support.home_folder(scope.env), "config.toml"))
    if _at(settings, "features", "hooks") is False:
        yield "Codex's config.toml sets features.hooks to false, so no hook will run"
    levels = (_at(settings, "projects", folder, "trust_level") for folder in (*_up_to_checkout(scope.root), main))
    if not (scope.is_global or next(filter(None, levels), None) == "trusted"):
        yield "Codex does not trust this project yet. Start `codex` here once, and accept its question"
    # In a linked worktree, Codex runs the main checkout's hooks.
    path = scope.path(support.file) if scope.is_global else os.path.join(main, *support.file.split("/"))
    states = {key: (event, digest) for key, event, digest in _codex_hooks(path)}
    if not states:
        yield f"Codex takes a worktree's hooks from the main checkout. Run `bd setup codex` in {main}"
    approved = _at(settings, "hooks", "state")
    waiting = [
        event
        for key, (event, digest) in states.items()
        if _at(approved, key, "trusted_hash") != digest or _at(approved, key, "enabled") is False
    ]
    if waiting:
        yield f"Codex skips a hook until you approve and enable it in /hooks: {', '.join(waiting)}"


def _codex_hooks(path: str) -> Iterator[tuple[str, str, str]]:
    """For each of bd's hooks: the key under which Codex records an approval, the event, and the digest."""
    for event in HOOKS["codex"].events.values():
        label = re.sub(r"(?<=.)([A-Z])", r"_\1", event).lower()
        for group_number, group in enumerate(_listed(_at(_read(path), "hooks", event))):
            for number, handler in enumerate(_listed(_at(group, "hooks"))):
                if "host-hook codex " in str(_at(handler, "command")):
                    whole = {"async": False, "timeout": _CODEX_DEFAULT_SECONDS, **handler}
                    identity = {**group, "event_name": label, "hooks": [whole]}
                    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
                    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
                    yield f"{path}:{label}:{group_number}:{number}", event, f"sha256:{digest}"


def _gemini(scope: Scope) -> Iterator[str]:
    support = HOOKS["gemini"]
    folder = support.home_folder(scope.env)
    user = _read(os.path.join(folder, "settings.json"))
    project = {} if scope.is_global else _read(scope.path(support.file))
    switches = (_at(settings, "hooksConfig", "enabled") for settings in (project, user))
    if next((one for one in switches if one is not None), True) is False:
        yield "Gemini CLI's settings have hooksConfig.enabled set to false, so no hook will run"
    is_unasked = scope.env.get("GEMINI_CLI_TRUST_WORKSPACE") == "true"
    if scope.is_global or is_unasked or _at(user, "security", "folderTrust", "enabled") is False:
        return
    rules = _read(scope.env.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or os.path.join(folder, "trustedFolders.json"))
    above = set(ancestors(scope.root))
    covering = [
        path
        for path, level in rules.items()
        if os.path.realpath(os.path.dirname(path) if level == "TRUST_PARENT" else path) in above
    ]
    if not covering or rules[max(covering, key=len)] == "DO_NOT_TRUST":
        yield "Gemini CLI does not trust this folder yet. Start `gemini` here once and accept, or use /permissions"


_CHECKS: dict[str, Callable[[Scope], Iterator[str]]] = {"claude": _claude, "codex": _codex, "gemini": _gemini}


def _up_to_checkout(root: str) -> list[str]:
    checkout = enclosing_checkout(root)
    return [folder for folder in ancestors(root) if not checkout or len(folder) >= len(checkout.root)]


def _main_checkout(root: str) -> str:
    """The same folder in the clone's main checkout."""
    checkout = enclosing_checkout(root)
    if not checkout or os.path.basename(checkout.common_dir) != ".git":
        return root
    return os.path.dirname(checkout.common_dir) + root[len(checkout.root) :]


def _read(path: str) -> dict[str, Any]:
    """A host's own file that is absent or unreadable grants nothing."""
    with contextlib.suppress(InvalidFile, OSError, ValueError):
        if text := Saved.read(path, path).text:
            found = tomllib.loads(text) if path.endswith(".toml") else Document(text, path).root.value()
            return found if isinstance(found, dict) else {}
    return {}


def _at(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
