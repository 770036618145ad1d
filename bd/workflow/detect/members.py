"""The folders below the root that are projects of their own."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Collection, Iterator

from bd.errors import InvalidFile
from bd.workflow.detect.folder import Folder, strings

_DEPTH = 3
_NOT_OURS = re.compile(
    r"[._].*|node_modules|bower_components|vendor.*|third[_-]?party|external|deps|target|build|dist|out|venv"
    r"|test-?data|.*fixtures?|tests?|spec|templates?|.*\{\{.*",
    re.I,
)
_ASIDE = re.compile(
    r"(.*[_-])?(examples?|samples?|demos?|docs?|website|www|playgrounds?|bench(marks?)?|fuzz|support|contrib|tests)",
    re.I,
)


def declared_members(folder: Folder) -> list[Folder]:
    """What the folder lists as its workspace, for npm, yarn, bun, pnpm, lerna, Deno, uv or Go."""
    patterns = [
        *strings(folder.value("package.json", "workspaces")),
        *strings(folder.value("package.json", "workspaces", "packages")),
        *strings(folder.value("pnpm-workspace.yaml", "packages")),
        *strings(folder.value("lerna.json", "packages")),
        *strings(folder.value("deno.json", "workspace")),
        *strings(folder.value("pyproject.toml", "tool", "uv", "workspace", "members")),
        *(f"!{name}" for name in strings(folder.value("pyproject.toml", "tool", "uv", "workspace", "exclude"))),
        *re.findall(r"^(?:use)?\s*(\./\S+)", folder.text("go.work"), re.M),
    ]

    def matching(wanted: list[str]) -> list[Folder]:
        globs = [pattern.replace("**", "/".join("*" * depth)) for pattern in wanted for depth in (1, 2)]
        return [folder.at(name) for name in folder.find(*globs) if "node_modules" not in name]

    excluded = matching([pattern[1:] for pattern in patterns if pattern.startswith("!")])
    found = dict.fromkeys(matching([pattern for pattern in patterns if not pattern.startswith("!")]))
    return [
        one for one in found if one not in (folder, *excluded) and folder.holds(one) and os.path.isdir(one.file("."))
    ]


def folders_below(root: Folder, ignored: Collection[str]) -> list[Folder]:
    """The declared members and the project's own folders near the root, each before those inside it."""
    found = [*_walk(root, ignored, _DEPTH)]
    declared = declared_members(root)
    for folder in found:
        with contextlib.suppress(InvalidFile):  # it is reported with that folder's gates
            declared += declared_members(folder)
    return sorted({*found, *declared}, key=lambda folder: folder.path.split("/"))


def _walk(folder: Folder, ignored: Collection[str], depth: int) -> Iterator[Folder]:
    for name in folder.find("*/") if depth else ():
        child = folder.at(name)
        is_foreign = os.path.islink(child.file(".")) or child.find(".git", "pyvenv.cfg")
        if not (_NOT_OURS.fullmatch(name.rstrip("/")) or child.path in ignored or is_foreign):
            yield child
            yield from _walk(child, ignored, depth - 1)


def is_aside(folder: Folder) -> bool:
    """Examples, docs and benchmarks are not the product."""
    return any(_ASIDE.fullmatch(part) for part in folder.path.split("/")) or _is_empty_go_module(folder)


def _is_empty_go_module(folder: Folder) -> bool:
    """One that only pins tools, or keeps files out of the module around it. `go vet` fails there."""
    is_nested = bool(folder.find("go.mod")) and any(above.find("go.mod") for above in folder.lineage()[1:])
    return is_nested and folder.find("*.go", "*/*.go", "*/*/*.go") == folder.find("tools.go")
