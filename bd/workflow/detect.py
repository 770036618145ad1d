"""Finds a project's typecheck, lint and test commands from the files at its root. It runs none of them."""

from __future__ import annotations

import glob
import json
import os
import re
import sys
import tomllib
from collections.abc import Callable
from typing import Any, NamedTuple

from bd.errors import InvalidFile
from bd.text.files import decode_leniently, read_bytes
from bd.workflow.modes import STANDARD_GATES

_TASK_NAMES = {
    "typecheck": ("typecheck", "type-check", "check-types", "check:types", "types", "mypy", "tsc"),
    "lint": ("lint",),
    "test": ("test", "tests"),
}
_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_LOCKS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_PYTHON_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile", "requirements*.txt")


class Detected(NamedTuple):
    command: str
    source: str


class _Project:
    def __init__(self, root: str) -> None:
        self.root = root

    def find(self, *patterns: str) -> list[str]:
        return [name for pattern in patterns for name in sorted(glob.glob(pattern, root_dir=self.root))]

    def text(self, name: str) -> str:
        path = os.path.join(self.root, name)
        # The names that we look for are ASCII, in a legacy code page too.
        text = decode_leniently(read_bytes(path)) if os.path.isfile(path) else ""
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def table(self, name: str, parse: Callable[[str], Any], *keys: str) -> dict[str, Any]:
        try:
            value = parse(self.text(name).strip() or ("{}" if name.endswith(".json") else ""))
        except (ValueError, RecursionError) as error:
            raise InvalidFile(os.path.join(self.root, name), f"cannot be parsed: {error}") from None
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, dict) else {}


def detect_gates(root: str) -> dict[str, Detected]:
    """A Makefile's target is the project's own word and wins. Otherwise each language's commands are chained."""
    project = _Project(root)
    targets = _make(project)
    languages = [detect(project) for detect in (_python, _node, _go, _rust)]
    found = {}
    for gate in STANDARD_GATES:
        parts = [targets[gate]] if gate in targets else [gates[gate] for gates in languages if gate in gates]
        if parts:
            found[gate] = Detected(" && ".join(p.command for p in parts), ", ".join(p.source for p in parts))
    return found


def _tasks(available: set[str], runner: str, source: str) -> dict[str, Detected]:
    chosen = {gate: next((name for name in names if name in available), None) for gate, names in _TASK_NAMES.items()}
    return {gate: Detected(f"{runner} {name}", source) for gate, name in chosen.items() if name}


def _make(project: _Project) -> dict[str, Detected]:
    for name in project.find("GNUmakefile", "Makefile", "makefile"):
        rules = re.findall(r"^([\w-][\w ./-]*+)::?+(?!=)", project.text(name), re.MULTILINE)
        return _tasks({target for rule in rules for target in rule.split()}, "make", name)
    return {}


def _node(project: _Project) -> dict[str, Detected]:
    if not project.find("package.json"):
        return {}
    manager = next((tool for lock, tool in _NODE_LOCKS.items() if project.find(lock)), "npm")
    scripts = project.table("package.json", json.loads, "scripts")
    real = {name for name, script in scripts.items() if "no test specified" not in str(script)}  # from `npm init`
    found = _tasks(real, f"{manager} run", "package.json")
    # A gate must never install a tool that the project lacks.
    execute = {"npm": "npx --no-install", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}[manager]
    for name in project.find("tsconfig.json"):
        found.setdefault("typecheck", Detected(f"{execute} tsc --noEmit", name))
    for name in project.find("eslint.config.*", ".eslintrc*"):
        found.setdefault("lint", Detected(f"{execute} eslint .", name))
    return found


def _python(project: _Project) -> dict[str, Detected]:
    manifests = {name: project.text(name) for name in project.find(*_PYTHON_FILES)}

    def tool(program: str, arguments: str, *own_files: str) -> Detected | None:
        mention = re.compile(rf"^[^#\n]*?\b{program}\b", re.MULTILINE)
        sources = project.find(*own_files) or [name for name, text in manifests.items() if mention.search(text)]
        return Detected(f"{_launcher(project, program)} {arguments}".strip(), sources[0]) if sources else None

    mypy_knows_its_files = "files" in project.table("pyproject.toml", tomllib.loads, "tool", "mypy") or any(
        re.search(r"^files\s*=", project.text(name), re.MULTILINE) for name in ("mypy.ini", ".mypy.ini")
    )
    sources = "" if mypy_knows_its_files else "src" if project.find("src/*.py", "src/*/*.py") else "."
    found = {
        "typecheck": tool("mypy", sources, "mypy.ini", ".mypy.ini") or tool("pyright", "", "pyrightconfig.json"),
        "lint": tool("ruff", "check .", "ruff.toml", ".ruff.toml") or tool("flake8", "", ".flake8"),
        "test": tool("pytest", "-q", "pytest.ini", "conftest.py", "test_*.py", "test*/test_*.py", "test*/*/test_*.py"),
    }
    return {gate: detected for gate, detected in found.items() if detected}


def _launcher(project: _Project, program: str) -> str:
    for lock, prefix in _PYTHON_LOCKS.items():
        if project.find(lock):
            return prefix + program
    local = os.path.join(".venv", "Scripts" if sys.platform == "win32" else "bin", program)
    return local if project.find(local, local + ".exe") else program


def _go(project: _Project) -> dict[str, Detected]:
    if not project.find("go.mod"):
        return {}
    linters = [Detected("golangci-lint run", name) for name in project.find(".golangci.*")]
    return {
        # Building one main package would leave its binary in the tree.
        "typecheck": Detected(f"go build -o {os.devnull} ./...", "go.mod"),
        "lint": linters[0] if linters else Detected("go vet ./...", "go.mod"),
        "test": Detected("go test ./...", "go.mod"),
    }


def _rust(project: _Project) -> dict[str, Detected]:
    if not project.find("Cargo.toml"):
        return {}
    return {
        "typecheck": Detected("cargo check --workspace --all-targets", "Cargo.toml"),
        "lint": Detected("cargo clippy --workspace --all-targets -- -D warnings", "Cargo.toml"),
        "test": Detected("cargo test --workspace", "Cargo.toml"),
    }
