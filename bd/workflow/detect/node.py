"""JavaScript and TypeScript: the package manager that a project declares, its scripts and its tools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from bd.workflow.detect import typescript
from bd.workflow.detect.choosing import Candidate, task_candidates
from bd.workflow.detect.folder import Detected, Folder
from bd.workflow.detect.members import declared_members

MANIFEST = "package.json"


class _Manager(NamedTuple):
    """`execute` never installs a tool that the project lacks. `install` writes no lock file where there is none."""

    locks: tuple[str, ...]
    execute: str
    install_locked: str
    install: str


_MANAGERS = {
    "pnpm": _Manager(("pnpm-lock.yaml",), "pnpm exec", "pnpm install --frozen-lockfile", "pnpm install --no-lockfile"),
    "yarn": _Manager(("yarn.lock",), "yarn run", "yarn install --frozen-lockfile", "yarn install --no-lockfile"),
    "bun": _Manager(("bun.lock", "bun.lockb"), "bun run", "bun install --frozen-lockfile", "bun install --no-save"),
    "npm": _Manager(
        ("package-lock.json", "npm-shrinkwrap.json"), "npx --no-install", "npm ci", "npm install --no-package-lock"
    ),
}
_CONFIGURED = {
    "lint": (
        ("eslint .", ("eslint.config.*", ".eslintrc*")),
        ("biome lint .", ("biome.json", "biome.jsonc")),
        ("oxlint", (".oxlintrc.json",)),
        ("xo", ("xo.config.*",)),
        ("standard", ()),
    ),
    "test": (("vitest run", ("vitest.config.*",)), ("jest", ("jest.config.*",)), ("mocha", (".mocharc.*",))),
}
_INSTALLED_PROGRAM = r"^((?:\w+=\S* )*+)(?!(?:node|npx|npm|pnpm|yarn|bunx?|sh|bash|make) |\.?/)"
_NEED_NO_CONFIG = ("oxlint", "xo", "standard", "vitest run", "jest")


def _workspace(folder: Folder) -> Folder:
    """Where the folder's packages are installed."""
    return next((above for above in folder.lineage()[1:] if folder in declared_members(above)), folder)


def _manager(folder: Folder) -> str:
    for place in (folder, _workspace(folder)):
        declared = place.value(MANIFEST, "packageManager") or place.value(
            MANIFEST, "devEngines", "packageManager", "name"
        )
        if (name := str(declared).partition("@")[0]) in _MANAGERS:
            return name
        if locked := [name for name, manager in _MANAGERS.items() if place.find(*manager.locks)]:
            return locked[0]
        if place.find("pnpm-workspace.yaml"):
            return "pnpm"
    return "npm"


def _packages(folder: Folder) -> dict[str, object]:
    return folder.table(MANIFEST, "dependencies") | folder.table(MANIFEST, "devDependencies")


def candidates(folder: Folder, gate: str) -> Iterator[Candidate]:
    manager = _manager(folder)

    def launch(command: str) -> str:
        return re.sub(_INSTALLED_PROGRAM, rf"\1{_MANAGERS[manager].execute} ", command)

    yield from task_candidates(folder, "npm", gate, f"{manager} run", launch)
    if gate == "typecheck" and folder.find("tsconfig.json") and not _only_shares_settings(folder):
        source, packages = folder.named("tsconfig.json"), _packages(folder)
        if "svelte-check" in packages:
            yield Candidate(launch("svelte-check"), source)
        program = "vue-tsc" if "vue-tsc" in packages else "tsc"
        runs = typescript.checking_arguments(folder) or ["--noEmit"]
        yield Candidate(" && ".join(launch(f"{program} {arguments}") for arguments in runs), source)
    for command, files in _CONFIGURED.get(gate, ()):
        if name := folder.first(*files):
            yield Candidate(launch(command), folder.named(name))
        elif command in _NEED_NO_CONFIG and command.split()[0] in _packages(folder):
            yield Candidate(launch(command), folder.named(MANIFEST))
    if gate == "lint" and folder.table(MANIFEST, "eslintConfig"):
        yield Candidate(launch("eslint ."), folder.named(MANIFEST))


def _only_shares_settings(folder: Folder) -> bool:
    """A workspace's config that names no files is there for its members to extend."""
    names_files = folder.table("tsconfig.json").keys() & {"include", "files", "references"}
    return not names_files and any(member.find("tsconfig.json") for member in declared_members(folder))


def setup(folder: Folder) -> tuple[Folder, Detected] | None:
    place, name = _workspace(folder), _manager(folder)
    if not any(map(_packages, (place, *declared_members(place)))):
        return None
    manager = _MANAGERS[name]
    lock = place.first(*manager.locks)
    command = manager.install_locked if lock else manager.install
    is_modern = place.find(".yarnrc.yml") or re.match(r"yarn@(?!1\.)", str(place.value(MANIFEST, "packageManager")))
    if name == "yarn" and is_modern:
        command = "yarn install --immutable" if lock else "yarn install"
    return place, Detected(command, place.named(lock or MANIFEST))
