"""Finds the settings files that a change touches, and compares each tool's settings across them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator

from bd.git.changes import Changes, Side
from bd.workflow.change import shell
from bd.workflow.change.documents import Key, Settings, read_settings
from bd.workflow.change.loosening import Scope, loosenings, options
from bd.workflow.change.paths import is_foreign
from bd.workflow.change.tools import KINDS

_SHARED_INI = r"setup\.cfg|tox\.ini"
_SCRIPT = r"\.(?:[cm]?[jt]s|jsonc?|ya?ml)"
# A tool, a pattern for the names of its files, and the table that holds its settings there.
_PLACES: list[tuple[str, str, str]] = [
    ("pytest", r"pyproject\.toml", r"tool pytest(?: ini_options)?"),
    ("pytest", rf"\.?pytest\.(?:ini|toml)|{_SHARED_INI}", r"(?:tool:)?pytest"),
    ("coverage", r"pyproject\.toml", "tool coverage (?:run|report)"),
    ("coverage", rf"\.coveragerc|{_SHARED_INI}", r"(?:coverage:)?(?:run|report)"),
    ("ruff check", r"pyproject\.toml", "tool ruff"),
    ("ruff check", r"\.?ruff\.toml", ""),
    ("flake8", rf"\.flake8|{_SHARED_INI}", "flake8"),
    ("pylint", r"pyproject\.toml", "tool pylint"),
    ("pylint", r"\.?pylintrc", ""),
    ("mypy", r"pyproject\.toml", "tool mypy"),
    ("mypy", r"\.?mypy\.ini|setup\.cfg", r"mypy(?=-)|mypy"),
    ("pyright", r"pyproject\.toml", "tool pyright"),
    ("pyright", r"pyrightconfig\.json", ""),
    *((tool, r"package\.json", tool) for tool in ("jest", "mocha", "ava", "nyc", "c8", "xo")),
    ("jest", rf"jest\.config{_SCRIPT}", ""),
    ("vitest", rf"vite(?:st)?\.config{_SCRIPT}", "test"),
    ("mocha", rf"\.mocharc{_SCRIPT}", ""),
    ("nyc", rf"\.(?:nyc|c8)rc(?:{_SCRIPT})?", ""),
    ("eslint", r"package\.json", "eslintConfig"),
    ("eslint", rf"eslint\.config{_SCRIPT}|\.eslintrc(?:{_SCRIPT})?|\.eslintignore", ""),
    ("biome", r"biome\.jsonc?", ""),
    ("tsc", r"[tj]sconfig\.json", ""),
    ("golangci-lint", r"\.golangci\.\w+", ""),
    (
        "cargo test",
        r"Cargo\.toml",
        r"(?=(?:lib|bin|test) (?:test|doctest|harness)$|package autotests|workspace (?:default-)?members)",
    ),
    ("cargo clippy", r"Cargo\.toml", r"(?:workspace ?)?(?=lints )"),
    ("mvn", r"pom\.xml", r"project(?= properties \S*(?:skip|[fF]ailure)| .*(?:surefire|failsafe|jacoco|checkstyle)-)"),
]
_ANY_NAME = re.compile("|".join(dict.fromkeys(names for _, names, _ in _PLACES)))
_FIXTURE = re.compile(r"(?:^|/)(?:fixtures?|__fixtures__|testdata|examples?|templates?)/")
# In these tools `files` and `include` say where a group of rules applies.
_SCOPES_RULES = frozenset(("eslint", "xo", "golangci-lint"))


def settings_of(side: Side, folder: str) -> dict[str, Settings]:
    """Each tool's settings in one folder, from all of its files, so that moving them between files changes nothing."""
    prefix = posixpath.join(folder, "")
    paths = [path for path in side.blobs if path.startswith(prefix) and _ANY_NAME.fullmatch(path, len(prefix))]
    side.load(paths)
    found: dict[str, Settings] = {}
    for path in paths:
        settings = read_settings(path, side.text(path))
        for tool, _, table in (place for place in _PLACES if re.fullmatch(place[1], posixpath.basename(path))):
            for key, values in settings.items():
                inner = _inside(table, key)
                if inner == ("addopts",):
                    words = [
                        word for value in values for command in shell.commands(value.text) for word in command.words
                    ]
                    words = [value.text for value in values] if len(values) > 1 and path.endswith(".toml") else words
                    found.setdefault(tool, {}).update(options(tool, words, path, values[0].line) if values else {})
                elif inner and not (tool in _SCOPES_RULES and inner[-1] in ("files", "paths")):
                    found.setdefault(tool, {}).setdefault(inner, []).extend(values)
    return found


def _inside(table: str, key: Key) -> Key:
    """The rest of a key that starts with the table; empty for any other."""
    joined = " ".join(part.replace(" ", "_") for part in key)
    found = re.match(rf"(?:{table})(?:[ -]|(?<![^ ]))", joined)
    return tuple(joined[found.end() :].split()) if found else ()


def loosened_settings(changes: Changes, gate_tools: Collection[str]) -> Iterator[str]:
    touched = (path for path in changes.paths if _ANY_NAME.fullmatch(posixpath.basename(path)))
    folders = {posixpath.dirname(path) for path in touched if not is_foreign(path) and not _FIXTURE.search(path)}
    for folder in sorted(folders):
        prefix = posixpath.join(folder, "")
        if not all(any(path.startswith(prefix) for path in side.blobs) for side in (changes.before, changes.after)):
            continue  # a package that came or went
        old, new = settings_of(changes.before, folder), settings_of(changes.after, folder)
        adopted = {KINDS.get(tool) for tool in new.keys() - old.keys()}
        for tool in dict.fromkeys([*old, *new]):
            is_adopted = tool not in old and tool not in gate_tools and KINDS.get(tool) != "test"
            is_replaced = tool not in new and KINDS.get(tool) in adopted
            if not is_adopted and not is_replaced:
                scope = Scope(tool, folder, list(changes.after.blobs))
                for place, description in loosenings(old.get(tool, {}), new.get(tool, {}), scope):
                    yield f"{place} in the settings of {tool}, {description}"
