"""Python: the project manager, task runners and tools that a project declares."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Iterator
from typing import NamedTuple

from bd.workflow.detect.choosing import Candidate, task_candidates
from bd.workflow.detect.folder import Detected, Folder, strings
from bd.workflow.detect.members import declared_members
from bd.workflow.detect.programs import MYPY_CONFIGS
from bd.workflow.detect.tasks import PYPROJECT

MANIFESTS = (PYPROJECT, "setup.cfg", "setup.py", "tox.ini", "noxfile.py", "Pipfile")
_REQUIREMENTS = ("*requirements*.txt", "requirements/*.txt")
_LOCKS = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock", "pipenv": "Pipfile"}
# Poetry, PDM and Pipenv install into whichever virtualenv is active, unless they are told not to.
_INSTALLS = {
    "uv": "uv sync",
    "poetry": "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true"
    " poetry install",
    "pdm": "env -u VIRTUAL_ENV -u CONDA_PREFIX PDM_USE_VENV=true pdm install",
    "pipenv": "env PIPENV_IGNORE_VIRTUALENVS=1 PIPENV_VENV_IN_PROJECT=1 pipenv install --dev",
}
_TEST_FILES = ("test_*.py", "test*/test_*.py", "test*/*/test_*.py", "test*/*_test.py")
_DEEP_TEST_FILES = tuple("*/" * depth + name for depth in range(5) for name in ("test*.py", "*_test.py"))


class _Tool(NamedTuple):
    """`files` belong to it alone."""

    program: str
    arguments: str
    files: tuple[str, ...]


_TOOLS = {
    "typecheck": (
        _Tool("mypy", "", ("mypy.ini", ".mypy.ini")),
        _Tool("basedpyright", "", ()),
        _Tool("pyright", "", ("pyrightconfig.json",)),
        _Tool("pyrefly", "check", ("pyrefly.toml",)),
        _Tool("ty", "check", ("ty.toml",)),
    ),
    "lint": (
        _Tool("ruff", "check .", ("ruff.toml", ".ruff.toml")),
        _Tool("flake8", "", (".flake8",)),
        _Tool("pylint", "--recursive=y .", (".pylintrc", "pylintrc")),
    ),
    "test": (_Tool("pytest", "-q", ("pytest.ini", "pytest.toml", "conftest.py")),),
}
_BIN = "Scripts" if sys.platform == "win32" else "bin"


def _workspace(folder: Folder) -> Folder:
    above = (place for place in folder.lineage()[1:] if place.table(PYPROJECT, "tool", "uv", "workspace"))
    return next((place for place in above if folder in declared_members(place)), folder)


def _manager(folder: Folder) -> str:
    place = _workspace(folder)
    locked = [name for name, lock in _LOCKS.items() if place.find(lock)]
    declared = [name for name in ("uv", "poetry") if place.value(PYPROJECT, "tool", name) is not None]
    return next(iter(locked + declared), "")


def _launcher(folder: Folder, program: str) -> str:
    if manager := _manager(folder):
        return f"{manager} run {_uv_option(folder, program) if manager == 'uv' else ''}{program}"
    for above, place in enumerate(folder.lineage()):
        for local in (os.path.join(name, _BIN, program) for name in (".venv", "venv")):
            if place.find(local, local + ".exe"):
                return os.path.join(*[".."] * above, local)
    return program


def _uv_option(folder: Folder, program: str) -> str:
    """uv installs only the default groups, so it has to be told of an extra or another group that holds the tool."""

    def holding(*keys: str) -> list[str]:
        listed = folder.table(PYPROJECT, *keys).items()
        return [
            name for name, needs in listed if any(re.match(rf"{program}(?![\w-])", need) for need in strings(needs))
        ]

    groups, extras = holding("dependency-groups"), holding("project", "optional-dependencies")
    default = strings(folder.value(PYPROJECT, "tool", "uv", "default-groups")) or ["dev"]
    if "all" in default or set(groups) & set(default):
        return ""
    return f"--group {shlex.quote(groups[0])} " if groups else f"--extra {shlex.quote(extras[0])} " if extras else ""


def candidates(folder: Folder, gate: str) -> Iterator[Candidate]:
    def launch(command: str) -> str:
        program, space, arguments = command.partition(" ")
        return _launcher(folder, program) + space + arguments if re.fullmatch(r"[\w-]+", program) else command

    yield from task_candidates(folder, "pdm", gate, "pdm run", launch)
    yield from task_candidates(folder, "poe", gate, _launcher(folder, "poe"), launch)
    yield from task_candidates(folder, "hatch", gate, "hatch run")
    isolated = [
        *task_candidates(folder, "tox", gate, f"{_launcher(folder, 'tox')} -e"),
        *task_candidates(folder, "nox", gate, f"{_launcher(folder, 'nox')} -s"),
    ]
    if gate == "test" and (name := folder.mentions(r"envs\.hatch-test", "hatch.toml", PYPROJECT)):
        isolated.append(Candidate("hatch test", folder.named(name)))
    # A member may list pytest and have no test yet, which pytest takes for a failure.
    is_testless = gate == "test" and folder.path != "." and not folder.first(*_DEEP_TEST_FILES)
    direct = [] if is_testless and not _config_of(folder, _TOOLS["test"][0]) else list(_tools(folder, gate))
    # A project's own environment is quicker than one that tox or nox builds, and theirs is surer than the PATH.
    has_environment = _manager(folder) or folder.find(".venv", "venv")
    yield from [*direct, *isolated] if has_environment else [*isolated, *direct]


def _tools(folder: Folder, gate: str) -> Iterator[Candidate]:
    if _workspace(folder) is folder and _is_bare_workspace(folder) and gate != "lint":
        return
    configured = [(tool, _config_of(folder, tool)) for tool in _TOOLS[gate]]
    places = (folder, _workspace(folder)) if gate == "typecheck" else (folder,)
    named = [(tool, _mention_of(place, tool)) for place in places for tool in _TOOLS[gate]]
    if found := [(tool, source) for tool, source in configured + named if source]:
        tool, source = found[0]
        arguments = _mypy_sources(folder) if tool.program == "mypy" else tool.arguments
        yield Candidate(f"{_launcher(folder, tool.program)} {arguments}".strip(), source)
    elif gate == "test" and folder.mentions("django", "manage.py"):
        yield Candidate(f"{_launcher(folder, 'python')} manage.py test", folder.named("manage.py"))
    elif gate == "test" and (name := folder.first(*_TEST_FILES)):
        yield Candidate(f"{_launcher(folder, 'pytest')} -q", folder.named(name))


def _config_of(folder: Folder, tool: _Tool) -> str:
    name = folder.first(*tool.files) or folder.mentions(rf"^\[(tool[.:])?{tool.program}\b", *MANIFESTS)
    return name and folder.named(name)


def _mention_of(folder: Folder, tool: _Tool) -> str:
    name = folder.mentions(rf"(?<![\w-]){tool.program}(?!\w)", *MANIFESTS, *_REQUIREMENTS)
    return name and folder.named(name)


def _is_bare_workspace(folder: Folder) -> bool:
    """Its code is all in its members, which are checked each with its own settings."""
    is_workspace = folder.table(PYPROJECT, "tool", "uv", "workspace")
    return bool(is_workspace) and not folder.find("*.py", "src", "test*/*.py", "*/__init__.py")


def _mypy_sources(folder: Folder) -> str:
    if any(folder.table(*config).keys() & {"files", "packages", "modules"} for config in MYPY_CONFIGS):
        return ""
    return "src" if folder.find("src/*.py", "src/*/*.py") else "."


def setup(folder: Folder) -> tuple[Folder, Detected] | None:
    """None for tools on the PATH: installing there would point the user's environment at a scratch copy."""
    place, manager = _workspace(folder), _manager(folder)
    if manager == "uv" or (manager and sys.platform != "win32"):
        lock = place.first(_LOCKS[manager])
        options = " --frozen" * bool(lock) + " --all-packages" * bool(place.table(PYPROJECT, "tool", "uv", "workspace"))
        return place, Detected(_INSTALLS[manager] + options * (manager == "uv"), place.named(lock or PYPROJECT))
    if manager or not (local := folder.first(".venv", "venv")):
        return None
    wanted = [f"-r {shlex.quote(name)}" for name in folder.find(*_REQUIREMENTS) if "doc" not in name]
    if folder.table(PYPROJECT, "project") or folder.find("setup.py"):
        extras = folder.table(PYPROJECT, "project", "optional-dependencies").keys() & {"dev", "test", "tests", "lint"}
        wanted.append(f'-e ".[{",".join(sorted(extras))}]"' if extras else "-e .")
    programs = ["tox", "nox", *(tool.program for tools in _TOOLS.values() for tool in tools)]
    wanted += [name for name in programs if folder.find(f"{local}/{_BIN}/{name}", f"{local}/{_BIN}/{name}.exe")]
    python = "python" if sys.platform == "win32" else "python3"
    command = f"{python} -m venv {local} && {os.path.join(local, _BIN, 'python')} -m pip install {' '.join(wanted)}"
    return (folder, Detected(command, folder.named(local))) if wanted else None
